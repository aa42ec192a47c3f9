// Each C++ error becomes the Python one of the same name.
#include "bindings.h"
#include "ptxkit/diagnostics/render.h"

namespace ptxkit::python {
namespace {

void raise_as(const char* name, const Error& error, const nb::dict& attributes = nb::dict()) {
  const nb::object made =
      nb::module_::import_("ptxkit._errors")
          .attr("from_core")(name, bytes_from(error.what()), render_json(error.diagnostics()), attributes);
  PyErr_SetObject(made.type().ptr(), made.ptr());
}

}  // namespace

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    nb::dict attributes;
    try {
      std::rethrow_exception(thrown);
    } catch (const KernelFault& fault) {
      attributes["address"] = fault.address;
      attributes["is_assertion"] = fault.is_assertion;
      raise_as("KernelFault", fault, attributes);
    } catch (const DriverError& error) {
      attributes["code"] = error.code();
      attributes["is_kernel_fault"] = error.is_kernel_fault();
      raise_as("DriverError", error, attributes);
    } catch (const VerifyError& error) {
      raise_as("VerifyError", error);
    } catch (const DeviceUnavailable& error) {
      raise_as("DeviceUnavailable", error);
    } catch (const Error& error) {
      raise_as("Error", error);
    }
  });
}

}  // namespace ptxkit::python
