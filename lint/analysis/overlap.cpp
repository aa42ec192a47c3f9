#include "analysis/overlap.h"

#include <algorithm>
#include <bit>

namespace ptxkit::lint {
namespace {

// No shared memory is larger, so an offset past this is garbage.
constexpr std::int64_t kFarthest = 1 << 20;
constexpr std::size_t kWorkToSortThread = 32;
// It covers the memory of a remembered answer too.
constexpr std::size_t kWorkPerSearch = 256;

bool is_near(std::int64_t offset) { return offset >= -kFarthest && offset <= kFarthest; }

std::int64_t difference(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - b);
}

Overlaps::Distance distance_between(std::uint32_t a, std::uint32_t b) {
  using enum Overlaps::Distance;
  return a == b ? SameThread : a / kWarpSize == b / kWarpSize ? SameWarp : OtherWarp;
}

// Without a declared size, the block is taken to be as large as its arrays allow, or else one warp.
std::uint32_t likely_threads(const isa::Module& module, const Walk& walk) {
  const Threads& threads = walk.threads;
  if (threads.shape_source == Threads::ShapeSource::Reqntid || threads.shape_source == Threads::ShapeSource::Sampled)
    return threads.count;
  std::uint32_t count = threads.count;
  bool is_bounded = threads.shape_source == Threads::ShapeSource::Maxntid;
  for (const MemoryAccess& access : walk.accesses) {
    if (access.address.space != Space::Shared || access.address.table == 0 || access.bytes == 0) continue;
    const std::optional<std::uint32_t> outside = first_thread_out_of_bounds(module, walk, access);
    is_bounded |= outside.has_value();
    if (outside > 1U) count = std::min(count, *outside);
  }
  return is_bounded ? count : std::min(count, kWarpSize);
}

// Whether two stores surely write different bytes.
bool store_different_values(const Walk& walk, const MemoryAccess& first, const MemoryAccess& second, ThreadPair pair) {
  const Value& one = first.stored;
  const Value& other = second.stored;
  if (first.bytes != second.bytes || one.dependence != other.dependence || one.symbol != other.symbol ||
      one.variable != other.variable)
    return false;
  const auto change =
      static_cast<std::uint64_t>(walk.offset_for(one, pair.first)) - walk.offset_for(other, pair.second);
  if (one.dependence == ThreadDependence::Derived) return one == other && change != 0;
  return one.dependence == ThreadDependence::Tabulated && std::countr_zero(change) < std::min<int>(8 * first.bytes, 32);
}

}  // namespace

std::optional<std::uint32_t> first_thread_out_of_bounds(const isa::Module& module, const Walk& walk,
                                                        const MemoryAccess& access) {
  const Value& address = access.address;
  if (address.variable == kNone || address.symbol != 0 || access.bytes == 0) return std::nullopt;
  const isa::Variable& variable = module.variables[address.variable];
  if (variable.size == 0 || !variable.is_defined) return std::nullopt;
  const auto is_outside = [&](std::int64_t entry) {
    const auto offset = static_cast<std::uint64_t>(address.offset) + entry;
    return offset >= variable.size || access.bytes > variable.size - offset;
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

const Overlaps::Known& Overlaps::known(const MemoryAccess& access) {
  if (known_.empty()) known_.resize(walk_.accesses.size());
  Known& known = known_[&access - walk_.accesses.data()];
  if (known.footprint.id != kNone) return known;

  // Each guard makes a set of its own, though many are equal.
  auto& [hashed_set, set_hash] = last_thread_set_hash_;
  const ThreadSetId set = walk_.conditions[walk_.steps[access.step].condition].threads;
  if (std::exchange(hashed_set, set) != set) {
    set_hash = 0;
    for (std::uint32_t warp = 0; warp * kWarpSize < walk_.threads.count; ++warp)
      set_hash = mix(set_hash, walk_.threads_at(access.step).lanes_of(warp));
  }
  const Value& address = access.address;
  known.layout_key = mix(set_hash, address.table);
  const std::uint64_t manner = std::uint64_t{access.bytes} << 24 | static_cast<unsigned>(access.mode) << 16 |
                               static_cast<unsigned>(address.dependence) << 8 |
                               (is_atomic(walk_.instruction_at(access.step)) ? 1 : 0);
  const std::uint64_t key = mix(mix(set_hash, address.hash()), manner);
  known.footprint = {footprints_.try_emplace(key, footprints_.size()).first->second, address.variable};
  const Threads::Table& table = walk_.threads[address.table];
  if (address.dependence == ThreadDependence::Tabulated && !covers_variable(access) && is_near(address.offset) &&
      is_near(table.least) && is_near(table.most) && is_near(access.bytes)) {
    known.footprint.begin = static_cast<std::int32_t>(address.offset + table.least);
    known.footprint.end = static_cast<std::int32_t>(address.offset + table.most + access.bytes);
  }
  return known;
}

Footprint Overlaps::footprint_of(const MemoryAccess& access) { return known(access).footprint; }

const Overlaps::Layout& Overlaps::layout_of(const MemoryAccess& access) {
  const auto [place, is_new] = layouts_.try_emplace(known(access).layout_key);
  Layout& layout = place->second;
  if (!is_new) return layout;
  if (!threads_) threads_ = likely_threads(module_, walk_);
  budget_.spend(kWorkToSortThread * *threads_);

  const ThreadSet& active = walk_.threads_at(access.step);
  const std::int64_t* entries = walk_.threads.entries(access.address.table);
  assert(!active.none());
  layout.base = entries[active.first()];
  std::vector<std::int64_t> keys;
  keys.reserve(*threads_);
  active.for_each_below(*threads_, [&](std::uint32_t thread) {
    const std::int64_t offset = difference(entries[thread], layout.base);
    if (is_near(offset)) keys.push_back(offset * kMostThreads + thread);
  });
  if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
  layout.threads.resize(keys.size());
  layout.runs.reserve(keys.size());
  for (std::uint32_t at = 0; at < keys.size(); ++at) {
    const auto offset = static_cast<std::int32_t>(keys[at] >> std::countr_zero(kMostThreads));
    const auto thread = layout.threads[at] = static_cast<std::uint16_t>(keys[at] & (kMostThreads - 1));
    if (layout.runs.empty() || layout.runs.back().offset != offset)
      layout.runs.push_back({offset, thread, thread, {at, 0}});
    layout.runs.back().highest = thread;
    ++layout.runs.back().threads.count;
  }
  return layout;
}

// Unrolled code asks the same again and again, at other offsets.
std::uint64_t Overlaps::key_of_pair(const MemoryAccess& first, const MemoryAccess& second) {
  const std::uint64_t key =
      mix(known(first).layout_key + first.bytes, difference(first.address.offset, second.address.offset));
  return mix(key, known(second).layout_key + second.bytes);
}

// Merges the two layouts, and visits the runs that have a byte in common until `visit` returns false.
template <typename Visit>
void Overlaps::for_each_overlap(const MemoryAccess& first, const MemoryAccess& second, const Visit& visit) {
  const Layout& one = layout_of(first);
  const Layout& other = layout_of(second);
  const std::int64_t shift =
      difference(difference(second.address.offset, first.address.offset), difference(one.base, other.base));
  budget_.spend(kWorkPerSearch + one.runs.size() + other.runs.size());
  if (!is_near(shift)) return;
  auto from = one.runs.begin();
  for (const Layout::Run& run : other.runs) {
    const std::int64_t begin = run.offset + shift;
    while (from != one.runs.end() && from->offset + std::int64_t{first.bytes} <= begin) ++from;
    if (from == one.runs.end()) return;
    for (auto each = from; each != one.runs.end() && each->offset < begin + second.bytes; ++each) {
      if (!visit(*each, run, other)) return;
    }
  }
}

bool Overlaps::covers_variable(const MemoryAccess& access) const {
  const Value& address = access.address;
  const std::uint64_t size = module_.variables[address.variable].size;
  return address.symbol == 0 && address.table == 0 && address.offset == 0 && size > 0 && access.bytes >= size;
}

bool Overlaps::is_conflict(const MemoryAccess& first, const MemoryAccess& second, ThreadPair pair,
                           Distance least) const {
  if (least == Distance::SameThread) return true;
  if (distance_between(pair.first, pair.second) < least) return false;
  if (first.mode == isa::Access::Write && second.mode == isa::Access::Write)
    return store_different_values(walk_, first, second, pair);
  const bool second_wrote_it_too =
      first.mode == isa::Access::Write && walk_.threads_at(first.step)[pair.second] &&
      walk_.offset_for(first.address, pair.first) == walk_.offset_for(first.address, pair.second);
  return !second_wrote_it_too;
}

std::optional<Overlaps::Distance> Overlaps::farthest_sharing(const MemoryAccess& first, const MemoryAccess& second) {
  const Value& one = first.address;
  const Value& other = second.address;
  if (one.variable != other.variable || one.symbol != other.symbol || one.dependence != ThreadDependence::Tabulated ||
      other.dependence != ThreadDependence::Tabulated)
    return std::nullopt;

  // Interleaved accesses differ within the stride that both have.
  const std::int64_t stride = std::int64_t{1} << std::min<int>({walk_.threads[one.table].trailing_zeros,
                                                                walk_.threads[other.table].trailing_zeros,
                                                                std::countr_zero<std::uint64_t>(kFarthest)});
  const std::int64_t gap = difference(other.offset, one.offset) & (stride - 1);
  if (gap >= first.bytes && gap + second.bytes <= stride) return std::nullopt;

  const auto [answer, is_new] = sharings_.try_emplace(key_of_pair(first, second));
  if (!is_new) return answer->second;
  // The bits in which the numbers of threads that meet differ.
  std::optional<unsigned> differing;
  for_each_overlap(first, second, [&](const Layout::Run& a, const Layout::Run& b, const Layout&) {
    differing = differing.value_or(0) | (a.lowest ^ b.highest) | (a.highest ^ b.lowest) | (a.lowest ^ b.lowest);
    return *differing < kWarpSize;
  });
  if (differing) answer->second = distance_between(0, *differing);
  return answer->second;
}

std::optional<ThreadPair> Overlaps::find(const MemoryAccess& first, const MemoryAccess& second, Distance least) {
  if (least == Distance::SameThread && first.address.variable == second.address.variable) {
    const ThreadSet& first_threads = walk_.threads_at(first.step);
    const ThreadSet& second_threads = walk_.threads_at(second.step);
    if (covers_variable(first) || covers_variable(second))
      return ThreadPair{first_threads.first(), second_threads.first()};
    // An unknown address is still the same for one thread.
    if (first.address.dependence != ThreadDependence::Tabulated && first.address == second.address) {
      const std::uint32_t both = (first_threads & second_threads).first();
      return both == kNone ? std::nullopt : std::optional(ThreadPair{both, both});
    }
  }
  if (farthest_sharing(first, second) < least) return std::nullopt;

  std::uint64_t key = mix(key_of_pair(first, second), static_cast<std::uint64_t>(least));
  for (const MemoryAccess* access : {&first, &second})
    key = mix(key + static_cast<std::uint64_t>(access->mode), first.mode == second.mode ? access->stored.hash() : 0);
  const auto [answer, is_new] = conflicts_.try_emplace(key);
  std::optional<ThreadPair>& found = answer->second;
  if (!is_new) return found;
  // The lowest thread of the second access makes the plainest example.
  for_each_overlap(first, second, [&](const Layout::Run& owners, const Layout::Run& run, const Layout& layout) {
    for (const std::uint32_t thread : slice(layout.threads, run.threads)) {
      if (found && found->second <= thread) break;
      budget_.spend(8);
      for (const std::uint32_t owner : {owners.highest, owners.lowest}) {
        if (is_conflict(first, second, {owner, thread}, least)) found = {owner, thread};
      }
    }
    return !found || found->second > 0;
  });
  return found;
}

}  // namespace ptxkit::lint
