#include "analysis/order/overlap.h"

#include <algorithm>
#include <bit>

namespace ptxkit::lint {
namespace {

// Threads that are farther apart than this are not compared. It spans the shared memory of a cluster.
constexpr std::int64_t kFarthest = 1 << 29;
constexpr std::size_t kWorkToSortThread = 32;
// It covers the memory of a remembered answer too.
constexpr std::size_t kWorkPerSearch = 256;

bool is_near(std::int64_t offset) { return offset >= -kFarthest && offset <= kFarthest; }

std::int64_t difference(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - b);
}

}  // namespace

std::optional<std::uint32_t> first_thread_out_of_bounds(const Walk& walk, const MemoryAccess& access) {
  const Value& address = access.address;
  if (address.variable == kNone || address.symbol != 0 || access.bytes == 0) return std::nullopt;
  const std::uint64_t size = walk.size_of(address.variable);
  if (size == 0) return std::nullopt;
  const auto is_outside = [&](std::int64_t entry) {
    auto offset = static_cast<std::uint64_t>(address.offset) + entry;
    if (walk.scenario.guess && address.space == Space::Shared) offset %= 1 << kBlockShift;
    return offset >= size || access.bytes > size - offset;
  };
  if (!is_outside(walk.threads[address.table].least) && !is_outside(walk.threads[address.table].most))
    return std::nullopt;
  const ThreadSet& active = walk.threads_at(access.step);
  const std::int64_t* entries = walk.threads.entries(address.table);
  const std::uint32_t end = active.end();
  for (std::uint32_t thread = active.first(); thread < end; ++thread) {
    if (active[thread] && is_outside(entries[thread])) return thread;
  }
  return std::nullopt;
}

bool is_atomic(const isa::Instruction& instruction) {
  return instruction.effects().is_strong() || instruction.effects().is_volatile();
}

std::uint32_t Overlaps::likely_threads() {
  if (likely_threads_) return *likely_threads_;
  const Threads& threads = walk_.threads;
  std::uint32_t& count = likely_threads_.emplace(threads.count);
  if (threads.shape_source == Threads::ShapeSource::Reqntid || threads.shape_source == Threads::ShapeSource::Sampled)
    return count;
  bool is_bounded = threads.shape_source == Threads::ShapeSource::Maxntid;
  for (const MemoryAccess& access : walk_.accesses) {
    if (access.address.space != Space::Shared || access.address.table == 0 || access.bytes == 0) continue;
    const std::optional<std::uint32_t> outside = first_thread_out_of_bounds(walk_, access);
    is_bounded |= outside.has_value();
    if (outside > 1U) count = std::min(count, *outside);
  }
  return count = is_bounded ? count : std::min(count, kWarpSize);
}

std::uint32_t Overlaps::lanes_in(const MemoryAccess& access, const Agent& agent) {
  const std::uint32_t existing = likely_threads() - std::min(likely_threads(), agent.warp * kWarpSize);
  return walk_.threads_at(access.step).lanes_of(agent.warp) & agent.lanes &
         (existing < kWarpSize ? (1U << existing) - 1 : UINT32_MAX);
}

std::uint64_t Overlaps::layout_key_of(const MemoryAccess& access) const {
  return mix(walk_.conditions[walk_.steps[access.step].condition].threads, access.address.table);
}

Footprint Overlaps::footprint_of(const MemoryAccess& access) {
  const Value& address = access.address;
  const isa::Instruction& instruction = walk_.instruction_at(access.step);
  const std::uint64_t manner = std::uint64_t{access.bytes} << 32 | static_cast<unsigned>(access.block) << 24 |
                               static_cast<unsigned>(instruction.effects().completion) << 16 |
                               static_cast<unsigned>(access.mode) << 8 |
                               static_cast<unsigned>(address.dependence) << 1 | (is_atomic(instruction) ? 1 : 0);
  Footprint footprint{mix(mix(layout_key_of(access), address.hash()), manner),
                      address.space == Space::Shared ? address.variable : mix(address.symbol, address.variable)};
  const Threads::Table& table = walk_.threads[address.table];
  if (address.dependence == ThreadDependence::Tabulated && !covers_variable(access) && is_near(address.offset) &&
      is_near(table.least) && is_near(table.most)) {
    footprint.begin = address.offset + table.least;
    footprint.end = address.offset + table.most + access.bytes;
  }
  return footprint;
}

const Overlaps::Layout& Overlaps::layout_of(const MemoryAccess& access) {
  const auto [place, is_new] = layouts_.try_emplace(layout_key_of(access));
  Layout& layout = place->second;
  if (!is_new) return layout;
  budget_.spend(kWorkToSortThread * likely_threads());

  const ThreadSet& active = walk_.threads_at(access.step);
  const std::int64_t* entries = walk_.threads.entries(access.address.table);
  assert(!active.none());
  layout.base = entries[active.first()];
  std::vector<std::int64_t> keys;
  keys.reserve(likely_threads());
  active.for_each_below(likely_threads(), [&](std::uint32_t thread) {
    const std::int64_t offset = difference(entries[thread], layout.base);
    if (is_near(offset)) keys.push_back(offset * kMostThreads + thread);
  });
  if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
  layout.runs.reserve(keys.size());
  for (const std::int64_t key : keys) {
    const auto offset = static_cast<std::int32_t>(key >> std::countr_zero(kMostThreads));
    const auto thread = static_cast<std::uint32_t>(key & (kMostThreads - 1));
    if (layout.runs.empty() || layout.runs.back().offset != offset) {
      layout.runs.push_back({offset, 1U << thread / kWarpSize, thread});
    } else {
      layout.runs.back() = {offset, layout.runs.back().warps | 1U << thread / kWarpSize, kNone};
    }
  }
  return layout;
}

bool Overlaps::covers_variable(const MemoryAccess& access) const {
  const Value& address = access.address;
  return address.variable != kNone && address.symbol == 0 && address.table == 0 && address.offset == 0 &&
         walk_.size_of(address.variable) - 1 < access.bytes;
}

std::optional<ThreadPair> Overlaps::presumed_pair(const MemoryAccess& first, const MemoryAccess& second) const {
  const ThreadSet& firsts = walk_.threads_at(first.step);
  const ThreadSet& seconds = walk_.threads_at(second.step);
  if (first.address.dependence != ThreadDependence::Tabulated && first.address == second.address) {
    const std::uint32_t both = (firsts & seconds).first();
    return both == kNone ? std::nullopt : std::optional(ThreadPair{both, both});
  }
  if (first.address.symbol == second.address.symbol || (!covers_variable(first) && !covers_variable(second)))
    return std::nullopt;
  return ThreadPair{firsts.first(), seconds.first()};
}

const Sharing* Overlaps::sharing(const MemoryAccess& first, const MemoryAccess& second) {
  const Value& one = first.address;
  const Value& other = second.address;
  if (one.variable != other.variable || one.symbol != other.symbol || one.dependence != ThreadDependence::Tabulated ||
      other.dependence != ThreadDependence::Tabulated)
    return nullptr;

  // Interleaved accesses differ within the stride that both have.
  const std::int64_t stride = std::int64_t{1} << std::min<int>({walk_.threads[one.table].trailing_zeros,
                                                                walk_.threads[other.table].trailing_zeros,
                                                                std::countr_zero<std::uint64_t>(kFarthest)});
  const std::int64_t distance = difference(other.offset, one.offset);
  const std::int64_t gap = distance & (stride - 1);
  if (gap >= first.bytes && gap + second.bytes <= stride) return nullptr;

  // Unrolled code asks the same again and again, at other offsets.
  const auto [answer, is_new] =
      known_.try_emplace(mix(mix(layout_key_of(first) + first.bytes, distance), layout_key_of(second) + second.bytes));
  if (!is_new) return answer->second;
  const Layout& firsts = layout_of(first);
  const Layout& seconds = layout_of(second);
  const std::int64_t shift = difference(distance, difference(firsts.base, seconds.base));
  budget_.spend(kWorkPerSearch + firsts.runs.size() + seconds.runs.size());
  if (!is_near(shift)) return nullptr;
  Sharing found;
  bool has_met = false;
  auto from = firsts.runs.begin();
  for (const Layout::Run& run : seconds.runs) {
    const std::int64_t begin = run.offset + shift;
    while (from != firsts.runs.end() && from->offset + std::int64_t{first.bytes} <= begin) ++from;
    if (from == firsts.runs.end()) break;
    std::uint32_t met = 0;
    for (auto each = from; each != firsts.runs.end() && each->offset < begin + second.bytes; ++each) {
      met |= each->warps;
      found.crosses_lanes |= run.only_thread == kNone || each->only_thread != run.only_thread;
    }
    if (met == 0) continue;
    has_met = true;
    found.crosses_warps |= ((met | run.warps) & ((met | run.warps) - 1)) != 0;
    for (std::uint32_t warps = run.warps; warps != 0; warps &= warps - 1) found.warps[std::countr_zero(warps)] |= met;
  }
  if (has_met) answer->second = &sharings_.emplace_back(found);
  return answer->second;
}

}  // namespace ptxkit::lint
