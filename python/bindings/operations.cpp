// The schemas, from which Python makes its functions and PyTorch's operators.
#include <fmt/format.h>

#include "operation_call.h"

namespace ptxkit::python {
namespace {

using kernels::Dimension;
using kernels::Extent;
using kernels::ScalarSchema;
using kernels::TensorSchema;

constexpr auto kStatic = nb::rv_policy::reference;

void bind_schemas(nb::module_& module) {
  nb::class_<Extent>(module, "Extent")
      .def_ro("text", &Extent::text)
      .def_ro("dimension", &Extent::dimension)
      .def_ro("times", &Extent::times)
      .def_ro("over", &Extent::over)
      .def_ro("plus", &Extent::plus);
  nb::class_<Dimension>(module, "Dimension")
      .def_ro("name", &Dimension::name)
      .def_ro("choices", &Dimension::choices)
      .def_ro("factors", &Dimension::factors);
  nb::class_<TensorSchema>(module, "Tensor")
      .def_ro("name", &TensorSchema::name)
      .def_ro("shape", &TensorSchema::shape)
      .def_ro("leader", &TensorSchema::leader)
      .def_prop_ro("dtype", [](const TensorSchema& self) { return dtype_name(self.type); })
      .def_prop_ro("may_be_bf16", [](const TensorSchema& self) { return self.bf16_offset.has_value(); })
      .def_prop_ro("is_required", [](const TensorSchema& self) { return self.presence == kernels::Presence::Required; })
      .def_prop_ro("is_written", &TensorSchema::is_written);
  nb::class_<ScalarSchema>(module, "Scalar")
      .def_ro("name", &ScalarSchema::name)
      .def_prop_ro("kind", [](const ScalarSchema& self) { return self.type == Type::F32 ? "float" : "int"; })
      .def_prop_ro("default", [](const ScalarSchema& self) { return fmt::format("{:g}", self.default_value); });
}

}  // namespace

void bind_operations(nb::module_& module) {
  bind_schemas(module);
  nb::class_<Operation>(module, "Operation")
      .def_prop_ro("name", [](const Operation& self) { return self.schema->name; })
      .def_prop_ro("summary", [](const Operation& self) { return self.schema->summary; })
      .def_prop_ro("is_one_sequence", [](const Operation& self) { return self.schema->is_one_sequence; })
      .def_prop_ro("dimensions", [](const Operation& self) { return self.schema->dimensions; })
      .def_prop_ro("scalars", [](const Operation& self) { return self.schema->scalars; })
      .def_ro("inputs", &Operation::inputs, kStatic)
      .def_ro("outputs", &Operation::outputs, kStatic);
  nb::class_<OperationCall>(module, "Call")
      .def(nb::init<const Operation&, const nb::tuple&, nb::callable>(), nb::keep_alive<1, 2>(),
           nb::sig("def __init__(self, operation: Operation, arguments: tuple[object, ...], "
                   "exporter: collections.abc.Callable[..., object], /) -> None"))
      .def_prop_ro("gpu", &OperationCall::gpu)
      .def("output_shapes", &OperationCall::output_shapes, nb::sig("def output_shapes(self) -> list[list[int] | None]"))
      .def("run", &OperationCall::run, nb::sig("def run(self, outputs: list[typing.Any], stream: int, /) -> None"));
  module.def("operations",
             [] { return std::vector<Operation>(kernels::all_schemas().begin(), kernels::all_schemas().end()); });
}

}  // namespace ptxkit::python
