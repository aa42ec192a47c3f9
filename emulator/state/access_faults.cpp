// Says what is wrong with an address, in terms of the nearest array.
#include <fmt/format.h>

#include "ptxkit/support/text.h"
#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

struct Neighbour {
  std::string name;
  u64 begin = 0;
  u64 end = 0;
};

std::optional<Neighbour> nearest(const isa::Module& module, std::span<const Placement> placements, u64 base,
                                 u64 address) {
  const auto distance = [&](const Placement& each) {
    return address < base + each.begin ? base + each.begin - address : address - std::min(address, base + each.end);
  };
  const auto found = std::ranges::min_element(placements, {}, distance);
  if (found == placements.end() || distance(*found) > kWindowBytes / 2) return std::nullopt;
  return Neighbour{name_placed(module, found->variable), base + found->begin, base + found->end};
}

std::optional<Neighbour> nearest_allocation(const Launch& launch, u64 address) {
  const Region region = launch.global.near(address);
  if (region.data == nullptr) return std::nullopt;
  const isa::Module& module = launch.image.module;
  Neighbour found{region.begin == region.end ? "freed or empty memory" : "an allocation", region.begin, region.end};
  if (const VariableId id = launch.image.variable_at(region.begin); id != kNone) found.name = name_placed(module, id);
  for (const Placement& parameter : launch.parameters.placements()) {
    u64 pointer = 0;
    if (parameter.end - parameter.begin == sizeof pointer) {
      std::copy_n(launch.parameters.at(parameter.begin).data, sizeof pointer, reinterpret_cast<u8*>(&pointer));
    }
    if (pointer == region.begin) found.name = "the array at " + name_placed(module, parameter.variable);
  }
  return found;
}

std::optional<Neighbour> neighbour(const Warp& warp, unsigned lane, Space space, u64 address) {
  const Launch& launch = warp.block.launch;
  const Program& program = launch.program;
  const isa::Module& module = *program.module;
  switch (space) {
    case Space::Global: return nearest_allocation(launch, address);
    case Space::Const: return nearest(module, launch.image.constants.placements(), 0, address);
    case Space::Param: return nearest(module, launch.parameters.placements(), 0, address);
    case Space::Shared: {
      std::span<const Placement> all = warp.block.shared.placements();
      const bool has_no_dynamic = all.back().begin == all.back().end && address < all.back().begin;
      return nearest(module, has_no_dynamic ? all.first(all.size() - 1) : all, 0, address);
    }
    default: break;
  }
  const Routine& routine = program.routines[program.steps[warp.step_index].function];
  return nearest(module, routine.locals, warp.frame.values[kLocalBase][lane], address);
}

// Advice for an address that belongs to another space than the instruction's.
std::string confusion(Space space, u64 address) {
  if (address < Segment::kPageBytes) return "the address is null or nearly so";
  const bool is_small = address < kFunctionWindow;
  const Space owner = space_at(is_small ? address + kGenericWindows : address);
  if (owner == Space::Global || (is_small ? owner == space : space == Space::Generic)) return {};
  return is_small ? fmt::format("this looks like an address in .{0} memory; access it with .{0}, or use 'cvta.{0}'",
                                name_of(owner))
                  : fmt::format("this is a generic address; convert it with 'cvta.to.{}'", name_of(owner));
}

}  // namespace

std::string name_global(const Launch& launch, u64 address) {
  const std::optional<Neighbour> near = nearest_allocation(launch, address);
  return near ? fmt::format("byte {} of {}", address - near->begin, near->name) : fmt::format("{:#x}", address);
}

void fail_access(Warp& warp, unsigned lane, Space space, AccessKind kind, u64 address, u32 size) {
  Space found = space;
  u64 within = address;
  const Region region = region_at(warp, lane, found, within, size);
  const std::string_view verb = writes(kind) ? "writes" : "reads";
  const Block* owner = found == Space::Shared ? warp.block.cluster.owner_of(warp, within) : nullptr;
  if (owner != nullptr && owner != &warp.block &&
      owner->shared.at(offset_in_block(within)).holds(offset_in_block(within), size) && !region.holds(within, size)) {
    fail(warp, lane,
         {kOutOfBounds,
          fmt::format("{} {}, which is not its own", verb, name_shared(warp, *owner, offset_in_block(within))),
          "an address from 'mapa' needs .shared::cluster"});
  }
  const bool is_held = region.holds(within, size);
  if (owner != nullptr) within = offset_in_block(within);
  const std::optional<Neighbour> near = neighbour(warp, lane, found, within);
  const std::string what =
      near ? fmt::format("{} {} at offset {} of {}", verb, counted(size, "byte"),
                         static_cast<s64>(within - near->begin), near->name)
           : fmt::format("{} {} at the {} address {:#x}", verb, counted(size, "byte"), name_of(space), address);
  Fault fault{kOutOfBounds, fmt::format("{}, which this instruction cannot write", what)};
  if (!is_held) {
    const bool lacks_dynamic = near && found == Space::Shared && near->begin == near->end;
    fault.message = near ? fmt::format("{}, which has {}", what, counted(near->end - near->begin, "byte"))
                         : what + ", where nothing is";
    fault.help = lacks_dynamic ? "give the launch a size for dynamic shared memory" : confusion(space, address);
  } else if (within % size != 0) {
    fault = {kMisaligned, fmt::format("{}, but the address must be a multiple of {}", what, size)};
  }
  if (found == Space::Global) fault.address = address;
  fail(warp, lane, std::move(fault));
}

}  // namespace ptxkit::emulator
