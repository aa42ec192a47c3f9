#include "analysis/pending.h"

#include <algorithm>

namespace ptxkit::lint {
namespace {

constexpr std::size_t kWorkToVisit = 16;

}  // namespace

template <typename IsRemoved>
void PendingList::remove_if(const IsRemoved& is_removed) {
  budget_.spend(kWorkToVisit * items_.size());
  auto kept = items_.begin();
  for (Pending& each : items_) {
    if (!is_removed(each)) *kept++ = each;
  }
  if (kept == items_.end()) return;
  items_.erase(kept, items_.end());
  buckets_.clear();
  next_in_bucket_.clear();
}

void PendingList::clear() {
  items_.clear();
  buckets_.clear();
  next_in_bucket_.clear();
}

// If not, it narrows the condition to the paths that are left.
bool PendingList::ends_on_all_paths(Pending& pending, ConditionId condition) {
  Conditions& conditions = walk_.conditions;
  if (last_ended_.pending != pending.condition || last_ended_.ending != condition)
    last_ended_ = {pending.condition, condition, conditions.path_bypassing(pending.condition, condition)};
  const ConditionId left = last_ended_.bypassing;
  // If only some threads go round it, they may be just those that have no need of it.
  if (left == kNever || conditions[left].varying_facts > conditions[pending.condition].varying_facts) return true;
  pending.condition = left;
  return false;
}

void PendingList::commit(StepId step) {
  budget_.spend(items_.size());
  for (Pending& each : items_) {
    ++each.commits;
    each.last_commit = step;
  }
}

std::vector<Pending> PendingList::wait(StepId step, std::int64_t left_pending) {
  std::vector<Pending> ended;
  remove_if([&](Pending& each) {
    if (each.commits <= left_pending) each.last_wait = step;
    const bool ends = each.commits > left_pending && ends_on_all_paths(each, walk_.steps[step].condition);
    if (ends) ended.push_back(each);
    return ends;
  });
  return ended;
}

void PendingList::end_all(ConditionId condition) {
  remove_if([&](Pending& each) { return ends_on_all_paths(each, condition); });
}

void PendingList::drop_at_back_edge(const Step& step) {
  const StepId loop = step.loop_start();
  remove_if([&](const Pending& each) {
    if (each.last_wait != kNone && each.last_wait >= loop) return true;
    return each.step < loop ? each.last_commit >= loop
                            : walk_.conditions.relate(each.condition, step.condition).only_first != kNever;
  });
}

void PendingList::order_in_warps() {
  for (auto each = items_.rbegin(); each != items_.rend() && !each->is_ordered_in_warp; ++each)
    each->is_ordered_in_warp = true;
}

std::span<PendingList::Bucket> PendingList::buckets(Overlaps& overlaps) {
  while (next_in_bucket_.size() < items_.size()) {
    const PendingId id = next_in_bucket_.add({});
    assert(items_[id].access != nullptr);
    const Footprint footprint = overlaps.footprint_of(*items_[id].access);
    if (footprint.id >= bucket_of_.size()) bucket_of_.resize(2 * footprint.id + 1);
    std::uint32_t& at = bucket_of_[footprint.id];
    if (at < buckets_.size() && buckets_[at].footprint.id == footprint.id) {
      next_in_bucket_[std::exchange(buckets_[at].last, id)] = id;
    } else {
      at = static_cast<std::uint32_t>(buckets_.size());
      buckets_.push_back({footprint, id, id, id});
    }
  }
  budget_.spend(buckets_.size());
  return buckets_;
}

PendingId PendingList::first_unordered(Bucket& bucket) const {
  while (items_[bucket.first_unordered].is_ordered_in_warp) {
    if (bucket.first_unordered == bucket.last) return {};
    bucket.first_unordered = next_in_bucket_[bucket.first_unordered];
  }
  return bucket.first_unordered;
}

}  // namespace ptxkit::lint
