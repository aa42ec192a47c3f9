// Loads and stores.
#include <cstring>

#include "instructions/families.h"
#include "state/access.h"
#include "state/word_load.h"

namespace ptxkit::emulator {
namespace {

struct PlainAccess {
  Space space;
  AccessKind kind;
  u32 size;
};

// Element `index` of a payload, as the rows of the register that receives it.
void unpack(const Row* words, const Slot& slot, unsigned index, Row* rows) {
  const unsigned bits = bits_of(slot.type);
  const Row* first = words + index * bits / 32;
  if (bits > 32) {
    std::copy_n(first, bits / 32, rows);
    return;
  }
  const unsigned up = 32 - bits - index * bits % 32;
  const unsigned down = 32 - bits;
  const bool has_sign = is_signed(slot.type);
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const u32 top = (*first)[lane] << up;
    rows[0][lane] = has_sign ? static_cast<s32>(top) >> down : top >> down;
  }
  if (slot.is_wide)
    rows[1] = row_of([&](unsigned lane) { return has_sign ? static_cast<s32>(rows[0][lane]) >> 31 : 0; });
}

void pack(const Row* rows, const Slot& slot, unsigned index, Row* words) {
  const unsigned bits = bits_of(slot.type);
  Row* first = words + index * bits / 32;
  if (bits >= 32) {
    std::copy_n(rows, bits / 32, first);
    return;
  }
  const unsigned shift = index * bits % 32;
  const u32 used = low_bits(bits);
  if (shift == 0) *first = {};
  for (unsigned lane = 0; lane < kLanes; ++lane) (*first)[lane] |= (rows[0][lane] & used) << shift;
}

PTXKIT_VECTORIZED void deliver(Warp& warp, const Step& step, const Payload& payload, Mask lanes) {
  for (unsigned index = 0; index < step.output_count; ++index) {
    const Slot& slot = step.out(index);
    std::array<Row, 4> rows;
    if (bits_of(slot.type) == 32 && !slot.is_wide) {
      warp.put(*warp.target(slot), payload.words[index], lanes);
    } else {
      unpack(payload.words.data(), slot, index, rows.data());
      for (unsigned row = 0; row < slot.rows(); ++row) warp.put(warp.target(slot)[row], rows[row], lanes);
    }
    if (!payload.is_tainted && !warp.is_tainted) continue;
    rows = {};
    if (payload.is_tainted) unpack(payload.unwritten.data(), slot, index, rows.data());
    for (unsigned row = 0; row < slot.rows(); ++row) warp.mark(slot.row + row, rows[row], lanes, warp.step_index);
  }
}

void load(Warp& warp, const Step& step, Mask lanes) {
  const auto& plain = step.get<PlainAccess>();
  Addresses addresses;
  compute_addresses(warp, step.in(0), step.immediate, addresses);
  Request request(warp, plain.space, plain.kind, lanes, plain.size, addresses);
  Payload payload;
  request.load(payload);
  request.count();
  deliver(warp, step, payload, lanes);
}

void load_words(Warp& warp, const Step& step, Mask lanes) {
  const auto& plain = step.get<PlainAccess>();
  const bool is_simple = lanes == kAllLanes && warp.block.counts.empty();
  if (!is_simple || !try_word_load(warp, step, plain.space, plain.size)) load(warp, step, lanes);
}

// A named parameter or constant, which is the same for all lanes.
PTXKIT_VECTORIZED void load_uniform(Warp& warp, const Step& step, Mask lanes) {
  const auto& plain = step.get<PlainAccess>();
  const u64 address = warp.get(step.in(0), 0) + step.immediate;
  const Launch& launch = warp.block.launch;
  const Region region = (plain.space == Space::Const ? launch.image.constants : launch.parameters).at(address);
  if (!region.holds(address, plain.size) || (address & (plain.size - 1)) != 0) return load(warp, step, lanes);
  const u8* bytes = region.data + (address - region.begin);
  if (step.output_count == 1 && plain.size == sizeof(u32) * step.out().rows() && lanes == warp.live &&
      !warp.is_tainted) {
    for (unsigned row = 0; row < step.out().rows(); ++row) {
      u32 word = 0;
      std::memcpy(&word, bytes + row * sizeof word, sizeof word);
      warp.target(step.out())[row].fill(word);
    }
    return;
  }
  std::array<u32, Payload::kWords> words{};
  std::memcpy(words.data(), bytes, plain.size);
  Payload payload;
  for (u32 word = 0; word * 4 < plain.size; ++word) payload.words[word].fill(words[word]);
  deliver(warp, step, payload, lanes);
}

void store(Warp& warp, const Step& step, Mask lanes) {
  const auto& plain = step.get<PlainAccess>();
  const std::span<const Slot> values = step.inputs().subspan(1);
  Addresses addresses;
  compute_addresses(warp, step.in(0), step.immediate, addresses);
  Request request(warp, plain.space, plain.kind, lanes, plain.size, addresses);
  Payload payload;
  for (unsigned index = 0; index < values.size(); ++index) {
    pack(warp.rows(values[index]), values[index], index, payload.words.data());
    if (!warp.is_tainted) continue;
    pack(warp.shadow(values[index]), values[index], index, payload.unwritten.data());
    payload.is_tainted |= (warp.unwritten_lanes(values[index]) & lanes) != 0;
  }
  request.store(payload, values);
  request.count();
}

// An access that other blocks may be watching for, or that watches for theirs.
void run_visibly(Warp& warp, const Step& step, Mask lanes) {
  std::unique_lock lock(warp.block.launch.atomics, std::defer_lock);
  if (step.get<PlainAccess>().space != Space::Shared) lock.lock();
  step.inner(warp, step, lanes);
  const bool loads = step.signature->effects.kind == Effect::Load;
  warp.has_polled |= loads;
  warp.block.cluster.has_polled_global |= loads && lock.owns_lock();
}

void describe_access(Lowering& to, const Slots& values, const Address& address, AccessKind kind) {
  Step& step = to.last();
  step.immediate = address.offset;
  step.required = 1;
  step.taint = Taint::Own;
  to.attach(PlainAccess{address.space, kind, static_cast<u32>(values.size()) * bytes_of(values[0].type)});
}

}  // namespace

void emit_load(Lowering& to, const Slots& values, const Address& address, AccessKind kind) {
  const bool is_named = address.base.is_constant != 0 && address.base.is_wide;
  const bool is_uniform = is_named && (address.space == Space::Param || address.space == Space::Const);
  const bool is_of_words =
      kind == AccessKind::Read && bits_of(address.base.type) >= 32 &&
      std::ranges::all_of(values, [](const Slot& each) { return bits_of(each.type) == 32 * each.rows(); });
  to.emit(is_uniform ? load_uniform : is_of_words ? load_words : load, values, {address.base});
  describe_access(to, values, address, kind);
}

void emit_store(Lowering& to, const Slots& values, const Address& address, AccessKind kind) {
  Slots inputs{address.base};
  inputs.insert(inputs.end(), values.begin(), values.end());
  to.emit(store, {}, inputs).has_effect = true;
  describe_access(to, values, address, kind);
}

void lower_memory(Lowering& to) {
  const isa::Effects& effects = to.effects();
  to.draft.program.has_fences |= effects.acquires() || effects.releases();
  if (effects.kind == Effect::Store) {
    const AccessKind kind = effects.is_strong()     ? AccessKind::Atomic
                            : effects.is_volatile() ? AccessKind::VolatileWrite
                                                    : AccessKind::Write;
    const Address address = to.address();
    emit_store(to, to.ins(Role::Value), address, kind);
  } else {
    const bool is_strong = effects.is_strong() || to.polls();
    to.draft.program.acquires |= is_strong || (effects.is_volatile() && to.signature().space() != Space::Shared);
    emit_load(to, to.outs(), to.address(), is_strong ? AccessKind::StrongRead : AccessKind::Read);
  }
  if (effects.is_strong() || effects.is_volatile() || to.has(Mod::Uncached)) {
    to.last().inner = std::exchange(to.last().run, run_visibly);
  }
}

}  // namespace ptxkit::emulator
