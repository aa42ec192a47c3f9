// Holds each access to those before it in the walk that no barrier of the whole block has set apart from it.
#include "analysis/order/timing.h"

namespace ptxkit::lint {
namespace {

using isa::Completion;

constexpr std::size_t kWorkPerPair = 16;

class RaceFinder {
 public:
  explicit RaceFinder(Inquiry& inquiry) : inquiry_(inquiry), walk_(inquiry.walk), witness_(inquiry.witness) {
    ever_waits_for_copies_ =
        inquiry.is_directed ||
        std::ranges::any_of(inquiry.events.list,
                            [&](const Event& event) {
                              return (event.kind == Event::Kind::Wait || event.kind == Event::Kind::Unknown) &&
                                     ends_unseen(event, true);
                            }) ||
        !walk_.function.is_entry;
    find_contended_bases();
  }

  void run() {
    auto event = inquiry_.events.list.begin();
    for (const MemoryAccess& access : walk_.accesses) {
      const bool is_shared = inquiry_.is_in_shared(access);
      if (!is_shared && (contended_.empty() || !inquiry_.is_in_global(access) ||
                         !std::ranges::binary_search(contended_, base_of(access))))
        continue;
      for (; event != inquiry_.events.list.end() && event->step < access.step; ++event) pass(*event);
      if (inquiry_.is_directed && !timing_.find_common_knowledge(access)) continue;
      visit(access, is_shared ? shared_ : global_);
      if (inquiry_.budget.is_spent())
        return walk_.cutoffs.record(Cutoff::SharedAccesses, walk_.steps[access.step].instruction());
    }
  }

 private:
  struct Lists {
    AccessList reads, writes, asynchronous;
  };

  // ---- What is kept ----

  static std::uint64_t base_of(const MemoryAccess& access) { return access.address.symbol + access.address.variable; }

  // Most arrays in global memory are only read, or only written with values that are not followed.
  void find_contended_bases() {
    std::vector<std::uint64_t> written;
    for (const MemoryAccess& access : walk_.accesses) {
      if (writes(access.mode) && inquiry_.is_in_global(access)) written.push_back(base_of(access));
    }
    if (written.empty()) return;
    std::ranges::sort(written);
    for (const MemoryAccess& access : walk_.accesses) {
      if ((access.mode != isa::Access::Write || access.stored.dependence != ThreadDependence::Unknown) &&
          inquiry_.is_in_global(access) && std::ranges::binary_search(written, base_of(access)))
        contended_.push_back(base_of(access));
    }
    std::ranges::sort(contended_);
  }

  // Whether an event may end asynchronous operations in a way that the graph does not follow.
  [[nodiscard]] bool ends_unseen(const Event& event, bool of_copies) const {
    if (!walk_.steps[event.step].is_instruction() || walk_.steps[event.step].is_opaque) return true;
    const isa::Effects& effects = walk_.instruction_at(event.step).effects();
    return of_copies ? effects.completion == Completion::CopyGroup
                     : effects.kind == isa::Effect::MbarrierArrive && effects.is_asynchronous();
  }

  void pass(const Event& event) {
    timing_.pass(event);
    const bool is_unknown = event.kind == Event::Kind::Unknown && !inquiry_.is_directed;
    if (!is_unknown && (event.kind != Event::Kind::BlockMeeting || walk_.scenario.blocks > 1)) return;
    const ConditionId condition = walk_.steps[event.step].condition;
    const bool may_be_bypassed =
        !is_unknown && event.collective->barrier && walk_.conditions[condition].last_fact != kNever;
    for (Lists* lists : {&shared_, &global_}) {
      for (AccessList* list : {&lists->reads, &lists->writes}) {
        if (!may_be_bypassed) list->clear();
        if (!list->empty())
          list->narrow_paths([&](const AccessList::Entry& entry) {
            return walk_.conditions.uniform_path_bypassing(entry.path, condition);
          });
      }
      if (is_unknown && ends_unseen(event, false)) lists->asynchronous.clear();
      if (lists->asynchronous.empty()) continue;
      lists->asynchronous.narrow_paths([&](const AccessList::Entry& entry) {
        return timing_.has_ended_by(*entry.access, event.step) ? kNever : entry.path;
      });
    }
  }

  void visit(const MemoryAccess& access, Lists& lists) {
    const isa::Effects& effects = inquiry_.effects_of(access);
    const ConditionId condition = walk_.steps[access.step].condition;
    const bool lasts = timing_.is_asynchronous(access);
    const bool is_followed = lasts ? effects.completion != Completion::Never &&
                                         effects.completion != Completion::FabricGroup &&
                                         (inquiry_.is_directed || effects.completion != Completion::Mbarrier)
                                   : !is_read_only(walk_.instruction_at(access.step));
    if (!is_followed && effects.completion != Completion::Mbarrier) return;
    // Only where each thread's offset is known can two threads be shown to meet.
    const bool is_placed =
        access.address.dependence == ThreadDependence::Tabulated && witness_.has_all_threads(condition);
    const bool is_found =
        (!lists.asynchronous.empty() && search(lists.asynchronous, access)) ||
        (is_placed && (search(lists.writes, access) || (writes(access.mode) && search(lists.reads, access))));
    if (lasts && is_followed) return lists.asynchronous.add(access, condition);
    if (lasts || !is_placed) return;
    if (!is_found && writes(access.mode)) {
      const AccessList::Entry itself{&access, condition};
      compare({&itself, 1}, access);
    }
    (writes(access.mode) ? lists.writes : lists.reads).add(access, condition);
  }

  bool search(AccessList& list, const MemoryAccess& later) {
    if (list.empty() || inquiry_.has_reported(later.step)) return false;
    const Footprint footprint = inquiry_.overlaps.footprint_of(later);
    for (const AccessList::Bucket& bucket : list.buckets()) {
      if (bucket.footprint.intersects(footprint) && compare(bucket.entries, later)) return true;
    }
    return false;
  }

  // ---- Pairs ----

  // What holds for one access of a footprint here holds for all.
  bool may_conflict(const MemoryAccess& earlier, const MemoryAccess& later) {
    if (!writes(earlier.mode) && !writes(later.mode)) return false;
    const isa::Instruction& first = walk_.instruction_at(earlier.step);
    const isa::Instruction& second = walk_.instruction_at(later.step);
    if ((is_atomic(first) && is_atomic(second)) || !inquiry_.are_comparable(earlier, later)) return false;
    if (later.address.space == Space::Shared) return true;
    if (earlier.block != later.block) return true;
    if (witness_.may_be_for_one_thread(earlier) && witness_.may_be_for_one_thread(later)) return false;
    // A flag is often raised, or looked at, by an ordinary access.
    const auto is_flag = [](const isa::Instruction& each) {
      return is_atomic(each) && each.effect != isa::Effect::Atomic;
    };
    return !is_flag(first) && !is_flag(second) &&
           !(timing_.is_asynchronous(earlier) && later.mode != isa::Access::Read);
  }

  // `entries` have one footprint.
  bool compare(std::span<const AccessList::Entry> entries, const MemoryAccess& later) {
    const MemoryAccess& sample = *entries.front().access;
    inquiry_.budget.spend(kWorkPerPair);
    if (!may_conflict(sample, later)) return false;
    const bool lasts = timing_.is_asynchronous(sample);
    if (!lasts && (witness_.has_drifted(sample, later) ||
                   (inquiry_.is_directed && timing_.is_commonly_known(*entries.back().access))))
      return false;
    const Sharing* sharing = inquiry_.overlaps.sharing(sample, later);
    if (sharing == nullptr) return lasts && !inquiry_.is_directed && compare_unplaced(entries, later);
    if (!lasts && sample.block == later.block) {
      if (!sharing->crosses_lanes) return false;
      if (!sharing->crosses_warps && timing_.have_warps_met_since(entries.back().access->step)) return false;
    }
    if (inquiry_.is_directed) {
      return inquiry_.any_meeting(sample, later, *sharing, [&](AgentId first, AgentId second) {
        return compare_concurrent(entries, first, {later, second});
      });
    }
    return std::ranges::any_of(entries, [&](const AccessList::Entry& entry) {
      inquiry_.budget.spend(kWorkPerPair);
      return may_be_witnessed(entry, later) &&
             inquiry_.any_meeting(sample, later, *sharing, [&](AgentId first, AgentId second) {
               return judge({*entry.access, first}, entry.path, {later, second});
             });
    });
  }

  bool may_be_witnessed(const AccessList::Entry& entry, const MemoryAccess& later) {
    const MemoryAccess& earlier = *entry.access;
    const bool lasts = timing_.is_asynchronous(earlier) || timing_.is_asynchronous(later);
    if (!lasts && !witness_.may_change_bytes(earlier, later)) return false;
    if (later.address.space != Space::Shared && earlier.block != later.block)
      return timing_.is_handed_over(earlier, later) || timing_.is_handed_over(later, earlier);
    return witness_.can_both_hold(entry.path, walk_.steps[later.step].condition);
  }

  // An agent's accesses are first those that are over, then those that run alongside, then those that come after.
  bool compare_concurrent(std::span<const AccessList::Entry> entries, AgentId agent, const Side& later) {
    constexpr std::size_t kMostTried = 4;
    const Graph& graph = inquiry_.graph();
    if (!graph.reaches(later.start())) return false;
    auto entry = std::ranges::partition_point(entries, [&](const AccessList::Entry& each) {
      inquiry_.budget.spend(kWorkPerPair);
      return timing_.goes_on_under({*each.access, agent}, later.start(), false) == kNever;
    });
    for (std::size_t tried = 0; entry != entries.end() && tried < kMostTried; ++entry, ++tried) {
      const Side earlier{*entry->access, agent};
      if (!graph.reaches(earlier.start()) || timing_.goes_on_under(later, earlier.start(), false) == kNever)
        return false;
      if (timing_.sees_without_acquire(earlier, later) || timing_.sees_without_acquire(later, earlier)) continue;
      if (may_be_witnessed(*entry, later.access) && judge(earlier, entry->path, later)) return true;
    }
    return false;
  }

  bool compare_unplaced(std::span<const AccessList::Entry> entries, const MemoryAccess& later) {
    const MemoryAccess& sample = *entries.front().access;
    std::optional<ThreadPair> pair = inquiry_.overlaps.presumed_pair(sample, later);
    // With no wait anywhere, no read of the array can be meant for anything else.
    if (!pair && !ever_waits_for_copies_ && inquiry_.effects_of(sample).completion == Completion::CopyGroup &&
        later.mode == isa::Access::Read && sample.address.symbol != later.address.symbol)
      pair = {walk_.threads_at(sample.step).first(), walk_.threads_at(later.step).first()};
    return pair && std::ranges::any_of(entries, [&](const AccessList::Entry& entry) {
             const Agents& agents = inquiry_.agents();
             inquiry_.budget.spend(kWorkPerPair);
             return may_be_witnessed(entry, later) &&
                    judge({*entry.access, agents.of_thread(0, pair->first)}, entry.path,
                          {later, agents.of_thread(0, pair->second)}, pair);
           });
  }

  // Looks for two threads of these agents that race, unless they are given.
  bool judge(const Side& earlier, ConditionId path, const Side& later, std::optional<ThreadPair> given = {}) {
    const bool lasts = timing_.is_asynchronous(earlier.access);
    const ConditionId now = walk_.steps[later.access.step].condition;
    const auto open_path = [&](bool is_own) {
      const ConditionId open = timing_.goes_on_under(earlier, later.start(), is_own);
      return open == kNever ? kNever : !lasts ? path : witness_.can_both_hold(open, now) ? open : kNever;
    };
    const ConditionId between_threads = open_path(false);
    if (between_threads == kNever) return false;
    const ConditionId within_thread =
        earlier.agent == later.agent && &earlier.access != &later.access ? open_path(true) : kNever;
    const auto is_sure = [&](ConditionId condition, const MemoryAccess& access) {
      return witness_.has_all_threads(condition) || (lasts && access.address.is_uniform());
    };
    const bool are_there = is_sure(between_threads, earlier.access) && is_sure(now, later.access);
    const bool stores_asynchronously = timing_.is_asynchronous(later.access) && writes(later.access.mode);
    const auto is_witness = [&](ThreadPair pair) {
      if (earlier.agent == later.agent && pair.first == pair.second) return within_thread != kNever;
      // Once a copy has ended for its own thread, it is a store like any other.
      const bool is_plain = !stores_asynchronously && (!lasts || timing_.has_landed(earlier, later));
      if (!are_there || (is_plain && !witness_.changes_bytes(earlier.access, later.access, pair))) return false;
      if (witness_.admits(earlier.access, pair.first) && witness_.admits(later.access, pair.second)) return true;
      if (!lasts) doubt(later.access);
      return false;
    };
    if (!are_there && within_thread == kNever) return false;
    const Agents& agents = inquiry_.agents();
    const std::optional<ThreadPair> pair = given
                                               ? (is_witness(*given) ? given : std::nullopt)
                                               : inquiry_.overlaps.find(earlier.access, agents[earlier.agent],
                                                                        later.access, agents[later.agent], is_witness);
    if (pair) report(earlier, within_thread != kNever ? within_thread : between_threads, later, *pair);
    return pair.has_value();
  }

  // ---- Reports ----

  static Hazard::Kind race_at(const MemoryAccess& access) {
    return access.address.space == Space::Shared ? Hazard::Kind::SharedRace : Hazard::Kind::GlobalRace;
  }

  void doubt(const MemoryAccess& access) {
    if (doubted_.insert(access.operand).second)
      inquiry_.hazards.push_back({.kind = race_at(access),
                                  .site = inquiry_.site_of(access, 0),
                                  .other = inquiry_.site_of(access, 0),
                                  .is_doubtful = true});
  }

  void report(const Side& earlier, ConditionId path, const Side& later, ThreadPair pair) {
    const bool is_early =
        inquiry_.is_directed && timing_.lacks_wait(later, earlier) &&
        !(timing_.is_asynchronous(earlier.access) && inquiry_.graph().precedes(earlier.start(), later.start()));
    // Blocks come in no order, so it is the read that is reported.
    const bool is_reversed = is_early || (earlier.access.block != later.access.block &&
                                          !timing_.is_asynchronous(earlier.access) && !writes(earlier.access.mode));
    const auto& [other, site] = is_reversed ? std::tie(later, earlier) : std::tie(earlier, later);
    const isa::Instruction& first = walk_.instruction_at(other.access.step);
    const isa::Instruction& second = walk_.instruction_at(site.access.step);
    // The later trips of a loop show the same mistake in other ways.
    if (!reported_pairs_.insert(std::minmax({&first, &second})).second) return;
    const bool is_pending = is_early || timing_.lacks_wait(earlier, later);
    Hazard& hazard = inquiry_.report(is_pending ? Hazard::Kind::Pending : race_at(site.access), site.access,
                                     other.access, is_reversed ? ThreadPair{pair.second, pair.first} : pair);
    if (!is_reversed) hazard.branches = walk_.branches_to(path, walk_.steps[earlier.access.step].condition);
    hazard.is_within_warps = !hazard.is_across_blocks && pair.first / kWarpSize == pair.second / kWarpSize &&
                             walk_.threads.shape_source != Threads::ShapeSource::Sampled;
    hazard.is_from_earlier_trip =
        !inquiry_.is_directed && other.access.step != site.access.step &&
        !walk_.steps[site.access.step].is_in_callee() &&
        walk_.steps[other.access.step].instruction() >= walk_.steps[site.access.step].instruction();
    const StepId last_wait = is_pending ? inquiry_.graph().end_of(other.access, other.agent).last_wait : StepId();
    if (last_wait != kNone) hazard.last_wait = &walk_.instruction_at(last_wait);
  }

  [[nodiscard]] Lists make_lists() const {
    const AccessList list(inquiry_.overlaps, inquiry_.budget);
    return {list, list, list};
  }

  Inquiry& inquiry_;
  Walk& walk_;
  Witness& witness_;
  Lists shared_ = make_lists(), global_ = make_lists();
  std::vector<std::uint64_t> contended_;
  std::set<std::pair<const isa::Instruction*, const isa::Instruction*>> reported_pairs_;
  std::set<const isa::Operand*> doubted_;
  bool ever_waits_for_copies_ = false;
  Timing timing_{inquiry_};
};

}  // namespace

void find_races(Inquiry& inquiry) { RaceFinder(inquiry).run(); }

}  // namespace ptxkit::lint
