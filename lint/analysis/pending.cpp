#include "analysis/pending.h"

#include <algorithm>

namespace ptxkit::lint {

template <typename Ends>
std::vector<Pending> PendingList::end_if(const Ends& ends) {
  constexpr std::size_t kWorkToVisit = 16;
  budget_.spend(kWorkToVisit * items_.size());
  std::vector<Pending> ended;
  auto kept = items_.begin();
  for (Pending& each : items_) {
    if (ends(each)) {
      ended.push_back(each);
    } else {
      *kept++ = each;
    }
  }
  items_.erase(kept, items_.end());
  return ended;
}

void PendingList::commit(StepId step) {
  budget_.spend(items_.size());
  for (Pending& each : items_) {
    ++each.commits;
    each.last_commit = step;
  }
}

std::vector<Pending> PendingList::wait(StepId step, std::int64_t left_pending) {
  return end_if([&](Pending& each) {
    if (each.commits <= left_pending) {
      each.last_wait = step;
      return false;
    }
    const ConditionId left = walk_.conditions.uniform_path_bypassing(each.condition, walk_.steps[step].condition);
    if (left == kNever) return true;
    each.condition = left;
    each.first_bypassed = std::min(each.first_bypassed, step);
    return false;
  });
}

std::vector<Pending> PendingList::drop_at_back_edge(const Step& step) {
  const StepId loop = step.loop_start();
  return end_if([&](const Pending& each) {
    const bool is_on_every_trip =
        each.step >= loop && walk_.conditions.relate(each.condition, step.condition).only_first == kNever;
    // A trip that may be the last has shown all the waits that could follow a wgmma.
    const bool may_be_of_last_trip =
        is_on_every_trip && each.first_bypassed == kNone && walk_.steps[each.step].kind != Step::Kind::Certain;
    if (may_be_of_last_trip && walk_.instruction_at(each.step).effect == isa::Effect::MatrixMultiply) return false;
    if (each.last_wait != kNone && each.last_wait >= loop) return true;
    return each.step < loop ? each.last_commit >= loop : !is_on_every_trip;
  });
}

}  // namespace ptxkit::lint
