// Checks a tensor map's settings by the driver's rules. The driver would only say "invalid value".
#include <fmt/format.h>

#include "backend.h"
#include "ptxkit/support/text.h"

namespace ptxkit {
namespace {

using emulator::TensorMapFields;

constexpr int kFirstGpuWithTensorMaps = 90;

[[noreturn]] void refuse_map(std::string_view reason) {
  throw Error(fmt::format("cannot make a tensor map: {}", reason));
}

void require_count(std::string_view name, std::span<const std::uint64_t> given, std::size_t wanted, std::size_t rank) {
  if (given.size() == wanted) return;
  refuse_map(fmt::format("{} has {}, but needs {} for {}", name, counted(given.size(), "number"), wanted,
                         counted(rank, "dimension")));
}

// The driver numbers them in another order than `tensormap.replace`.
TensorMapFields::Element element_of(TensorMapSettings::DataType type) {
  using enum TensorMapFields::Element;
  constexpr std::array kElements{U8, U16, U32, S32, U64, S64, F16, F32, F64, BF16, F32Ftz, TF32, TF32Ftz};
  if (static_cast<std::size_t>(type) >= kElements.size()) refuse_map("dtype is none that exists");
  return kElements[static_cast<std::size_t>(type)];
}

}  // namespace

TensorMap Device::tensor_map(DevicePtr<const void> tensor, const TensorMapSettings& settings) const {
  if (info().compute_capability < kFirstGpuWithTensorMaps)
    refuse_map(fmt::format("it needs sm_90, and the device is sm_{}", info().compute_capability));
  const std::size_t rank = settings.dims.size();
  if (rank == 0 || rank > TensorMapFields::kMaxRank)
    refuse_map(
        fmt::format("dims has {}, but must have from 1 to {}", counted(rank, "number"), TensorMapFields::kMaxRank));
  require_count("box", settings.box, rank, rank);
  if (!settings.strides.empty()) require_count("strides", settings.strides, rank - 1, rank);
  if (!settings.element_strides.empty()) require_count("element_strides", settings.element_strides, rank, rank);

  TensorMapFields fields{.address = tensor.address(),
                         .last_dimension = static_cast<std::uint8_t>(rank - 1),
                         .element = element_of(settings.dtype),
                         .interleave = static_cast<std::uint8_t>(settings.interleave),
                         .swizzle = static_cast<std::uint8_t>(settings.swizzle),
                         .fills_nan = static_cast<std::uint8_t>(settings.oob_fill)};
  std::uint64_t dense_stride = bytes_of(fields.element_type());
  for (std::size_t at = 0; at < rank; ++at) {
    fields.dims[at] = settings.dims[at];
    fields.box[at] = std::min<std::uint64_t>(settings.box[at], UINT32_MAX);
    fields.element_strides[at] =
        settings.element_strides.empty() ? 1 : std::min<std::uint64_t>(settings.element_strides[at], UINT8_MAX);
    if (__builtin_mul_overflow(dense_stride, settings.dims[at], &dense_stride)) dense_stride = UINT64_MAX;
    if (at + 1 < rank) fields.strides[at] = settings.strides.empty() ? dense_stride : settings.strides[at];
  }
  if (const std::string complaint = fields.complaint(); !complaint.empty()) refuse_map(complaint);
  return backend_->encode(fields, settings.dtype);
}

}  // namespace ptxkit
