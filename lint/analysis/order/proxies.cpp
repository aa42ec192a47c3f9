// Order alone does not make a store visible to a read that takes another way to memory.
#include "analysis/order/inquiry.h"

namespace ptxkit::lint {
namespace {

bool is_ordinary_store(const Inquiry& inquiry, const MemoryAccess& access) {
  const isa::Effects& effects = inquiry.effects_of(access);
  return writes(access.mode) && !effects.is_asynchronous() && effects.proxy == isa::Proxy::Generic &&
         effects.kind != isa::Effect::Allocate;
}

bool reads_asynchronously(const Inquiry& inquiry, const MemoryAccess& access) {
  return access.mode == isa::Access::Read && inquiry.is_in_shared(access) &&
         inquiry.effects_of(access).proxy == isa::Proxy::Async;
}

// Reports a read of what one of the stores wrote, on some path.
void search_stores(Inquiry& inquiry, AccessList& stores, const MemoryAccess& read, Hazard::Kind kind) {
  if (stores.empty() || inquiry.has_reported(read.step)) return;
  const Walk& walk = inquiry.walk;
  Witness& witness = inquiry.witness;
  const ConditionId now = walk.steps[read.step].condition;
  const Footprint footprint = inquiry.overlaps.footprint_of(read);
  for (const AccessList::Bucket& bucket : stores.buckets()) {
    const MemoryAccess& sample = *bucket.entries.front().access;
    if (!bucket.footprint.intersects(footprint) || !inquiry.are_comparable(sample, read)) continue;
    if (kind == Hazard::Kind::ReadOnlyWritten && witness.has_drifted(sample, read)) continue;
    const Sharing* sharing = inquiry.overlaps.sharing(sample, read);
    std::optional<ThreadPair> pair = sharing != nullptr ? std::nullopt : inquiry.overlaps.presumed_pair(sample, read);
    if (sharing == nullptr && !pair) continue;
    for (const AccessList::Entry& entry : bucket.entries) {
      const MemoryAccess* store = entry.access;
      const ConditionId path = entry.path;
      if (inquiry.budget.is_spent() || !witness.can_both_hold(path, now)) continue;
      const bool are_there = (witness.has_all_threads(path) || store->address.is_uniform()) &&
                             (witness.has_all_threads(now) || read.address.is_uniform());
      const auto is_witness = [&](ThreadPair threads) {
        return threads.first == threads.second ||
               (are_there && witness.admits(*store, threads.first) && witness.admits(read, threads.second));
      };
      const auto has_witness = [&](AgentId first, AgentId second) {
        return (pair =
                    inquiry.overlaps.find(*store, inquiry.agents()[first], read, inquiry.agents()[second], is_witness))
            .has_value();
      };
      if (sharing != nullptr ? !inquiry.any_meeting(*store, read, *sharing, has_witness) : !is_witness(*pair)) continue;
      inquiry.report(kind, read, *store, *pair).branches = walk.branches_to(path, walk.steps[store->step].condition);
      return;
    }
  }
}

// Any fence between the two in the walk will do.
void find_unfenced_paths(Inquiry& inquiry) {
  Walk& walk = inquiry.walk;
  AccessList stores(inquiry.overlaps, inquiry.budget);
  auto event = inquiry.events.list.begin();
  for (const MemoryAccess& access : walk.accesses) {
    for (; event != inquiry.events.list.end() && event->step < access.step; ++event) {
      if (walk.steps[event->step].is_opaque) stores.clear();
      if (event->kind != Event::Kind::ProxyFence) continue;
      stores.narrow_paths([&](const AccessList::Entry& entry) {
        return walk.conditions.uniform_path_bypassing(entry.path, walk.steps[event->step].condition);
      });
    }
    if (reads_asynchronously(inquiry, access)) search_stores(inquiry, stores, access, Hazard::Kind::UnfencedMemory);
    if (inquiry.is_in_shared(access) && is_ordinary_store(inquiry, access))
      stores.add(access, walk.steps[access.step].condition);
    if (inquiry.budget.is_spent()) return;
  }
}

// A fence by any thread will do, if it comes after the store and before the read.
class FenceChains {
 public:
  explicit FenceChains(Inquiry& inquiry) : inquiry_(inquiry), graph_(inquiry.graph()), fences_(graph_.agents.size()) {
    for (const Event& event : inquiry.events.list) {
      if (event.kind != Event::Kind::ProxyFence) continue;
      for (const AgentId agent : graph_.agents.of_blocks(graph_.walk.block_at(event.step))) {
        if (graph_.agents[agent].is_among(graph_.walk.threads_at(event.step))) fences_[agent].push_back(event.step);
      }
    }
  }

  void run() {
    const Walk& walk = graph_.walk;
    AccessList stores(inquiry_.overlaps, inquiry_.budget);
    for (const MemoryAccess& access : walk.accesses) {
      if (inquiry_.is_in_shared(access) && is_ordinary_store(inquiry_, access) &&
          inquiry_.witness.has_all_threads(walk.steps[access.step].condition))
        stores.add(access, walk.steps[access.step].condition);
    }
    for (const MemoryAccess& read : walk.accesses) {
      if (inquiry_.budget.is_spent()) return;
      if (!reads_asynchronously(inquiry_, read) || inquiry_.has_reported(read.step)) continue;
      const Footprint footprint = inquiry_.overlaps.footprint_of(read);
      for (const AccessList::Bucket& bucket : stores.buckets()) {
        if (bucket.footprint.intersects(footprint) && search(bucket.entries, read)) break;
      }
    }
  }

 private:
  [[nodiscard]] std::uint32_t time_of(AgentId agent, Moment moment) const {
    return agent == moment.agent ? std::uint32_t{moment.step} : graph_.known_at(moment)[agent].known;
  }

  [[nodiscard]] bool is_fenced(Moment store, Moment read) const {
    const auto has_fence = [&](AgentId agent) {
      const auto later = std::ranges::lower_bound(fences_[agent], time_of(agent, read), {},
                                                  [](StepId step) { return std::uint32_t{step}; });
      return later != fences_[agent].begin() && graph_.precedes(store, {agent, *(later - 1)});
    };
    return has_fence(store.agent) || std::ranges::any_of(graph_.agents.all(), has_fence);
  }

  bool search(std::span<const AccessList::Entry> stores, const MemoryAccess& read) {
    const Sharing* sharing = inquiry_.overlaps.sharing(*stores.front().access, read);
    return sharing != nullptr &&
           inquiry_.any_meeting(*stores.front().access, read, *sharing, [&](AgentId writer, AgentId reader) {
             const Moment now{reader, read.step};
             const auto later = std::ranges::lower_bound(
                 stores, time_of(writer, now), {},
                 [](const AccessList::Entry& entry) { return std::uint32_t{entry.access->step}; });
             if (later == stores.begin() || !graph_.reaches(now)) return false;
             const MemoryAccess* store = (later - 1)->access;
             const ConditionId path = (later - 1)->path;
             if (is_fenced({writer, store->step}, now) ||
                 !inquiry_.witness.can_both_hold(path, graph_.walk.steps[read.step].condition))
               return false;
             const auto pair = inquiry_.overlaps.find(
                 *store, graph_.agents[writer], read, graph_.agents[reader],
                 [&](ThreadPair threads) { return inquiry_.witness.admits(*store, threads.first); });
             if (pair) inquiry_.report(Hazard::Kind::UnfencedMemory, read, *store, *pair);
             return pair.has_value();
           });
  }

  Inquiry& inquiry_;
  const Graph& graph_;
  IdVector<AgentId, std::vector<StepId>> fences_;
};

// The copy engine keeps tensor maps in a cache of its own, which an acquire of that map clears.
void find_unfenced_maps(Inquiry& inquiry) {
  const Walk& walk = inquiry.walk;
  std::unordered_map<std::uint64_t, StepId> written;
  for (const auto& [step, address] : walk.map_uses) {
    const isa::Instruction& instruction = walk.instruction_at(step);
    const auto write = written.find(address.hash());
    if (instruction.effect == isa::Effect::Fence) {
      // An address that is not followed may be that of any.
      write != written.end() ? void(written.erase(write)) : written.clear();
    } else if (!instruction.signature->has(isa::Role::TensorMap)) {
      if (address.space != Space::Shared) written[address.hash()] = step;
    } else if (write != written.end() && instruction.effect == isa::Effect::Copy &&
               !(walk.threads_at(write->second) & walk.threads_at(step)).none() &&
               !walk.conditions.relate(walk.steps[write->second].condition, walk.steps[step].condition).contradict) {
      inquiry.hazards.push_back({Hazard::Kind::UnfencedMap, Site::of(walk, step), Site::of(walk, write->second)});
      written.erase(write);
    }
  }
}

}  // namespace

void find_unfenced_reads(Inquiry& inquiry) {
  if (!inquiry.is_directed) find_unfenced_maps(inquiry);
  if (inquiry.events.list.empty() || std::ranges::none_of(inquiry.walk.accesses, [&](const MemoryAccess& each) {
        return reads_asynchronously(inquiry, each);
      }))
    return;
  inquiry.is_directed ? FenceChains(inquiry).run() : find_unfenced_paths(inquiry);
}

// A load before the store is left alone: it is how data is changed in place, and gets what it is meant to.
void find_stale_reads(Inquiry& inquiry) {
  const auto is_cached = [&](const MemoryAccess& access) {
    return access.space == Space::Global && is_read_only(inquiry.walk.instruction_at(access.step));
  };
  if (inquiry.is_directed || std::ranges::none_of(inquiry.walk.accesses, is_cached)) return;
  AccessList stores(inquiry.overlaps, inquiry.budget);
  for (const MemoryAccess& access : inquiry.walk.accesses) {
    if (!inquiry.is_in_global(access) || inquiry.budget.is_spent()) continue;
    if (writes(access.mode)) {
      stores.add(access, inquiry.walk.steps[access.step].condition);
    } else if (!stores.empty() && is_read_only(inquiry.walk.instruction_at(access.step))) {
      search_stores(inquiry, stores, access, Hazard::Kind::ReadOnlyWritten);
    }
  }
}

}  // namespace ptxkit::lint
