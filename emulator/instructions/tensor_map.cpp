// tensormap.replace and its query, as ordinary loads and stores of the map's fields.
#include "ptxkit/emulator/tensor_map.h"

#include <cstddef>

#include "instructions/families.h"

namespace ptxkit::emulator {
namespace {

struct Field {
  Mod name;
  u32 offset;
  u32 bytes;  ///< Of each dimension's.
};

constexpr auto kFields = std::to_array<Field>({
    {Mod::GlobalAddress, offsetof(TensorMapFields, address), 8},
    {Mod::GlobalDim, offsetof(TensorMapFields, dims), 8},
    {Mod::GlobalStride, offsetof(TensorMapFields, strides), 8},
    {Mod::BoxDim, offsetof(TensorMapFields, box), 4},
    {Mod::ElementStride, offsetof(TensorMapFields, element_strides), 1},
    {Mod::Rank, offsetof(TensorMapFields, last_dimension), 1},
    {Mod::Elemtype, offsetof(TensorMapFields, element), 1},
    {Mod::InterleaveLayout, offsetof(TensorMapFields, interleave), 1},
    {Mod::SwizzleMode, offsetof(TensorMapFields, swizzle), 1},
    {Mod::FillMode, offsetof(TensorMapFields, fills_nan), 1},
});

Address word_at(Address map, u32 offset) {
  map.offset += offset - offset % sizeof(u32);
  return map;
}

// A GPU too reads and writes whole words.
Slot load_word(Lowering& to, const Address& map, u32 offset) {
  const Slot word = to.temporary(Type::B32);
  emit_load(to, {word}, word_at(map, offset), AccessKind::StrongRead);
  return word;
}

void store_byte(Lowering& to, const Address& map, u32 offset, const Slot& value) {
  const Scalar insert = [](const Step&, u64 word, u64 byte, u64 shift, u64) {
    return (word & ~(u64{0xFF} << shift)) | (byte & 0xFF) << shift;
  };
  const Slot word =
      to.rearrange(insert, Type::B32, {load_word(to, map, offset), value, to.constant(offset % 4 * 8)}, 2);
  emit_store(to, {word}, word_at(map, offset));
}

}  // namespace

void lower_tensor_map(Lowering& to) {
  constexpr u32 kIsLarge = offsetof(TensorMapFields, is_large);
  const Address map = to.address();
  if (to.op() == Op::TensorMapIsLarge)
    return to.finish(part_of(to, load_word(to, map, kIsLarge), Type::B8, kIsLarge % 4).as(Type::Pred));

  const Field& field = *std::ranges::find_if(kFields, [&](const Field& each) { return to.has(each.name); });
  const auto offset = static_cast<u32>(field.offset + to.literal(Role::Dimension).value_or(0) * field.bytes);
  const Slot value = to.in(Role::NewValue);
  if (field.bytes == 1) return store_byte(to, map, offset, value);
  emit_store(to, {to.extended(value, field.bytes * 8)}, word_at(map, offset));
  if (field.name == Mod::GlobalAddress && !to.has(Mod::AllocSame))
    store_byte(to, map, kIsLarge, to.constant(u64{to.has(Mod::AllocLarge)}));
}

}  // namespace ptxkit::emulator
