#include "bindings.h"

NB_MODULE(_core, module) {
  using namespace ptxkit::python;
  // PyTorch keeps the operations until after the interpreter has ended.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = PTXKIT_VERSION;
  translate_errors();
  bind_sources(module);
  bind_arrays(module);
  bind_devices(module);
  bind_operations(module);
}
