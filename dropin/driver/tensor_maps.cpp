#include <cstring>

#include "calls.h"
#include "ptxkit/emulator/tensor_map.h"
#include "reports.h"
#include "state.h"

namespace ptxkit::dropin {
namespace {

void require_aligned_map(const void* map) {
  constexpr std::uintptr_t kAlignment = 64;
  require(map != nullptr && reinterpret_cast<std::uintptr_t>(map) % kAlignment == 0);
}

template <typename Enum>
Enum setting_of(int value, Enum last) {
  require(value >= 0 && value <= static_cast<int>(last));
  return static_cast<Enum>(value);
}

}  // namespace

void encode_tensor_map(void* map, int type, unsigned rank, Address tensor, const uint64_t* dims,
                       const uint64_t* strides, const unsigned* box, const unsigned* element_strides, int interleave,
                       int swizzle, int promotion, int fill) {
  using Given = TensorMapSettings;
  require_aligned_map(map);
  require(rank >= 1 && rank <= emulator::TensorMapFields::kMaxRank && promotion >= 0 && promotion <= 3);
  require(dims != nullptr && box != nullptr && element_strides != nullptr && (strides != nullptr || rank == 1));
  const Given given{setting_of(type, Given::DataType::TF32Ftz),
                    {dims, dims + rank},
                    {strides, strides + (rank - 1)},
                    {box, box + rank},
                    {element_strides, element_strides + rank},
                    setting_of(interleave, Given::Interleave::Bytes32),
                    setting_of(swizzle, Given::Swizzle::Bytes128),
                    setting_of(fill, Given::Fill::Nan)};
  try {
    const TensorMap encoded = emulated().device.tensor_map(DevicePtr<const void>::borrow(tensor), given);
    std::memcpy(map, &encoded, sizeof encoded);
  } catch (const Error& error) {
    refuse(Result::InvalidValue, error.what());
  }
}

void move_tensor_map(void* map, Address tensor) {
  require_aligned_map(map);
  emulator::TensorMapFields fields;
  std::memcpy(&fields, map, sizeof fields);
  fields.address = tensor;
  if (const std::string complaint = fields.complaint(); !complaint.empty())
    refuse(Result::InvalidValue, "cannot move a tensor map: " + complaint);
  std::memcpy(map, &fields, sizeof fields);
}

}  // namespace ptxkit::dropin
