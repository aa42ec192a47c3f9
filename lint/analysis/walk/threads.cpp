#include "analysis/walk/threads.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ptxkit::lint {
namespace {

// What the tables of one function may take: a fixed amount, and more in proportion to its length, up to 64 MiB.
constexpr std::size_t kFreeEntries = 1'000'000;
constexpr std::size_t kEntriesPerInstruction = 32;
constexpr std::size_t kMostEntries = 8'000'000;

struct ThreadUse {
  std::array<bool, 3> reads_axis{};
  bool has_shared_memory = false;
};

void add_use(ThreadUse& use, const isa::Module& module, const isa::Function& function) {
  for (const isa::Instruction& instruction : module.body(function)) {
    if (!instruction.only_computes() || !instruction.signature->rule_of(isa::Role::A).has(isa::OperandRule::kSpecial))
      continue;
    for (const isa::Operand& operand : module.operands_of(instruction)) {
      if (operand.kind != isa::OperandKind::Special) continue;
      const auto which = static_cast<isa::Special>(operand.id);
      if (which == isa::Special::Tid && operand.value < 3) use.reads_axis[operand.value] = true;
      if (which == isa::Special::LaneId || which == isa::Special::WarpId) use.reads_axis[0] = true;
    }
  }
  use.has_shared_memory |=
      std::ranges::any_of(slice(module.references, function.references), [&](const isa::Operand& each) {
        return each.kind == isa::OperandKind::Variable && module.variables[each.id].space == Space::Shared;
      });
}

ThreadUse thread_use_of(const isa::Module& module, const isa::Function& function) {
  constexpr std::size_t kMostCallees = 64;
  ThreadUse use;
  std::vector<const isa::Function*> reached{&function};
  for (std::size_t at = 0; at < reached.size(); ++at) {
    add_use(use, module, *reached[at]);
    for (const isa::Operand& mention : slice(module.references, reached[at]->references)) {
      const isa::Function* callee =
          mention.kind == isa::OperandKind::Function ? &module.functions[mention.id] : nullptr;
      if (callee != nullptr && !callee->is_entry && callee->instructions.count <= kMostCalledSteps &&
          reached.size() < kMostCallees && std::ranges::count(reached, callee) == 0)
        reached.push_back(callee);
    }
  }
  return use;
}

bool fits_a_block(const isa::Extent& shape) {
  return std::ranges::all_of(shape, [](std::uint32_t size) { return size >= 1 && size <= kMostThreads; }) &&
         shape[0] * shape[1] * shape[2] <= kMostThreads;
}

}  // namespace

Threads::Threads(const isa::Module& module, const isa::Function& function, const Scenario& scenario)
    : entries_left_(
          std::min((scenario.guess ? 4 : 1) * kFreeEntries + kEntriesPerInstruction * function.instructions.count,
                   kMostEntries)) {
  const auto& [reads_axis, has_shared_memory] = thread_use_of(module, function);
  const bool is_row = !reads_axis[1] && !reads_axis[2];
  const isa::LaunchBounds& bounds = function.bounds;
  if (const auto& required = scenario.block ? scenario.block : bounds.required_block;
      required && fits_a_block(*required)) {
    shape_source = ShapeSource::Reqntid;
    shape = *required;
  } else if (bounds.max_block && fits_a_block(*bounds.max_block) && (is_row || (*bounds.max_block)[1] > 1)) {
    shape_source = ShapeSource::Maxntid;
    shape = *bounds.max_block;
  } else if (is_row) {
    shape[0] = !reads_axis[0] ? 1 : has_shared_memory ? kMostThreads : 4 * kWarpSize;
  } else {
    shape_source = ShapeSource::Sampled;
    // Code that reads all three indices is usually written for any shape, and launched with a row.
    shape = {kWarpSize, reads_axis[2] ? 1U : 2U, 1};
  }
  count = shape[0] * shape[1] * shape[2];
  assert(count >= 1 && count <= kMostThreads);
  for (std::uint32_t thread = 0; thread < count; ++thread)
    all.set(thread, shape_source != ShapeSource::Sampled || thread % kWarpSize < (reads_axis[0] ? 2 : 1));
  entries_.resize(count);
  scratch_.resize(count);
}

Threads::PerThread Threads::add_table_from_scratch() {
  const auto offset = static_cast<std::uint64_t>(scratch_.front());
  Table table{.first = static_cast<std::uint32_t>(entries_.size())};
  std::uint64_t bits = 0;
  for (std::int64_t& entry : scratch_) {
    bits |= entry = static_cast<std::int64_t>(entry - offset);
    table.least = std::min(table.least, entry);
    table.most = std::max(table.most, entry);
  }
  if (bits == 0) return {static_cast<std::int64_t>(offset)};
  table.trailing_zeros = std::countr_zero(bits);
  entries_.insert(entries_.end(), scratch_.begin(), scratch_.end());
  return {static_cast<std::int64_t>(offset), tables_.add(table)};
}

ThreadSet Threads::where(PerThread numbers) const {
  ThreadSet found;
  const std::int64_t* entry = entries(numbers.table);
  for (std::uint32_t first = 0; first < count; first += kWarpSize) {
    std::uint32_t lanes = 0;
    for (std::uint32_t lane = std::min(count - first, kWarpSize); lane-- > 0;)
      lanes = lanes << 1 | (static_cast<std::uint64_t>(entry[first + lane]) + numbers.offset != 0 ? 1 : 0);
    found.set_warp(first / kWarpSize, lanes);
  }
  return found;
}

bool Threads::differ(TableId id, const ThreadSet& among, bool within_warp) const {
  const std::int64_t* entry = entries(id);
  for (std::uint32_t thread = 0, previous = kNone; thread < count; ++thread) {
    if (!among[thread]) continue;
    const bool is_comparable = previous != kNone && (!within_warp || previous / kWarpSize == thread / kWarpSize);
    if (is_comparable && entry[previous] != entry[thread]) return true;
    previous = thread;
  }
  return false;
}

std::uint32_t Threads::index_along(unsigned axis, std::uint32_t thread) const {
  return axis == 0 ? thread % shape[0] : axis == 1 ? thread / shape[0] % shape[1] : thread / shape[0] / shape[1];
}

std::string Threads::assumption_for(std::uint32_t thread) const {
  if (shape_source == ShapeSource::Reqntid || thread == 0 || thread == kNone) return {};
  return count == shape[0] ? fmt::format("blocks of at least {} threads", thread + 1)
                           : "blocks that have a " + describe(thread);
}

std::string Threads::describe(std::uint32_t thread) const {
  if (count == shape[0]) return fmt::format("thread {}", thread);
  return fmt::format("thread ({}, {}, {})", index_along(0, thread), index_along(1, thread), index_along(2, thread));
}

}  // namespace ptxkit::lint
