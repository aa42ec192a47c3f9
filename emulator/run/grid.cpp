// A worker runs one block to its end, and then takes the next. Only when its blocks seem to wait for others does it
// keep several under way.
#include "run/grid.h"

#include <fmt/format.h>

#include <cfenv>
#include <list>
#include <thread>

#include "ptxkit/support/workers.h"
#include "run/scheduler.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

// What an H100 holds at once. A kernel that needs more would hang there.
constexpr u64 kResidentMultiprocessors = 132;
constexpr u64 kThreadsOfAMultiprocessor = 2048;
constexpr u64 kMaxResidentBytes = u64{1} << 30;
// For a loop that counts as it polls, and so never looks stuck.
constexpr unsigned kSweepsBeforeMoreBlocks = 32;
// Blocks that poll share the effort of so many, or an endless loop in all of them would take hours to stop.
constexpr u64 kEffortsOfAGrid = 4;

u64 volume(const isa::Extent& extent) { return u64{extent[0]} * extent[1] * extent[2]; }

u64 most_resident_blocks(const LaunchShape& shape) {
  return kResidentMultiprocessors * (kThreadsOfAMultiprocessor / round_up(volume(shape.block), kLanes));
}

// What the workers share. Each limit is the whole grid's, so that their number does not change the outcome.
struct GridState {
  Launch& launch;
  u64 blocks;
  std::atomic<u64> next_block = 0;

  std::mutex mutex{};  // For all that follows.
  u64 blocks_done = 0;
  unsigned workers = 0;
  u64 spare_places = 0;    // For resident blocks, beyond the one that each worker has.
  u64 resident_bytes = 0;  // Of the blocks that poll.
  unsigned stuck = 0;      // Workers that have seen no change in this epoch.
  u64 epoch = 0;
  bool is_stuck = false;
  u64 reported_block = UINT64_MAX;
  unsigned arrived = 0;  // Workers that have polled in this lap.
  u64 lap = 0;
  u64 polling_effort = 0;  // Since a block last finished.
  std::map<u64, std::string> outputs{};
  std::size_t output_bytes = 0;
  GridResult result{};

  void start_epoch() {
    ++epoch;
    stuck = 0;
  }
  void start_lap() {
    ++lap;
    arrived = 0;
  }
};

class Worker {
 public:
  explicit Worker(GridState& state) : grid_(state), launch_(state.launch) {}

  void run() {
    std::fenv_t callers;
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
    try {
      while (!running_.empty() || admit()) sweep();
    } catch (const Cancelled&) {
    } catch (...) {
      const std::scoped_lock lock(grid_.mutex);
      if (current_ < grid_.reported_block) {
        grid_.reported_block = current_;
        // When all are stuck, each worker goes on to report that, so that the report is the first block's.
        if (!grid_.is_stuck) launch_.first_faulty_block = current_;
        grid_.result.fault = std::current_exception();
      }
    }
    std::fesetenv(&callers);
    retire();
  }

 private:
  bool admit() {
    const u64 number = grid_.next_block++;
    if (number >= grid_.blocks || number > launch_.first_faulty_block) return false;
    current_ = number;
    if (idle_.empty()) idle_.emplace_back(launch_);
    running_.splice(running_.end(), idle_, idle_.begin());
    running_.back().reset(number);
    return true;
  }

  // Doubles its blocks, as far as there is room.
  bool admit_more() {
    const u64 bytes_each = bytes_ / running_.size();
    const u64 before = running_.size();
    while (running_.size() < 2 * before && grid_.spare_places > 0 &&
           grid_.resident_bytes + bytes_each <= kMaxResidentBytes && admit()) {
      --grid_.spare_places;
      set_bytes(bytes_ + bytes_each);
    }
    return running_.size() > before;
  }

  void set_bytes(u64 bytes) { grid_.resident_bytes += bytes - std::exchange(bytes_, bytes); }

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
      polling_sweeps_ = 0;
    } else {
      keep_polling();
    }
  }

  // Past the limit, the output of the first blocks is what stays.
  void keep_output(Block& block) {
    if (block.output.empty()) return;
    grid_.output_bytes += block.output.size();
    grid_.outputs[block.number] = std::exchange(block.output, {});
    while (grid_.output_bytes - grid_.outputs.rbegin()->second.size() >= Block::kMaxOutputBytes)
      grid_.output_bytes -= grid_.outputs.extract(grid_.outputs.rbegin()->first).mapped().size();
  }

  void report_done(Block& block) {
    const std::scoped_lock lock(grid_.mutex);
    if (running_.size() > 1) ++grid_.spare_places;
    set_bytes(bytes_ - bytes_ / running_.size());
    grid_.polling_effort = 0;
    grid_.start_epoch();
    keep_output(block);
    ++grid_.blocks_done;
    if (launch_.options.on_progress) launch_.options.on_progress(grid_.blocks_done, grid_.blocks);
  }

  // A lap ends when the slowest worker has swept once. Returns whether this is the worker's first sweep in it.
  bool join_lap() {
    const std::scoped_lock lock(grid_.mutex);
    if (std::exchange(lap_, grid_.lap) == grid_.lap) return false;
    if (++grid_.arrived >= grid_.workers) grid_.start_lap();
    return true;
  }

  // Counts what a block has done since it last gave way, or excuses it. Returns the effort that counts.
  static u64 settle(Block& block, bool counts) {
    u64 effort = 0;
    for (Warp& warp : block.warps) {
      if (!counts) {
        warp.steps_excused += warp.run.steps - warp.settled.steps;
        warp.run.effort = warp.settled.effort;
      }
      effort += warp.run.effort - std::exchange(warp.settled, warp.run).effort;
    }
    return effort;
  }

  // Blocks are stuck when a whole sweep leaves their registers as they were, and no other worker has moved meanwhile.
  // Such a sweep is free, and so is one that waits for a slower worker.
  void keep_polling() {
    const bool counts = join_lap();
    bool is_unchanged = true;
    bool has_polled_global = false;
    u64 effort = 0;
    u64 bytes = 0;
    for (Block& block : running_) {
      u64 hash = 0;
      for (const Warp& warp : block.warps) hash = hash * 31 + warp.hash_state();
      const bool has_changed = std::exchange(block.hash, hash) != hash;
      is_unchanged &= !has_changed;
      has_polled_global |= std::exchange(block.has_polled_global, false);
      effort += settle(block, counts && has_changed);
      bytes += block.host_bytes();
    }
    const bool wants_more = is_unchanged || (has_polled_global && ++polling_sweeps_ % kSweepsBeforeMoreBlocks == 0);

    std::unique_lock lock(grid_.mutex);
    current_ = running_.front().number;
    if (grid_.is_stuck) fail_stuck();
    if (launch_.first_faulty_block != UINT64_MAX) throw Cancelled{};
    grid_.polling_effort += effort;
    if (grid_.polling_effort / kEffortsOfAGrid > launch_.max_effort) {
      const Warp& warp = *std::ranges::find_if(running_.front().warps, [](const Warp& each) { return each.live != 0; });
      fail_effort_limit(warp, first_lane(warp.live), "blocks that wait for each other");
    }
    set_bytes(bytes);
    if ((wants_more && admit_more()) || !is_unchanged) {
      grid_.start_epoch();
    } else if (seen_epoch_ == grid_.epoch && std::exchange(stuck_epoch_, grid_.epoch) != grid_.epoch) {
      grid_.is_stuck = ++grid_.stuck == grid_.workers;
    }
    seen_epoch_ = grid_.epoch;
    lock.unlock();
    if (is_unchanged) std::this_thread::yield();
  }

  [[noreturn]] void fail_stuck() {
    if (grid_.next_block >= grid_.blocks) fail_deadlock(running_.front());
    const u64 most = most_resident_blocks(launch_.shape);
    const bool is_full = grid_.next_block - grid_.blocks_done >= most;
    fail_waiting(running_.front(),
                 {kLimitExceeded,
                  "all blocks that have started wait, and no more can start: " +
                      (is_full ? fmt::format("the emulator holds {} of this size at once, as an H100 does", most)
                               : fmt::format("they would need more than {} GiB together", kMaxResidentBytes >> 30)),
                  "blocks can wait for each other only if all are resident; launch fewer, or look for a deadlock"});
  }

  void retire() {
    const std::scoped_lock lock(grid_.mutex);
    --grid_.workers;
    ++grid_.spare_places;
    grid_.start_epoch();
    grid_.start_lap();
    for (Block& block : running_) keep_output(block);
    idle_.splice(idle_.end(), running_);
    for (const Block& block : idle_) {
      grid_.result.counts.resize(block.counts.size());
      for (std::size_t step = 0; step < block.counts.size(); ++step) grid_.result.counts[step] += block.counts[step];
      for (const auto& [address, counts] : block.buffer_counts) grid_.result.buffer_counts[address] += counts;
    }
  }

  GridState& grid_;
  Launch& launch_;
  std::list<Block> running_;
  std::list<Block> idle_;
  u64 current_ = 0;  // The block that a fault would belong to.
  u64 bytes_ = 0;    // Its part of the state's resident bytes.
  u64 polling_sweeps_ = 0;
  u64 lap_ = UINT64_MAX;
  u64 seen_epoch_ = UINT64_MAX;
  u64 stuck_epoch_ = UINT64_MAX;
};

}  // namespace

GridResult run_grid(Launch& launch) {
  GridState state{launch, volume(launch.shape.grid)};
  const unsigned cores = launch.options.threads != 0 ? launch.options.threads : core_count();
  const u64 places = most_resident_blocks(launch.shape);
  const auto workers = static_cast<unsigned>(std::clamp<u64>(cores, 1, std::min({state.blocks, places, u64{1024}})));
  state.workers = workers;
  state.spare_places = places - workers;
  run_workers(workers, [&] { Worker(state).run(); });
  for (const auto& [block, text] : state.outputs) {
    if (block <= launch.first_faulty_block) state.result.output += text;
  }
  if (state.result.output.size() >= Block::kMaxOutputBytes) {
    state.result.output.resize(Block::kMaxOutputBytes);
    state.result.output += "\n[the kernel printed more than is kept]\n";
  }
  return std::move(state.result);
}

}  // namespace ptxkit::emulator
