// Accesses that later ones are held to, grouped by footprint so that most are ruled out together.
#pragma once

#include "analysis/order/overlap.h"

namespace ptxkit::lint {

class AccessList {
 public:
  struct Entry {
    const MemoryAccess* access;
    ConditionId path;  ///< Narrowed to the paths that go round the barriers or fences so far.
  };
  struct Bucket {
    Footprint footprint;
    std::vector<Entry> entries;  ///< In the order of their steps.
  };

  AccessList(Overlaps& overlaps, WorkBudget& budget) : overlaps_(overlaps), budget_(budget) {}

  [[nodiscard]] bool empty() const { return unsorted_.empty() && buckets_.empty(); }
  void add(const MemoryAccess& access, ConditionId path) { unsorted_.push_back({&access, path}); }
  void clear() {
    unsorted_.clear();
    buckets_.clear();
    places_.clear();
  }

  /// The oldest first.
  std::span<const Bucket> buckets() {
    for (const Entry& entry : unsorted_) {
      const Footprint footprint = overlaps_.footprint_of(*entry.access);
      const auto [place, is_new] = places_.try_emplace(footprint.identity, buckets_.size());
      if (is_new) buckets_.push_back({footprint, {}});
      buckets_[place->second].entries.push_back(entry);
    }
    unsorted_.clear();
    budget_.spend(buckets_.size());
    return buckets_;
  }

  /// Gives each entry the path that `narrow` returns for it, and drops it if that is kNever.
  template <typename Narrow>
  void narrow_paths(const Narrow& narrow) {
    constexpr std::size_t kWorkPerEntry = 16;
    const auto narrow_all = [&](std::vector<Entry>& entries) {
      budget_.spend(kWorkPerEntry * entries.size());
      for (Entry& entry : entries) entry.path = narrow(entry);
      std::erase_if(entries, [](const Entry& entry) { return entry.path == kNever; });
    };
    narrow_all(unsorted_);
    for (Bucket& bucket : buckets_) narrow_all(bucket.entries);
    if (std::erase_if(buckets_, [](const Bucket& bucket) { return bucket.entries.empty(); }) == 0) return;
    places_.clear();
    for (std::size_t at = 0; at < buckets_.size(); ++at) places_[buckets_[at].footprint.identity] = at;
  }

 private:
  Overlaps& overlaps_;
  WorkBudget& budget_;
  std::vector<Entry> unsorted_;  // Most are dropped before anything is held to them.
  std::vector<Bucket> buckets_;
  std::unordered_map<std::uint64_t, std::size_t> places_;
};

}  // namespace ptxkit::lint
