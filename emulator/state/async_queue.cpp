#include "state/async_queue.h"

#include "state/observer.h"

namespace ptxkit::emulator {

// Dropping old commits loses nothing, as a later one covers all before it.
void AsyncQueue::push(Entry entry) {
  if (entries_.size() % kMaxEntries == kMaxEntries - 1) {
    for (Entry& each : std::span(entries_).first(entries_.size() / 2)) {
      const auto is_successor = [&](const Entry& other) {
        return other.kind == Kind::Commit && other.warp == each.warp && other.completion == each.completion &&
               (each.lanes & ~other.lanes) == 0;
      };
      const bool is_needed = each.kind == Kind::Commit && each.warp->observer != nullptr &&
                             std::none_of(&each + 1, entries_.data() + entries_.size(), is_successor);
      if (!is_needed) each.due = each.lanes;
    }
    land_due();
  }
  entries_.push_back(std::move(entry));
}

void AsyncQueue::land_due() {
  for (Entry& entry : entries_) {
    if (entry.due != 0 && entry.landing) entry.landing(entry.due);
    entry.lanes &= ~std::exchange(entry.due, 0);
  }
  std::erase_if(entries_, [](const Entry& entry) { return entry.lanes == 0; });
}

void AsyncQueue::add(Warp& warp, Mask lanes, Landing landing) {
  if (warp.observer != nullptr) return landing(lanes);
  push({Kind::Operation, warp.step().effects().completion, &warp, lanes, 0, 0, std::move(landing)});
}

void AsyncQueue::send(Warp& warp, u32 mbarrier, Landing landing) {
  if (warp.observer != nullptr) return landing(kAllLanes);
  push({Kind::Operation, isa::Completion::Mbarrier, &warp, kAllLanes, mbarrier, 0, std::move(landing)});
}

void AsyncQueue::commit(Warp& warp, Mask lanes) {
  push({Kind::Commit, warp.step().effects().completion, &warp, lanes, 0,
        warp.observer != nullptr ? warp.observer->now() : 0});
}

void AsyncQueue::attach_copies(Warp& warp, Mask lanes, u32 mbarrier) {
  if (warp.observer == nullptr) push({Kind::Attachment, isa::Completion::CopyGroup, &warp, lanes, mbarrier});
}

void AsyncQueue::wait(Warp& warp, Mask lanes, u32 newest) {
  const isa::Completion completion = warp.step().effects().completion;
  // A group whose sources have been read may still have to be waited for in full.
  const bool keeps_groups = warp.step().has(isa::Mod::Read);
  Row commits{};
  Mask done = 0;
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->warp != &warp || entry->completion != completion || entry->kind == Kind::Attachment) continue;
    if (entry->kind == Kind::Commit) {
      Mask reached = 0;
      for (const unsigned lane : Each{entry->lanes & lanes & ~done}) reached |= Mask{commits[lane]++ == newest} << lane;
      if (reached != 0 && warp.observer != nullptr) warp.observer->complete(warp, reached, entry->stamp);
      done |= reached;
    }
    if (entry->kind == Kind::Operation || !keeps_groups) entry->due = entry->lanes & done;
  }
  if (done != 0) land_due();
}

void AsyncQueue::complete(u32 mbarrier) {
  bool is_any_due = false;
  for (Entry& entry : entries_) {
    if (entry.mbarrier != mbarrier) continue;
    is_any_due = true;
    entry.due = entry.lanes;
    for (Entry* copy = entries_.data(); entry.kind == Kind::Attachment && copy != &entry; ++copy) {
      if (copy->kind == Kind::Operation && copy->warp == entry.warp && copy->completion == entry.completion)
        copy->due |= copy->lanes & entry.lanes;
    }
  }
  if (is_any_due) land_due();
}

void AsyncQueue::complete_all() {
  for (Entry& entry : entries_) entry.due = entry.lanes;
  land_due();
}

}  // namespace ptxkit::emulator
