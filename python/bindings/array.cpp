#include "array.h"

#include <fmt/format.h>

namespace ptxkit::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr nb::dlpack::dtype kBf16{static_cast<std::uint8_t>(Code::Bfloat), 16, 1};
constexpr std::array kTensorTypes{std::pair(Type::BF16, kBf16), std::pair(Type::F32, nb::dtype<float>()),
                                  std::pair(Type::S32, nb::dtype<std::int32_t>()),
                                  std::pair(Type::S64, nb::dtype<std::int64_t>())};
constexpr std::array<std::pair<Code, std::string_view>, 6> kKinds{{{Code::Int, "int"},
                                                                   {Code::UInt, "uint"},
                                                                   {Code::Float, "float"},
                                                                   {Code::Bfloat, "bfloat"},
                                                                   {Code::Complex, "complex"},
                                                                   {Code::Bool, "bool"}}};

std::string name_of_dtype(nb::dlpack::dtype dtype) {
  const auto* kind = std::ranges::find(kKinds, static_cast<Code>(dtype.code), &decltype(kKinds)::value_type::first);
  if (kind == kKinds.end()) return fmt::format("DLPack's type {} of {} bits", dtype.code, dtype.bits);
  return kind->first == Code::Bool ? "bool" : fmt::format("{}{}", kind->second, dtype.bits);
}

// A DLPack capsule of memory on a GPU, which keeps `owner` alive.
nb::object export_buffer(nb::handle owner, std::uintptr_t address, const std::vector<std::size_t>& shape,
                         std::string_view dtype, int gpu) {
  for (const auto& [code, kind] : kKinds) {
    for (const int bits : {8, 16, 32, 64, 128}) {
      const nb::dlpack::dtype tried{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(bits), 1};
      if (name_of_dtype(tried) != dtype) continue;
      return nb::ndarray<>(std::bit_cast<void*>(address), shape.size(), shape.data(), owner, nullptr, tried,
                           nb::device::cuda::value, gpu)
          .cast();
    }
  }
  throw Error(fmt::format("DLPack has no type {}", dtype));
}

}  // namespace

Array::Array(nb::handle exporter, bool is_bf16) {
  if (!nb::try_cast(exporter, array_, false)) throw Error("an array could not be taken by DLPack");
  dtype_ = is_bf16 ? kBf16 : array_.dtype();
}

bool Array::is_dense(std::size_t first_axis) const {
  std::int64_t dense = 1;
  for (std::size_t axis = array_.ndim(); axis-- > first_axis; dense *= shape()[axis]) {
    if (shape()[axis] > 1 && strides()[axis] != dense) return is_empty();
  }
  return true;
}

std::span<std::byte> Array::extent() const {
  if (is_empty()) return {};
  std::size_t elements = 1;
  for (std::size_t axis = 0; axis < array_.ndim(); ++axis) elements += (shape()[axis] - 1) * strides()[axis];
  return {static_cast<std::byte*>(const_cast<void*>(array_.data())), elements * element_bytes()};
}

std::string Array::type_name() const { return name_of_dtype(dtype_); }

Type Array::type() const {
  for (const auto& [type, dtype] : kTensorTypes) {
    if (dtype == dtype_) return type;
  }
  return Type::None;
}

std::optional<int> Array::gpu() const {
  const int kind = array_.device_type();
  if (kind == nb::device::cpu::value || kind == nb::device::cuda_host::value) return std::nullopt;
  if (kind == nb::device::cuda::value || kind == nb::device::cuda_managed::value) return array_.device_id();
  throw Error(fmt::format("an array is on a device of DLPack's kind {}, which is neither a CPU nor a CUDA GPU", kind));
}

std::string dtype_name(Type type) {
  return name_of_dtype(std::ranges::find(kTensorTypes, type, &decltype(kTensorTypes)::value_type::first)->second);
}

std::string place_name(std::optional<int> gpu) { return gpu ? fmt::format("cuda:{}", *gpu) : "the CPU"; }

void bind_arrays(nb::module_& module) {
  const auto listed = [](std::span<const std::int64_t> values) { return std::vector(values.begin(), values.end()); };
  nb::class_<Array>(module, "Array")
      .def(nb::init<nb::handle, bool>(), nb::arg("exporter"), nb::arg("is_bf16") = false)
      .def_prop_ro("address", &Array::address)
      .def_prop_ro("shape", [=](const Array& self) { return listed(self.shape()); })
      .def_prop_ro("strides", [=](const Array& self) { return listed(self.strides()); })
      .def_prop_ro("element_bytes", &Array::element_bytes)
      .def_prop_ro("is_dense", [](const Array& self) { return self.is_dense(); })
      .def_prop_ro("dtype", &Array::type_name)
      .def_prop_ro("gpu", &Array::gpu);
  module.def("place_name", place_name, nb::arg("gpu").none());
  module.def("export_buffer", export_buffer);
}

}  // namespace ptxkit::python
