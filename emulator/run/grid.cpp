// A worker runs one block to its end, and then takes the next. Only when its blocks seem to wait for others does it
// keep several under way.
#include "run/grid.h"

#include <fmt/format.h>

#include <cfenv>
#include <list>
#include <thread>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/support/workers.h"
#include "run/scheduler.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr u64 kMaxResidentThreads = 32768;
constexpr u64 kMaxResidentBytes = u64{1} << 30;
// For a loop that counts as it polls, and so never looks stuck.
constexpr unsigned kSweepsBeforeMoreBlocks = 8;

u64 volume(const isa::Extent& extent) { return u64{extent[0]} * extent[1] * extent[2]; }

// What the workers share.
struct Crew {
  Launch& launch;
  u64 blocks;
  std::atomic<u64> next_block = 0;

  std::mutex mutex{};  // For all that follows.
  u64 blocks_done = 0;
  unsigned workers = 0;
  unsigned polling = 0;  // Workers whose blocks all poll.
  unsigned stuck = 0;    // Those that have seen no change in this epoch.
  u64 epoch = 0;
  std::map<u64, std::string> outputs{};
  std::size_t output_bytes = 0;
  GridResult result{};

  void start_epoch() {
    ++epoch;
    stuck = 0;
  }
};

class Worker {
 public:
  explicit Worker(Crew& crew) : crew_(crew), launch_(crew.launch) {}

  void run() {
    std::fenv_t callers;
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
    try {
      while (!running_.empty() || admit(1)) sweep();
    } catch (const Cancelled&) {
    } catch (...) {
      const std::scoped_lock lock(crew_.mutex);
      if (current_ < launch_.first_faulty_block) {
        launch_.first_faulty_block = current_;
        crew_.result.fault = std::current_exception();
      }
    }
    std::fesetenv(&callers);
    retire();
  }

 private:
  bool admit(u64 count) {
    const u64 most = std::max<u64>(kMaxResidentThreads / round_up(volume(launch_.shape.block), kLanes), 1);
    u64 state_bytes = 0;
    for (const Block& block : running_) state_bytes += block.state_bytes;
    u64 admitted = 0;
    for (; admitted < count && running_.size() < most; ++admitted) {
      const u64 number = crew_.next_block++;
      if (number >= crew_.blocks || number > launch_.first_faulty_block) break;
      current_ = number;
      if (idle_.empty()) idle_.emplace_back(launch_);
      running_.splice(running_.end(), idle_, idle_.begin());
      running_.back().reset(number);
      state_bytes += running_.back().state_bytes;
      if (state_bytes > kMaxResidentBytes) {
        throw LimitExceeded(fmt::format("blocks wait for each other, and their threads need more than {} GiB together",
                                        kMaxResidentBytes >> 30));
      }
    }
    return admitted > 0;
  }

  void sweep() {
    bool has_finished_any = false;
    for (auto block = running_.begin(); block != running_.end();) {
      current_ = block->number;
      if (!run_block(*block)) {
        ++block;
        continue;
      }
      has_finished_any = true;
      report_done(*block);
      idle_.splice(idle_.end(), running_, block++);
    }
    if (has_finished_any) {
      polling_sweeps_ = polled_steps_ = 0;
    } else {
      keep_polling();
    }
  }

  void keep_output(Block& block) {
    if (block.output.empty() || crew_.output_bytes >= Block::kMaxOutputBytes) return;
    crew_.output_bytes += block.output.size();
    crew_.outputs[block.number] = std::exchange(block.output, {});
  }

  void set_polling(bool is_polling) {
    if (std::exchange(is_polling_, is_polling) != is_polling) is_polling ? ++crew_.polling : --crew_.polling;
  }

  void report_done(Block& block) {
    const std::scoped_lock lock(crew_.mutex);
    set_polling(false);
    crew_.start_epoch();
    keep_output(block);
    ++crew_.blocks_done;
    if (launch_.options.on_progress) launch_.options.on_progress(crew_.blocks_done, crew_.blocks);
  }

  // Blocks are stuck when a whole sweep leaves their registers as they were, and no other worker has moved meanwhile.
  void keep_polling() {
    if (launch_.first_faulty_block != UINT64_MAX) throw Cancelled{};
    u64 hash = 0;
    for (const Block& block : running_) {
      for (const Warp& warp : block.warps) hash = hash * 31 + warp.hash_state();
    }
    const bool is_unchanged = std::exchange(hash_, hash) == hash && polling_sweeps_ > 0;
    ++polling_sweeps_;
    const bool has_more = (is_unchanged || polling_sweeps_ % kSweepsBeforeMoreBlocks == 0) && admit(running_.size());

    std::unique_lock lock(crew_.mutex);
    set_polling(!has_more);
    if (!is_unchanged || has_more) {
      crew_.start_epoch();
    } else if (seen_epoch_ == crew_.epoch && std::exchange(stuck_epoch_, crew_.epoch) != crew_.epoch) {
      ++crew_.stuck;
    }
    seen_epoch_ = crew_.epoch;
    const bool is_deadlock = crew_.stuck == crew_.workers;
    const bool is_anyone_busy = crew_.polling < crew_.workers;
    lock.unlock();

    current_ = running_.front().number;
    if (is_deadlock) fail_deadlock(running_.front());
    charge_steps(is_anyone_busy);
    if (is_unchanged) std::this_thread::yield();
  }

  // Waiting for a busy worker is free. Otherwise the polling warps share one limit, or it would take hours to reach.
  void charge_steps(bool is_free) {
    for (Block& block : running_) {
      for (Warp& warp : block.warps) {
        const u64 steps = warp.steps_run - std::exchange(warp.steps_charged, warp.steps_run);
        (is_free ? warp.steps_excused : polled_steps_) += steps;
        if (polled_steps_ / kPollingWarps <= launch_.options.max_steps || warp.live == 0) continue;
        current_ = block.number;
        fail_step_limit(warp, first_lane(warp.live));
      }
    }
  }

  void retire() {
    const std::scoped_lock lock(crew_.mutex);
    set_polling(false);
    --crew_.workers;
    crew_.start_epoch();
    for (Block& block : running_) keep_output(block);
    idle_.splice(idle_.end(), running_);
    for (const Block& block : idle_) {
      crew_.result.counts.resize(block.counts.size());
      for (std::size_t step = 0; step < block.counts.size(); ++step) crew_.result.counts[step] += block.counts[step];
      for (const auto& [address, counts] : block.buffer_counts) crew_.result.buffer_counts[address] += counts;
    }
  }

  static constexpr u64 kPollingWarps = 4;

  Crew& crew_;
  Launch& launch_;
  std::list<Block> running_;
  std::list<Block> idle_;
  u64 current_ = 0;  // The block that a fault would belong to.
  bool is_polling_ = false;
  u64 polling_sweeps_ = 0;
  u64 polled_steps_ = 0;
  u64 hash_ = 0;
  u64 seen_epoch_ = UINT64_MAX;
  u64 stuck_epoch_ = UINT64_MAX;
};

}  // namespace

GridResult run_grid(Launch& launch) {
  Crew crew{launch, volume(launch.shape.grid)};
  const unsigned cores = launch.options.threads != 0 ? launch.options.threads : core_count();
  const auto workers = static_cast<unsigned>(std::clamp<u64>(cores, 1, std::min<u64>(crew.blocks, 1024)));
  crew.workers = workers;
  run_workers(workers, [&] { Worker(crew).run(); });
  for (const auto& [block, text] : crew.outputs) {
    if (block <= launch.first_faulty_block) crew.result.output += text;
  }
  if (crew.output_bytes >= Block::kMaxOutputBytes) crew.result.output += "\n[the kernel printed more than is kept]\n";
  return std::move(crew.result);
}

}  // namespace ptxkit::emulator
