// atom and red. Lanes take their turns from the lowest up.
#include <cmath>
#include <cstring>

#include "instructions/families.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

struct Update {
  Space space;
  unsigned elements;
  bool is_result_read;
};

u64 combine_floats(const Step& step, Type type, u64 old, u64 operand, bool flushes) {
  if (const Type element = element_of(type); element != type) {
    return combine_floats(step, element, old & 0xFFFF, operand & 0xFFFF, flushes) |
           combine_floats(step, element, old >> 16, operand >> 16, flushes) << 16;
  }
  const auto flush = [&](u64 bits) {
    return type == Type::F32 && flushes && !step.has(Mod::Noftz) ? flush_subnormal(type, bits) : bits;
  };
  const double a = decode(type, flush(old));
  const double b = decode(type, flush(operand));
  // A double has over twice the bits of the narrower types, so rounding twice does no harm.
  if (step.has(Mod::Add)) return flush(encode(type, a + b));
  const bool is_less = a < b || (a == b && std::signbit(a));
  return encode(type, std::isnan(b) || (!std::isnan(a) && is_less == step.has(Mod::Min)) ? a : b);
}

u64 combine_integers(const Step& step, Type type, u64 old, u64 operand) {
  if (step.has(Mod::Add)) return old + operand;
  if (step.has(Mod::And)) return old & operand;
  if (step.has(Mod::Or)) return old | operand;
  if (step.has(Mod::Xor)) return old ^ operand;
  if (step.has(Mod::Inc)) return old >= operand ? 0 : old + 1;
  if (step.has(Mod::Dec)) return old == 0 || old > operand ? operand : old - 1;
  if (step.has(Mod::Exch)) return operand;
  const bool is_less = is_signed(type) ? static_cast<s64>(old) < static_cast<s64>(operand) : old < operand;
  return is_less == step.has(Mod::Min) ? old : operand;
}

// Follows unwritten bits through one element's update. Returns those of the old value.
u64 update_known(const Warp& warp, const Step& step, u8* known, unsigned lane, bool is_global) {
  const u32 bytes = bytes_of(step.type());
  u64 old = ~u64{0};
  if (known != nullptr) std::memcpy(&old, known, bytes);
  const bool keeps_unwritten = ~old != 0 && !step.has(Mod::Exch);
  if (keeps_unwritten && is_global) {
    fail(warp, lane,
         {kUninitialized, "updates global memory that was never written", "give it a first value before the launch"});
  }
  // Clearing or setting a bit writes it. Cooperative groups start their barriers so.
  const u64 forced = step.has(Mod::And) ? ~warp.get(step.in(1), lane) : warp.get(step.in(1), lane);
  u64 next = !keeps_unwritten ? ~u64{0} : step.has(Mod::And) || step.has(Mod::Or) ? old | forced : 0;
  for (const Slot& operand : step.inputs().subspan(1)) {
    if (!has_lane(warp.unwritten_lanes(operand), lane)) continue;
    if (is_global) fail_unwritten(warp, lane, operand, "is stored in global memory");
    next = 0;
  }
  if (known != nullptr) std::memcpy(known, &next, bytes);
  return ~old;
}

// The host may be updating mapped memory meanwhile. If it has, this fails and `old` becomes what is there now.
bool replace_atomically(u8* data, u32 bytes, u64& old, u64 next) {
  const auto replace = [&]<typename Word>(Word expected) {
    const bool has_replaced =
        std::atomic_ref(*reinterpret_cast<Word*>(data)).compare_exchange_strong(expected, static_cast<Word>(next));
    old = expected;
    return has_replaced;
  };
  return bytes == 2 ? replace(static_cast<u16>(old)) : bytes == 4 ? replace(static_cast<u32>(old)) : replace(old);
}

bool update_elements(Warp& warp, const Step& step, const Request& request, Mask lanes) {
  const Type type = step.type();
  const u32 bytes = bytes_of(type);
  bool has_changed = false;
  for (unsigned element = 0; element < step.get<Update>().elements; ++element) {
    std::array<Row, 2> unwritten{};
    for (const unsigned lane : Each{lanes}) {
      const bool is_global = has_lane(request.lanes_in(Space::Global), lane);
      u8* const known = request.known(lane) == nullptr ? nullptr : request.known(lane) + element * bytes;
      const u64 shadow = update_known(warp, step, known, lane, is_global);
      unwritten[0][lane] = static_cast<u32>(shadow);
      unwritten[1][lane] = static_cast<u32>(shadow >> 32);

      u8* const data = request.data(lane) + element * bytes;
      const bool may_be_hosts = is_global && !warp.block.launch.global.host.empty();
      const u64 operand = warp.get(step.in(1 + element), lane);
      u64 found = 0;
      std::memcpy(&found, data, bytes);
      u64 old = 0;
      u64 next = 0;
      do {
        old = Warp::extend(type, found);
        next = step.has(Mod::Cas) ? (old == operand ? warp.get(step.in(2), lane) : old)
                                  : reduced(step, type, old, operand, is_global);
      } while (may_be_hosts && !replace_atomically(data, bytes, found, next));
      if (!may_be_hosts) std::memcpy(data, &next, bytes);
      has_changed |= next != old;
      if (element < step.output_count) warp.set(step.out(element), lane, old);
    }
    for (unsigned row = 0; element < step.output_count && row < step.out(element).rows(); ++row) {
      warp.mark(step.out(element).row + row, unwritten[row], lanes, warp.step_index);
    }
  }
  return has_changed;
}

// The commonest update, as in a histogram. Returns false, having changed nothing, for any other.
bool try_counting_in_shared(Warp& warp, const Step& step, const Request& request, Mask lanes) {
  const bool is_count = step.has(Mod::Add) && (step.type() == Type::U32 || step.type() == Type::S32);
  if (!is_count || warp.is_tainted || request.lanes_in(Space::Shared) != lanes || !request.is_written()) return false;
  const Row& operands = *warp.rows(step.in(1));
  Row old{};
  for (const unsigned lane : Each{lanes}) {
    std::memcpy(&old[lane], request.data(lane), sizeof(u32));
    const u32 next = old[lane] + operands[lane];
    std::memcpy(request.data(lane), &next, sizeof next);
  }
  if (step.output_count > 0) warp.put(*warp.target(step.out()), old, lanes);
  return true;
}

// exch and cas of 128 bits.
bool swap_quads(Warp& warp, const Step& step, const Request& request, Mask lanes) {
  using Quad = std::array<u32, 4>;
  for (const Slot& operand : step.inputs().subspan(1))
    require_written(warp, lanes, operand, "is used in an atomic update");
  bool has_changed = false;
  for (const unsigned lane : Each{lanes}) {
    const auto operand = [&](const Slot& slot) {
      const Row* rows = warp.rows(slot);
      return Quad{rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]};
    };
    Quad known;
    known.fill(~0U);
    if (request.known(lane) != nullptr) {
      std::memcpy(known.data(), request.known(lane), sizeof known);
      if (step.has(Mod::Cas) && std::ranges::count(known, ~0U) < std::ssize(known))
        fail(warp, lane, {kUninitialized, "updates memory that was never written", "give it a first value"});
      std::memset(request.known(lane), 0xFF, sizeof known);
    }
    Quad old;
    std::memcpy(old.data(), request.data(lane), sizeof old);
    const Quad next = step.has(Mod::Exch) || old == operand(step.in(1)) ? operand(step.inputs().back()) : old;
    std::memcpy(request.data(lane), next.data(), sizeof next);
    has_changed |= next != old;
    for (unsigned row = 0; row < old.size(); ++row) {
      warp.target(step.out())[row][lane] = old[row];
      warp.mark(step.out().row + row, broadcast(~known[row]), lane_bit(lane), warp.step_index);
    }
  }
  return has_changed;
}

void run_atomic(Warp& warp, const Step& step, Mask lanes) {
  const auto& update = step.get<Update>();
  Addresses addresses;
  compute_addresses(warp, step.in(0), step.immediate, addresses);
  Request request(warp, update.space, step.has(Mod::Cas) ? AccessKind::Swap : AccessKind::Atomic, lanes,
                  bytes_of(step.type()) * update.elements, addresses);
  std::unique_lock lock(warp.block.launch.atomics, std::defer_lock);
  if (request.lanes_in(Space::Global) != 0) lock.lock();
  request.update(update.is_result_read);
  request.count();
  const bool has_changed = try_counting_in_shared(warp, step, request, lanes) ||
                           (step.type() == Type::B128 ? swap_quads : update_elements)(warp, step, request, lanes);
  if (!update.is_result_read) return;
  warp.has_polled = true;
  warp.block.cluster.has_polled_global |= lock.owns_lock();
  if (!has_changed && (step.has(Mod::Cas) || step.has(Mod::Exch))) warp.yield_soon();
}

}  // namespace

u64 reduced(const Step& step, Type type, u64 old, u64 operand, bool flushes) {
  return is_float_format(element_of(type)) ? combine_floats(step, type, old, operand, flushes)
                                           : combine_integers(step, type, old, operand);
}

void lower_atomic(Lowering& to) {
  const Address address = to.address();
  Slots inputs = to.ins(Role::Value);
  const unsigned elements = inputs.size();
  // The results of a vector may be its later operands.
  if (elements > 1) std::ranges::transform(inputs, inputs.begin(), [&](const Slot& each) { return to.copied(each); });
  if (to.has(Role::NewValue)) inputs.push_back(to.in(Role::NewValue));
  inputs.insert(inputs.begin(), address.base);

  Step& step = to.emit(run_atomic, to.outs(), inputs);
  step.immediate = address.offset;
  step.required = 1;
  step.taint = Taint::Own;
  step.has_effect = true;
  step.effort = kGreatEffort;
  to.attach(Update{address.space, elements, to.is_result_read()});
  to.draft.program.acquires |= to.is_result_read();
  to.draft.program.has_fences |= to.effects().acquires() || to.effects().releases();
}

}  // namespace ptxkit::emulator
