#include "analysis/walk/tensor_boxes.h"

#include <set>

namespace ptxkit::lint {

void infer_tensor_boxes(Walk& walk) {
  constexpr std::int64_t kLargestBox = 1 << 16;
  using Place = std::tuple<VariableId, std::uint64_t, std::int64_t>;
  const auto is_placed = [](const MemoryAccess& access) {
    return access.address.space == Space::Shared && access.address.dependence == ThreadDependence::Tabulated &&
           access.bytes > 0;
  };
  const auto is_box = [&](const MemoryAccess& access) {
    const isa::Instruction& instruction = walk.instruction_at(access.step);
    return instruction.signature->has(isa::Role::TensorMap) &&
           instruction.role_of(*access.operand) != isa::Role::Mbarrier;
  };
  const auto for_each_place = [&](const MemoryAccess& access, const auto& visit) {
    walk.threads_at(access.step).for_each_below(walk.threads.count, [&](std::uint32_t thread) {
      visit(Place{access.address.variable, access.address.symbol,
                  static_cast<std::int32_t>(walk.offset_for(access.address, thread))});
    });
  };

  std::map<Place, std::int64_t> sizes;
  for (const MemoryAccess& access : walk.accesses) {
    if (is_placed(access) && is_box(access))
      for_each_place(access, [&](const Place& start) { sizes.emplace(start, 0); });
  }
  std::set<std::pair<std::uint64_t, ThreadSetId>> seen;
  for (const MemoryAccess& access : walk.accesses) {
    if (!is_placed(access) || is_box(access) || access.address.table == 0 ||
        !seen.emplace(access.address.hash(), walk.conditions[walk.steps[access.step].condition].threads).second)
      continue;
    std::int64_t first = INT32_MAX, end = INT32_MIN;
    for_each_place(access, [&](const Place& place) {
      first = std::min(first, std::get<2>(place));
      end = std::max(end, std::get<2>(place) + access.bytes);
    });
    const Place last{access.address.variable, access.address.symbol, end};
    for (auto box = sizes.lower_bound({access.address.variable, access.address.symbol, first});
         box != sizes.end() && box->first < last; ++box) {
      const auto next = std::next(box);
      const std::int64_t limit = next != sizes.end() && next->first < last ? std::get<2>(next->first) : end;
      box->second = std::max(box->second, limit - std::get<2>(box->first));
    }
  }
  for (MemoryAccess& access : walk.accesses) {
    if (!is_placed(access) || !is_box(access)) continue;
    std::int64_t size = kLargestBox;
    for_each_place(access, [&](const Place& start) { size = std::min(size, sizes.at(start)); });
    access.bytes = std::max<std::int64_t>(access.bytes, size);
  }
}

}  // namespace ptxkit::lint
