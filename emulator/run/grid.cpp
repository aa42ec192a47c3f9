// A worker runs one cluster to its end, and then takes the next. Only when its clusters seem to wait for others does it
// keep several under way.
#include "run/grid.h"

#include <fmt/format.h>

#include <cfenv>
#include <list>
#include <thread>

#include "ptxkit/support/workers.h"
#include "run/deadlock.h"
#include "run/scheduler.h"
#include "sanitizer/sanitizer.h"

namespace ptxkit::emulator {
namespace {

constexpr u64 kMaxResidentBytes = u64{1} << 30;
// For a loop that counts as it polls, and so never looks stuck.
constexpr unsigned kSweepsBeforeMoreClusters = 32;
// Clusters that poll share the effort of so many, or an endless loop in all of them would take hours to stop.
constexpr u64 kEffortsOfAGrid = 4;

// What the GPU holds at once, by threads alone. A kernel that needs more would hang there.
u64 most_resident_clusters(const Launch& launch) {
  const GpuLimits& gpu = GpuLimits::of(launch.options.gpu);
  return gpu.multiprocessors * (gpu.threads_of_a_multiprocessor / kLanes / launch.warps_of_a_block) /
         volume(launch.cluster);
}

void add_counts(std::vector<Counts>& sums, const Block& block) {
  sums.resize(block.counts.size());
  for (std::size_t step = 0; step < sums.size(); ++step) sums[step] += block.counts[step];
}

// What the workers share. Each limit is the whole grid's, so that their number does not change the outcome.
struct GridState {
  Launch& launch;
  u64 clusters;
  SanitizerFactory sanitizers;
  std::atomic<u64> next_cluster = 0;

  std::mutex mutex{};  // For all that follows.
  u64 clusters_done = 0;
  unsigned workers = 0;
  u64 spare_places = 0;    // For resident clusters, beyond the one that each worker has.
  u64 resident_bytes = 0;  // Of the clusters that poll.
  unsigned stuck = 0;      // Workers that have seen no change in this epoch.
  u64 epoch = 0;
  bool is_stuck = false;
  u64 reported_cluster = UINT64_MAX;
  unsigned arrived = 0;  // Workers that have polled in this lap.
  u64 lap = 0;
  u64 polling_effort = 0;                               // Since a cluster last finished.
  std::chrono::steady_clock::time_point last_change{};  // In a cluster that polls.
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
      if (current_ < grid_.reported_cluster) {
        grid_.reported_cluster = current_;
        // When all are stuck, each worker goes on to report that, so that the report is the first cluster's.
        if (!grid_.is_stuck) launch_.first_faulty_cluster = current_;
        grid_.result.fault = std::current_exception();
      }
    }
    std::fesetenv(&callers);
    retire();
  }

 private:
  bool admit() {
    const u64 number = grid_.next_cluster.fetch_add(launch_.stride);
    if (number >= grid_.clusters || number > launch_.first_faulty_cluster) return false;
    current_ = number;
    if (idle_.empty()) idle_.emplace_back(launch_, grid_.sanitizers.make());
    running_.splice(running_.end(), idle_, idle_.begin());
    running_.back().reset(number);
    return true;
  }

  // Doubles its clusters, as far as there is room.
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
    launch_.check_stop();
    bool has_finished_any = false;
    for (auto cluster = running_.begin(); cluster != running_.end();) {
      current_ = cluster->number;
      if (!run_cluster(*cluster)) {
        ++cluster;
        continue;
      }
      has_finished_any = true;
      report_done(*cluster);
      idle_.splice(idle_.end(), running_, cluster++);
    }
    if (has_finished_any) {
      polling_sweeps_ = 0;
    } else {
      keep_polling();
    }
  }

  // Past the limit, the output of the first blocks is what stays.
  void keep_output(Cluster& cluster) {
    for (Block& block : cluster.blocks) {
      grid_.output_bytes += block.output.size();
      if (!block.output.empty()) grid_.outputs[cluster.number] += std::exchange(block.output, {});
    }
    while (!grid_.outputs.empty() &&
           grid_.output_bytes - grid_.outputs.rbegin()->second.size() >= Block::kMaxOutputBytes)
      grid_.output_bytes -= grid_.outputs.extract(grid_.outputs.rbegin()->first).mapped().size();
  }

  void report_done(Cluster& cluster) {
    const std::scoped_lock lock(grid_.mutex);
    if (running_.size() > 1) ++grid_.spare_places;
    set_bytes(bytes_ - bytes_ / running_.size());
    grid_.polling_effort = 0;
    grid_.start_epoch();
    keep_output(cluster);
    ++grid_.clusters_done;
    const u64 size = cluster.blocks.size();
    if (launch_.options.on_progress) launch_.options.on_progress(grid_.clusters_done * size, grid_.clusters * size);
  }

  // A lap ends when the slowest worker has swept once. Returns whether this is the worker's first sweep in it.
  bool join_lap() {
    const std::scoped_lock lock(grid_.mutex);
    if (std::exchange(lap_, grid_.lap) == grid_.lap) return false;
    if (++grid_.arrived >= grid_.workers) grid_.start_lap();
    return true;
  }

  // Counts what a cluster has done since it last gave way, or excuses it. Returns the effort that counts.
  static u64 settle(Cluster& cluster, bool counts) {
    u64 effort = 0;
    for (Warp* warp : cluster.warps) {
      if (!counts) {
        warp->steps_excused += warp->run.steps - warp->settled.steps;
        warp->run.effort = warp->settled.effort;
      }
      effort += warp->run.effort - std::exchange(warp->settled, warp->run).effort;
    }
    return effort;
  }

  // Clusters are stuck when a whole sweep leaves their registers as they were, and no other worker has moved meanwhile.
  // Such a sweep is free, and so is one that waits for a slower worker.
  void keep_polling() {
    const bool counts = join_lap();
    bool is_unchanged = true;
    bool has_polled_global = false;
    u64 effort = 0;
    u64 bytes = 0;
    for (Cluster& cluster : running_) {
      u64 hash = 0;
      for (const Warp* warp : cluster.warps) hash = hash * 31 + warp->hash_state();
      const bool has_changed = std::exchange(cluster.hash, hash) != hash;
      is_unchanged &= !has_changed;
      has_polled_global |= std::exchange(cluster.has_polled_global, false);
      effort += settle(cluster, counts && has_changed);
      bytes += cluster.host_bytes();
    }
    // Nothing that another cluster does can end an mbarrier's phase.
    if (is_unchanged && !has_polled_global && waits_for_mbarrier(running_.front())) {
      current_ = running_.front().number;
      fail_deadlock(running_.front());
    }
    const bool wants_more = is_unchanged || (has_polled_global && ++polling_sweeps_ % kSweepsBeforeMoreClusters == 0);

    std::unique_lock lock(grid_.mutex);
    current_ = running_.front().number;
    if (grid_.is_stuck) fail_stuck();
    if (launch_.first_faulty_cluster != UINT64_MAX) throw Cancelled{};
    grid_.polling_effort += effort;
    if (grid_.polling_effort / kEffortsOfAGrid > launch_.max_effort) {
      const Warp& warp = running_.front().first_live_warp();
      fail_effort_limit(warp, first_lane(warp.live), "blocks that wait for each other");
    }
    set_bytes(bytes);
    if (!is_unchanged) grid_.last_change = std::chrono::steady_clock::now();
    const bool awaits_host = is_unchanged && has_polled_global && !launch_.global.host.empty() &&
                             std::chrono::steady_clock::now() - grid_.last_change < launch_.settings.patience;
    if ((wants_more && admit_more()) || !is_unchanged || awaits_host) {
      grid_.start_epoch();
    } else if (seen_epoch_ == grid_.epoch && std::exchange(stuck_epoch_, grid_.epoch) != grid_.epoch) {
      grid_.is_stuck = ++grid_.stuck == grid_.workers;
    }
    seen_epoch_ = grid_.epoch;
    lock.unlock();
    if (is_unchanged) std::this_thread::yield();
  }

  [[noreturn]] void fail_stuck() {
    if (grid_.next_cluster >= grid_.clusters) fail_deadlock(running_.front());
    const u64 most = most_resident_clusters(launch_);
    const bool is_full = grid_.next_cluster - grid_.clusters_done >= most;
    fail_waiting(running_.front(),
                 {kLimitExceeded,
                  "all blocks that have started wait, and no more can start: " +
                      (is_full ? fmt::format("the emulator holds {} of this size at once, as an {} does",
                                             most * volume(launch_.cluster), GpuLimits::of(launch_.options.gpu).name)
                               : fmt::format("they would need more than {} GiB together", kMaxResidentBytes >> 30)),
                  "blocks can wait for each other only if all are resident; launch fewer, or look for a deadlock"});
  }

  void retire() {
    const std::scoped_lock lock(grid_.mutex);
    --grid_.workers;
    ++grid_.spare_places;
    grid_.start_epoch();
    grid_.start_lap();
    for (Cluster& cluster : running_) keep_output(cluster);
    idle_.splice(idle_.end(), running_);
    for (const Cluster& cluster : idle_) {
      for (const Block& block : cluster.blocks) add_counts(grid_.result.counts, block);
      add_counts(grid_.result.leader_counts, cluster.blocks.front());
      for (const auto& [address, counts] : cluster.buffer_counts) grid_.result.buffer_counts[address] += counts;
    }
  }

  GridState& grid_;
  Launch& launch_;
  std::list<Cluster> running_;
  std::list<Cluster> idle_;
  u64 current_ = 0;  // The cluster that a fault would belong to.
  u64 bytes_ = 0;    // Its part of the state's resident bytes.
  u64 polling_sweeps_ = 0;
  u64 lap_ = UINT64_MAX;
  u64 seen_epoch_ = UINT64_MAX;
  u64 stuck_epoch_ = UINT64_MAX;
};

}  // namespace

GridResult run_grid(Launch& launch, GlobalShadow& shadow) {
  GridState state{launch, volume(launch.clusters), {launch, shadow}};
  const unsigned cores = launch.options.threads != 0 ? launch.options.threads : state.clusters == 1 ? 1 : core_count();
  const u64 places = most_resident_clusters(launch);
  const auto workers = static_cast<unsigned>(std::clamp<u64>(cores, 1, std::min({state.clusters, places, u64{1024}})));
  state.workers = workers;
  state.spare_places = places - workers;
  run_workers(workers, [&] { Worker(state).run(); });
  for (const auto& [cluster, text] : state.outputs) {
    if (cluster <= launch.first_faulty_cluster) state.result.output += text;
  }
  if (state.result.output.size() >= Block::kMaxOutputBytes) {
    state.result.output.resize(Block::kMaxOutputBytes);
    state.result.output += "\n[the kernel printed more than is kept]\n";
  }
  return std::move(state.result);
}

}  // namespace ptxkit::emulator
