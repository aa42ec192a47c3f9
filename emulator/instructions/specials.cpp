// Special registers. Time is the number of instructions that the warp has run.
#include <fmt/format.h>

#include "instructions/families.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

using isa::Special;

constexpr u32 kWarpsOfAMultiprocessor = 64;
constexpr u32 kReservedPartBytes = 128;
constexpr u32 kSharedUnitBytes = 128;

// Nothing for a register that is not modelled. `axis` is also the number of a numbered one.
std::optional<u64> uniform_value(const Warp& warp, Special which, unsigned axis) {
  const Block& block = warp.block;
  const Launch& launch = block.launch;
  const LaunchShape& shape = launch.shape;
  const auto along = [&](const isa::Extent& extent) { return axis < extent.size() ? extent[axis] : 0; };
  const auto total_shared = [&] {
    return round_up(block.program.static_shared_bytes + shape.shared_bytes, kSharedUnitBytes);
  };
  switch (which) {
    case Special::Tid:  // Its fourth component.
    case Special::CurrentGraphExec: return 0;
    // Cooperative groups find their workspace in these two.
    case Special::EnvReg:
      if (axis != 1 && axis != 2) return std::nullopt;
      return static_cast<u32>(launch.workspace >> (axis == 1 ? 32 : 0));
    case Special::GridId: return launch.number;
    case Special::IsExplicitCluster: return u64{shape.cluster.has_value()};
    case Special::NTid: return along(shape.block);
    case Special::CtaId: return along(block.position);
    case Special::NCtaId: return along(shape.grid);
    case Special::ClusterId: return along(position_in(launch.clusters, block.cluster.number));
    case Special::NClusterId: return along(launch.clusters);
    case Special::ClusterCtaId: return along(position_in(launch.cluster, block.rank));
    case Special::ClusterNCtaId: return along(launch.cluster);
    case Special::ClusterCtaRank: return block.rank;
    case Special::ClusterNCtaRank: return volume(launch.cluster);
    case Special::WarpId: return warp.index;
    case Special::NWarpId: return kWarpsOfAMultiprocessor;
    case Special::SmId:
      return (block.cluster.number * volume(launch.cluster) + block.rank) % launch.settings.multiprocessors;
    case Special::NSmId: return launch.settings.multiprocessors;
    case Special::Clock:
    case Special::Clock64:
    case Special::GlobalTimer:
    case Special::GlobalTimerLo: return warp.run.steps;
    case Special::ClockHi:
    case Special::GlobalTimerHi: return warp.run.steps >> 32;
    case Special::DynamicSmemSize: return shape.shared_bytes;
    case Special::TotalSmemSize: return total_shared();
    case Special::AggregateSmemSize: return total_shared() + Placement::kReservedBytes;
    case Special::ReservedSmemBegin: return block.shared.placements().front().begin;
    case Special::ReservedSmemEnd: return block.shared.placements().front().end;
    case Special::ReservedSmemCap: return Placement::kReservedBytes;
    case Special::ReservedSmem: return block.shared.placements().front().begin + axis * kReservedPartBytes;
    default: return std::nullopt;
  }
}

void read_uniform(Warp& warp, const Step& step, Mask lanes) {
  const unsigned axis = step.immediate % 256;
  const std::optional<u64> value = uniform_value(warp, static_cast<Special>(step.immediate >> 8), axis);
  if (!value) {
    const isa::SpecialRegister& special = isa::special_registers()[step.immediate >> 8];
    fail(warp, first_lane(lanes),
         {kUnsupported,
          fmt::format("the emulator does not support the special register {}{}", special.name,
                      special.numbered != 0 ? std::to_string(axis) : ""),
          "run the kernel on a GPU"});
  }
  for (unsigned word = 0; word < step.out().rows(); ++word)
    warp.put(warp.target(step.out())[word], broadcast(*value >> word * 32), lanes);
}

void read_thread_index(Warp& warp, const Step& step, Mask lanes) {
  warp.put(*warp.target(step.out()), warp.position[step.immediate % 256], lanes);
}

}  // namespace

Slot read_special(Lowering& to, const isa::Operand& operand) {
  const auto which = static_cast<Special>(operand.id);
  const isa::SpecialRegister& special = isa::special_registers()[operand.id];
  switch (which) {
    case Special::LaneId: return to.constant(row_of([](unsigned lane) { return lane; }));
    case Special::LanemaskEq: return to.constant(row_of(lane_bit));
    case Special::LanemaskLt: return to.constant(row_of(low_bits));
    case Special::LanemaskLe: return to.constant(row_of([](unsigned lane) { return low_bits(lane + 1); }));
    case Special::LanemaskGt: return to.constant(row_of([](unsigned lane) { return ~low_bits(lane + 1); }));
    case Special::LanemaskGe: return to.constant(row_of([](unsigned lane) { return ~low_bits(lane); }));
    default: break;
  }

  const bool is_by_lane = which == Special::Tid && operand.value < 3;
  const Slot value = to.compute(is_by_lane ? read_thread_index : read_uniform, special.type, {});
  to.last().immediate = s64{operand.id} << 8 | (operand.value & 0xFF);
  return value;
}

Slot read_own_rank(Lowering& to) {
  return read_special(to, {.kind = isa::OperandKind::Special, .id = static_cast<u32>(Special::ClusterCtaRank)});
}

}  // namespace ptxkit::emulator
