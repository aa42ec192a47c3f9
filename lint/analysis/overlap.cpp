#include "analysis/overlap.h"

#include <algorithm>
#include <bit>

namespace ptxkit::lint {
namespace {

// No shared memory is larger, so an offset past this is garbage.
constexpr std::int64_t kFarthest = 1 << 20;
constexpr std::int64_t kWorkPerStep = 8;
constexpr std::int64_t kSearchesPerPhase = 8;
constexpr std::int64_t kFreeWork = 40'000;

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
  const auto difference =
      static_cast<std::uint64_t>(walk.offset_for(one, pair.first)) - walk.offset_for(other, pair.second);
  if (one.dependence == ThreadDependence::Derived) return one == other && difference != 0;
  return one.dependence == ThreadDependence::Tabulated &&
         std::countr_zero(difference) < std::min<int>(8 * first.bytes, 32);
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

Overlaps::Overlaps(const isa::Module& module, const Walk& walk)
    : module_(module), walk_(walk), threads_(kNone), work_left_(kFreeWork + kWorkPerStep * std::ssize(walk.steps)) {}

void Overlaps::refresh() { work_left_ = std::max<std::int64_t>(work_left_, kSearchesPerPhase * walk_.threads.count); }

bool Overlaps::covers_variable(const MemoryAccess& access) const {
  const Value& address = access.address;
  const std::uint64_t size = module_.variables[address.variable].size;
  return address.symbol == 0 && address.table == 0 && address.offset == 0 && size > 0 && access.bytes >= size;
}

bool Overlaps::is_conflict(const MemoryAccess& first, const MemoryAccess& second, ThreadPair pair,
                           ThreadPairing pairs) const {
  if (pairs == ThreadPairing::Any) return true;
  const std::uint32_t group = pairs == ThreadPairing::OfTwoWarps ? kWarpSize : 1;
  if (pair.first / group == pair.second / group) return false;
  if (first.mode == isa::Access::Write && second.mode == isa::Access::Write)
    return store_different_values(walk_, first, second, pair);
  const bool second_wrote_it_too =
      first.mode == isa::Access::Write && walk_.threads_at(first.step)[pair.second] &&
      walk_.offset_for(first.address, pair.first) == walk_.offset_for(first.address, pair.second);
  return !second_wrote_it_too;
}

// Marks each cell in [begin, end) with the lowest and the highest thread of the first access, and looks up the second.
std::optional<ThreadPair> Overlaps::search(const MemoryAccess& first, const MemoryAccess& second, ThreadPairing pairs,
                                           std::int64_t begin, std::int64_t end) {
  const auto trailing_zeros = [&](const MemoryAccess& access) {
    return std::min<int>(std::countr_zero<std::uint64_t>(access.address.offset | access.bytes),
                         walk_.threads[access.address.table].trailing_zeros);
  };
  const int shift = std::min(trailing_zeros(first), trailing_zeros(second));
  owners_.assign((end - begin) >> shift, {kNone, kNone});
  work_left_ -= std::ssize(owners_) / 4;
  std::optional<ThreadPair> found;
  const auto for_each_cell = [&](const MemoryAccess& access, const auto& visit) {
    const ThreadSet& active = walk_.threads_at(access.step);
    const std::int64_t* entries = walk_.threads.entries(access.address.table);
    const std::int64_t start = access.address.offset - begin;
    const std::int64_t cells = std::ssize(owners_);
    const std::int64_t width = access.bytes >> shift;
    work_left_ -= threads_ * std::min(width, cells);
    if (work_left_ > 0)
      active.for_each_below(threads_, [&](std::uint32_t thread) {
        const std::int64_t cell = (start + entries[thread]) >> shift;
        for (std::int64_t at = std::max<std::int64_t>(cell, 0); at < std::min(cell + width, cells); ++at)
          visit(owners_[at], thread);
      });
  };
  for_each_cell(first, [](ThreadPair& owners, std::uint32_t thread) {
    owners = {std::min(owners.first, thread), thread};
  });
  for_each_cell(second, [&](const ThreadPair& owners, std::uint32_t thread) {
    for (const std::uint32_t owner : {owners.first, owners.second}) {
      if (!found && owner != kNone && is_conflict(first, second, {owner, thread}, pairs)) found = {owner, thread};
    }
  });
  return found;
}

std::optional<ThreadPair> Overlaps::find(const MemoryAccess& first, const MemoryAccess& second, ThreadPairing pairs) {
  const Value& one = first.address;
  const Value& other = second.address;
  if (one.variable != other.variable || one.variable == kNone) return std::nullopt;
  if (pairs == ThreadPairing::Any && (covers_variable(first) || covers_variable(second)))
    return ThreadPair{walk_.threads_at(first.step).first(), walk_.threads_at(second.step).first()};
  if (one.symbol != other.symbol || work_left_ <= 0) return std::nullopt;
  if (one.dependence != ThreadDependence::Tabulated || other.dependence != ThreadDependence::Tabulated) {
    // An unknown address is still the same for one thread.
    const std::uint32_t both = pairs == ThreadPairing::Any && one == other
                                   ? (walk_.threads_at(first.step) & walk_.threads_at(second.step)).first()
                                   : kNone;
    return both == kNone ? std::nullopt : std::optional(ThreadPair{both, both});
  }

  const Threads::Table& one_table = walk_.threads[one.table];
  const Threads::Table& other_table = walk_.threads[other.table];
  for (const std::int64_t number :
       {one.offset, other.offset, one_table.least, one_table.most, other_table.least, other_table.most}) {
    if (number < -kFarthest || number > kFarthest) return std::nullopt;
  }
  const std::int64_t begin = std::max(one.offset + one_table.least, other.offset + other_table.least);
  const std::int64_t end =
      std::min(one.offset + one_table.most + first.bytes, other.offset + other_table.most + second.bytes);
  if (begin >= end || end - begin > kFarthest) return std::nullopt;

  // Interleaved accesses differ within the stride that both have.
  const std::int64_t stride = std::int64_t{1} << std::min<int>({one_table.trailing_zeros, other_table.trailing_zeros,
                                                                std::countr_zero<std::uint64_t>(kFarthest)});
  const std::int64_t distance = (other.offset - one.offset) & (stride - 1);
  if (distance >= first.bytes && distance + second.bytes <= stride) return std::nullopt;

  // Unrolled code asks the same again and again, at other offsets.
  std::uint64_t key = mix(static_cast<std::uint64_t>(pairs), one.offset - other.offset);
  for (const MemoryAccess* access : {&first, &second}) {
    key = mix(key + access->address.table, walk_.conditions[walk_.steps[access->step].condition].threads);
    key = mix(key + access->bytes, static_cast<std::uint64_t>(access->mode));
    if (first.mode == second.mode) key = mix(key, access->stored.hash());
  }
  if (threads_ == kNone) threads_ = likely_threads(module_, walk_);
  const auto [answer, is_new] = answers_.try_emplace(key);
  if (is_new) answer->second = search(first, second, pairs, begin, end);
  return answer->second;
}

}  // namespace ptxkit::lint
