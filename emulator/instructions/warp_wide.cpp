// Instructions that look across the lanes of a warp. The scheduler calls them once all their members are there.
#include "instructions/families.h"

namespace ptxkit::emulator {
namespace {

constexpr u32 kInRange = 1 << 5;

// An exchange cannot deliver before the loads that fed it have.
void note_exchange(Warp& warp, Mask lanes) {
  if (warp.observer != nullptr && lanes == warp.live) warp.observer->exchange(warp);
}

// The lane to read from, with kInRange unless the lane keeps its own value.
u64 source_lane(const isa::Signature& shuffle, int lane, u64 b_bits, u64 c_bits) {
  const int b = static_cast<int>(b_bits % kLanes);
  const int segment = static_cast<int>((c_bits >> 8) % kLanes);
  const int limit = (lane & segment) | (static_cast<int>(c_bits % kLanes) & ~segment);
  const int source = shuffle.has(Mod::Up)     ? lane - b
                     : shuffle.has(Mod::Down) ? lane + b
                     : shuffle.has(Mod::Bfly) ? lane ^ b
                                              : (lane & segment) | (b & ~segment);
  return (shuffle.has(Mod::Up) ? source >= limit : source <= limit) ? source | kInRange : lane;
}

// What is read from a lane that does not take part is undefined, like memory that was never written.
void shuffle(Warp& warp, const Step& step, Mask lanes) {
  const Row sources = *warp.rows(step.in(1));
  const auto gathered = [&](const Row& row) {
    return row_of(
        [&](unsigned lane) { return has_lane(lanes, sources[lane] % kLanes) ? row[sources[lane] % kLanes] : ~0U; });
  };
  if (warp.is_tainted || (lanes != kAllLanes && warp.block.launch.options.sanitize)) {
    const bool inherits = (warp.unwritten_lanes(step.in(0)) & lanes) != 0;
    Row unwritten = gathered(inherits ? *warp.shadow(step.in(0)) : Row{});
    blend(unwritten, broadcast(~0U), warp.unwritten_lanes(step.in(1)));
    warp.mark(step.out().row, unwritten, lanes, inherits ? warp.frame.origins[step.in(0).row] : warp.step_index);
  }
  warp.put(*warp.target(step.out()), gathered(*warp.rows(step.in(0))), lanes);
  note_exchange(warp, lanes);
}

void give_all(Warp& warp, const Slot& slot, u32 value, Mask lanes) {
  warp.put(*warp.target(slot), broadcast(value), lanes);
}

void vote(Warp& warp, const Step& step, Mask lanes) {
  const Mask ayes = lanes & lanes_with(*warp.rows(step.in(0)));
  const Mask unsure = lanes & warp.unwritten_lanes(step.in(0));
  const auto result = [&](Mask of) -> u32 {
    if (step.has(Mod::Ballot)) return of;
    return step.has(Mod::Any) ? of != 0 : of == lanes || (step.has(Mod::Uni) && of == 0);
  };
  if (warp.is_tainted) {
    const u32 open = step.has(Mod::Uni) ? u32{unsure != 0} : result(ayes | unsure) ^ result(ayes & ~unsure);
    warp.mark(step.out().row, broadcast(open), lanes, unsure == 0 ? StepId(0) : warp.frame.origins[step.in(0).row]);
  }
  give_all(warp, step.out(), result(ayes), lanes);
  note_exchange(warp, lanes);
}

void match(Warp& warp, const Step& step, Mask lanes) {
  const Row* value = warp.rows(step.in(0));
  const bool is_wide = bits_of(step.in(0).type) > 32;
  Row peers = row_of([&](unsigned lane) {
    return lanes & lanes_equal(value[0], value[0][lane]) &
           (is_wide ? lanes_equal(value[1], value[1][lane]) : kAllLanes);
  });
  const bool are_all_equal = peers[first_lane(lanes)] == lanes;
  if (step.has(Mod::All) && !are_all_equal) peers = {};
  warp.put(*warp.target(step.out()), peers, lanes);
  if (step.output_count > 1) give_all(warp, step.out(1), u32{are_all_equal}, lanes);
  note_exchange(warp, lanes);
}

void reduce(Warp& warp, const Step& step, Mask lanes) {
  const auto value = [&](unsigned lane) { return static_cast<s64>(warp.get(step.in(0).as(step.type()), lane)); };
  s64 total = value(first_lane(lanes));
  for (const unsigned lane : Each{lanes & (lanes - 1)}) {
    const s64 next = value(lane);
    total = step.has(Mod::Add)   ? total + next
            : step.has(Mod::Min) ? std::min(total, next)
            : step.has(Mod::Max) ? std::max(total, next)
            : step.has(Mod::And) ? total & next
            : step.has(Mod::Or)  ? total | next
                                 : total ^ next;
  }
  give_all(warp, step.out(), static_cast<u32>(total), lanes);
  note_exchange(warp, lanes);
}

void elect(Warp& warp, const Step& step, Mask lanes) {
  give_all(warp, step.out(), first_lane(lanes), lanes);
  warp.put(*warp.target(step.out(1)), row_of([&](unsigned lane) { return lane == first_lane(lanes); }), lanes);
}

void read_active_mask(Warp& warp, const Step& step, Mask lanes) { give_all(warp, step.out(), lanes, lanes); }

// Without .sync, an instruction works on whichever lanes are there.
void emit_for_members(Lowering& to, Handler run, const Slots& outputs, Slots inputs, Taint taint) {
  const bool has_members = to.has(Role::MemberMask);
  if (has_members) inputs.push_back(to.in(Role::MemberMask));
  Step& step = to.emit(run, outputs, inputs);
  step.flow = has_members ? Flow::Members : Flow::Next;
  step.taint = taint;
}

Slot shuffle_sources(Lowering& to) {
  const std::optional<u64> b = to.literal(Role::B);
  const std::optional<u64> c = to.literal(Role::C);
  if (b && c) return to.constant(row_of([&](int lane) { return source_lane(to.signature(), lane, *b, *c); }));
  const Scalar source = [](const Step& step, u64 lane, u64 b, u64 c, u64) {
    return source_lane(*step.signature, static_cast<int>(lane), b, c);
  };
  return to.compute(source, Type::U32,
                    {to.constant(row_of([](unsigned lane) { return lane; })), to.in(Role::B), to.in(Role::C)});
}

void lower_shuffle(Lowering& to) {
  const Slots results = to.outs();
  const Slot sources = shuffle_sources(to);
  emit_for_members(to, shuffle, {results[0]}, {to.in(Role::A), sources}, Taint::Own);
  if (results.size() == 1 || !to.is_read(to.operands(Role::Destination)[1])) return;
  const Scalar is_in_range = [](const Step&, u64 source, u64, u64, u64) { return source / kInRange; };
  to.assign(results[1], to.compute(is_in_range, Type::Pred, {sources}));
}

}  // namespace

void synchronize_lanes(Warp& warp, const Step&, Mask lanes) {
  if (warp.observer != nullptr) warp.observer->converge(warp, lanes);
}

void lower_warp_wide(Lowering& to) {
  switch (to.op()) {
    case Op::Shfl: return lower_shuffle(to);
    case Op::Vote: return emit_for_members(to, vote, to.outs(), {to.in(Role::A)}, Taint::Own);
    case Op::Match: return emit_for_members(to, match, to.outs(), {to.in(Role::A)}, Taint::Members);
    case Op::Redux: return emit_for_members(to, reduce, to.outs(), {to.in(Role::A)}, Taint::Members);
    case Op::Elect: return emit_for_members(to, elect, to.outs(), {}, Taint::Any);
    case Op::BarWarp: return emit_for_members(to, synchronize_lanes, {}, {}, Taint::Any);
    default: to.emit(read_active_mask, to.outs(), {});
  }
}

}  // namespace ptxkit::emulator
