// bar and barrier. As on a GPU they count warps, and threads that have exited are not waited for.
#include <fmt/format.h>

#include "instructions/families.h"
#include "ptxkit/isa/control_flow.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

// The instructions of a barrier's function that can run after it. Few kernels ever ask.
class CodeAfterBarrier {
 public:
  bool holds(const isa::Module& module, const Step& barrier, const Step& other) const {
    if (other.function != barrier.function) return false;
    const isa::Function& function = module.functions[barrier.function];
    std::call_once(state_->once, [&] { find(module, function, barrier.instruction - function.instructions.first); });
    return state_->follows[other.instruction - function.instructions.first];
  }

 private:
  struct State {
    std::once_flag once;
    std::vector<bool> follows;
  };

  void find(const isa::Module& module, const isa::Function& function, u32 barrier) const {
    const isa::ControlFlow flow(module, function);
    std::vector<bool> is_reached(flow.blocks.size());
    for (std::vector<u32> pending{flow.block_of[barrier]}; !pending.empty();) {
      const u32 block = pending.back();
      pending.pop_back();
      for (const u32 next : flow.successors[block]) {
        if (!is_reached[next]) pending.push_back(next);
        is_reached[next] = true;
      }
    }
    for (u32 at = 0; at < function.instructions.count; ++at) {
      state_->follows.push_back(is_reached[flow.block_of[at]] ||
                                (flow.block_of[at] == flow.block_of[barrier] && at > barrier));
    }
  }

  std::unique_ptr<State> state_ = std::make_unique<State>();
};

// Leaving before a barrier is common, and works. Going round it, on to the code that it guards, is the mistake.
void check_bypassers(Block& block, Warp& waiter, Mask only_arrived) {
  const Program& program = block.program;
  const Step& barrier = program.steps[waiter.wait_step];
  for (const Warp& warp : block.warps) {
    if (has_lane(only_arrived, warp.index)) continue;
    for (const unsigned lane : Each{warp.all & ~warp.live}) {
      const StepId store(warp.last_store[lane]);
      if (store <= waiter.wait_step ||
          !barrier.get<CodeAfterBarrier>().holds(*program.module, barrier, program.steps[store]))
        continue;
      const Mask others = warp.all & ~warp.live & lanes_equal(warp.last_store, store);
      waiter.step_index = waiter.wait_step;
      fail(waiter, first_lane(waiter.live),
           {kDivergentBarrier,
            fmt::format("waits at a barrier that {} went around", name_threads(warp, others)),
            "move the barrier to where all threads of the block pass",
            {note_at(program, store, "they ran this, which comes after the barrier, and then exited")}});
    }
  }
}

Meeting meeting_at(const Block& block, unsigned id) {
  return {Meeting::Kind::Barrier, address_in_cluster(block.rank, id)};
}

void open_if_complete(Block& block, unsigned id) {
  Barrier& barrier = block.barriers[id];
  const bool is_for_all = barrier.needed == block.warps.size();
  if (barrier.arrivals < barrier.needed && !(is_for_all && (block.live_warps & ~barrier.arrived) == 0)) return;

  Mask waiting = 0;
  for (const Warp& warp : block.warps) waiting |= Mask{warp.wait == Wait::Barrier && warp.barrier == id} << warp.index;
  if (is_for_all && waiting != 0 && block.launch.options.sanitize)
    check_bypassers(block, block.warps[first_lane(waiting)], barrier.arrived & ~waiting);
  if (block.cluster.observer) block.cluster.observer->complete(meeting_at(block, id));
  for (const unsigned index : Each{waiting}) {
    Warp& warp = block.warps[index];
    warp.wait = Wait::None;
    warp.votes_for = barrier.votes_for;
    warp.votes = barrier.votes;
    warp.last_store = {};
  }
  barrier = {};
}

u32 uniform_operand(const Warp& warp, const Slot& slot, Mask lanes, std::string_view what) {
  const u32 value = (*warp.rows(slot))[first_lane(lanes)];
  const Mask others = lanes & ~lanes_equal(*warp.rows(slot), value);
  if (others != 0)
    fail(warp, first_lane(others),
         {kDivergentBarrier, fmt::format("names another {} than the rest of its warp", what)});
  return value;
}

void arrive_at_barrier(Warp& warp, const Step& step, Mask lanes) {
  Block& block = warp.block;
  const auto refuse = [&](std::string message) {
    fail(warp, first_lane(lanes), {kDivergentBarrier, std::move(message)});
  };
  const u32 id = uniform_operand(warp, step.in(0), lanes, "barrier");
  const u32 threads = uniform_operand(warp, step.in(1), lanes, "thread count");
  if (id >= Block::kBarriers) refuse(fmt::format("names barrier {}, but the last is {}", id, Block::kBarriers - 1));
  if (threads % kLanes != 0) refuse(fmt::format("gives a barrier a count of {}, which is no multiple of 32", threads));

  Barrier& barrier = block.barriers[id];
  const u32 needed = threads == 0 ? block.warps.size() : threads / kLanes;
  if (barrier.arrivals > 0 && barrier.needed != needed) {
    refuse(fmt::format("expects {} threads at barrier {}, where others expect {}", needed * kLanes, id,
                       barrier.needed * kLanes));
  }
  barrier.needed = needed;
  barrier.arrived |= lane_bit(warp.index);
  ++barrier.arrivals;
  if (step.op() == Op::BarRed) {
    barrier.votes_for += std::popcount(lanes & lanes_with(*warp.rows(step.in(2))));
    barrier.votes += std::popcount(lanes);
  }
  warp.barrier = id;
  if (step.op() != Op::BarArrive) warp.start_waiting(Wait::Barrier);
  if (warp.observer != nullptr) warp.observer->arrive(warp, lanes, meeting_at(block, id));
  open_if_complete(block, id);
}

void read_votes(Warp& warp, const Step& step, Mask lanes) {
  const bool holds = step.has(Mod::And) ? warp.votes_for == warp.votes : warp.votes_for > 0;
  warp.put(*warp.target(step.out()), broadcast(step.has(Mod::Popc) ? warp.votes_for : u32{holds}), lanes);
}

}  // namespace

void open_barriers(Block& block) {
  for (unsigned id = 0; id < Block::kBarriers; ++id) {
    if (block.barriers[id].arrivals != 0) open_if_complete(block, id);
  }
}

void lower_barrier(Lowering& to) {
  const bool reduces = to.has(Role::Destination);
  Slots inputs{to.in(Role::Barrier), to.in_or(Role::ThreadCount, 0)};
  if (reduces) inputs.push_back(to.in(Role::A));
  Step& step = to.emit(arrive_at_barrier, {}, inputs);
  step.flow = to.has(Mod::Aligned) ? Flow::Aligned : Flow::Whole;
  step.required = low_bits(inputs.size());
  to.attach(CodeAfterBarrier{});
  if (reduces) to.emit(read_votes, to.outs(), {});
}

}  // namespace ptxkit::emulator
