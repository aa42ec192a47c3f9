// Devices, their memory, and launches with arguments that Python has packed.
#include "interruptible.h"
#include "ptxkit/loader/internals.h"

namespace ptxkit::python {
namespace {

using Memory = Buffer<std::byte>;
using Numbers = std::vector<std::uint64_t>;
using Shape3 = std::array<std::int64_t, 3>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

struct Parameter {
  std::string_view type;
  std::size_t offset, bytes;
  bool is_pointer, is_array;
};

class BoundKernel {
 public:
  BoundKernel(Device device, const Module& module, VerifiedModule source, std::string_view name)
      : device_(std::move(device)), source_(std::move(source)), kernel_(module.untyped_kernel(name)) {}

  [[nodiscard]] std::vector<Parameter> parameters() const {
    std::vector<Parameter> all;
    for (const auto [offset, bytes] : kernel_.parameters()) {
      const syntax::Variable& parameter = written(all.size());
      all.push_back({name_of(parameter.type), offset, bytes, parameter.is_pointer, parameter.dimensions.count > 0});
    }
    return all;
  }

  [[nodiscard]] std::optional<isa::Extent> required_block() const { return function().bounds.required_block; }

  /// The error points at a parameter, or else at the kernel.
  void refuse(std::optional<std::size_t> parameter, const std::string& message, const std::string& reason) const {
    const Span span = parameter ? written(*parameter).span : file().module.syntax_of(function()).name;
    throw detail::error_at(file(), span, message, "signature-mismatch", reason);
  }

  void launch(const Shape3& grid, const Shape3& block, const std::optional<Shape3>& cluster, std::size_t shared_bytes,
              bool is_cooperative, std::uintptr_t stream, const nb::bytes& arguments,
              const std::vector<Array>& arrays) const {
    const auto size_of = [](const Shape3& shape) { return Dim3(shape[0], shape[1], shape[2]); };
    const LaunchConfig config{size_of(grid),       size_of(block), shared_bytes, cluster ? size_of(*cluster) : 0,
                              stream_from(stream), is_cooperative};
    const std::span bytes(static_cast<const std::byte*>(arguments.data()), arguments.size());
    run_launch(device_, arrays, [&] { kernel_.launch(config, bytes); });
  }

 private:
  [[nodiscard]] const lint::CheckedFile& file() const { return detail::Internals::file_of(source_); }
  [[nodiscard]] const isa::Function& function() const { return detail::Internals::function_of(kernel_); }
  [[nodiscard]] const syntax::Variable& written(std::size_t parameter) const {
    const isa::Module& module = file().module;
    return module.syntax_of(module.variables[slice(module.operands, function().parameters)[parameter].id]);
  }

  Device device_;
  VerifiedModule source_;
  UntypedKernel kernel_;
};

// Where a notebook or pytest can catch it.
void print_in_python(std::string_view text) {
  const nb::gil_scoped_acquire held;
  nb::module_::import_("builtins")
      .attr("print")(bytes_from(text).attr("decode")("utf-8", "replace"), nb::arg("end") = "");
}

Device open_emulator(bool sanitize, int approximations, std::optional<std::uint64_t> max_steps, unsigned threads,
                     int gpu) {
  return Device::cpu({.sanitize = sanitize,
                      .approximations = static_cast<Approximations>(approximations),
                      .max_steps = max_steps.value_or(CpuOptions{}.max_steps),
                      .threads = threads,
                      .print = print_in_python,
                      .gpu = static_cast<EmulatedGpu>(gpu)});
}

// The enumerators come as their numbers.
nb::bytes encode_map(const Device& device, std::uint64_t address, int dtype, const Numbers& dims,
                     const Numbers& strides, const Numbers& box, const Numbers& element_strides, int interleave,
                     int swizzle, int oob_fill) {
  using Settings = TensorMapSettings;
  const TensorMap map =
      device.tensor_map(DevicePtr<const std::byte>::borrow(address),
                        {static_cast<Settings::DataType>(dtype), dims, strides, box, element_strides,
                         static_cast<Settings::Interleave>(interleave), static_cast<Settings::Swizzle>(swizzle),
                         static_cast<Settings::Fill>(oob_fill)});
  return nb::bytes(&map, sizeof map);
}

}  // namespace

void bind_devices(nb::module_& module) {
  nb::class_<Memory>(module, "Memory")
      .def_prop_ro("address", [](const Memory& self) { return self.data().address(); })
      .def_prop_ro("size", &Memory::size)
      .def(
          "upload",
          [](Memory& self, const Array& from, std::uintptr_t stream) {
            self.upload(from.extent(), stream_from(stream));
          },
          WithoutGil())
      .def(
          "download",
          [](const Memory& self, const Array& to, std::uintptr_t stream) {
            self.download(to.extent(), stream_from(stream));
          },
          WithoutGil());
  nb::class_<Module>(module, "Module").def("variable", &Module::global<std::byte>);
  nb::class_<Device>(module, "Device")
      .def_static("cuda", Device::cuda, WithoutGil())
      .def_static("cpu", open_emulator, nb::arg("sanitize"), nb::arg("approximations"), nb::arg("max_steps").none(),
                  nb::arg("threads"), nb::arg("gpu"))
      .def_prop_ro("name", [](const Device& self) { return self.info().name; })
      .def_prop_ro("compute_capability", [](const Device& self) { return self.info().compute_capability; })
      .def_prop_ro("multiprocessors", [](const Device& self) { return self.info().multiprocessors; })
      .def(
          "load", [](const Device& self, const VerifiedModule& source) { return self.load(source); }, WithoutGil())
      .def("allocate", &Device::allocate<std::byte>, WithoutGil())
      .def("synchronize", nb::overload_cast<>(&Device::synchronize, nb::const_), WithoutGil())
      .def("tensor_map", encode_map);
  nb::class_<Parameter>(module, "Parameter")
      .def_ro("type", &Parameter::type)
      .def_ro("offset", &Parameter::offset)
      .def_ro("size", &Parameter::bytes)
      .def_ro("is_pointer", &Parameter::is_pointer)
      .def_ro("is_array", &Parameter::is_array);
  nb::class_<BoundKernel>(module, "Kernel")
      .def(nb::init<Device, const Module&, VerifiedModule, std::string_view>())
      .def_prop_ro("parameters", &BoundKernel::parameters)
      .def_prop_ro("required_block", &BoundKernel::required_block)
      .def("refuse", &BoundKernel::refuse, nb::arg("parameter").none(), nb::arg("message"), nb::arg("reason"))
      .def("launch", &BoundKernel::launch, nb::arg("grid"), nb::arg("block"), nb::arg("cluster").none(),
           nb::arg("shared_bytes"), nb::arg("cooperative"), nb::arg("stream"), nb::arg("arguments"), nb::arg("arrays"));
}

}  // namespace ptxkit::python
