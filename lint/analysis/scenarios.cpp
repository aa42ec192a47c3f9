#include "analysis/scenarios.h"

#include <fmt/format.h>

#include "analysis/order/inquiry.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

using Shape = Threads::ShapeSource;

// For integer parameters. The first is a few tiles. If that is too many trips, the parameter counts them, and otherwise
// a larger one goes round the ring. Then come part of a tile and no work at all; those may break what the host
// promises, so a deadlock that needs them is not believed.
constexpr std::int64_t kFirstGuess = 256, kFewerTrips = 32, kMoreTrips = 1024;
constexpr std::array<std::int64_t, 2> kSmallGuesses{8, 0};
constexpr std::uint32_t kTripsAroundFlags = 2;          // One for each block.
constexpr std::int64_t kMostDirectedSteps = 4'000'000;  // Of all the walks of one kernel.
constexpr std::uint32_t kWarpgroupSize = 4 * kWarpSize;
constexpr std::uint32_t kMostClusterBlocks = 16;

std::uint32_t size_of(const isa::Extent& extent) { return extent[0] * extent[1] * extent[2]; }
std::uint32_t rounded_up(std::uint32_t number, std::uint32_t unit) { return (number + unit - 1) / unit * unit; }

std::string describe(const isa::Extent& extent) {
  return extent[0] == size_of(extent) ? std::to_string(extent[0])
                                      : fmt::format("{} x {} x {}", extent[0], extent[1], extent[2]);
}

void ask_questions(Inquiry& inquiry) {
  for (const auto question : {find_races, find_unfenced_reads, find_stale_reads, find_untimely_uses}) {
    inquiry.reported.clear();
    question(inquiry);
  }
  if (inquiry.has_run_out())
    inquiry.walk.cutoffs.record(inquiry.budget.is_spent() ? Cutoff::SharedAccesses : Cutoff::Agents);
}

void keep_common(std::vector<Hazard>& hazards, const std::vector<Hazard>& others) {
  std::erase_if(hazards, [&](const Hazard& hazard) {
    return std::ranges::none_of(others, [&](const Hazard& other) {
      return other.kind == hazard.kind && other.site.instruction == hazard.site.instruction;
    });
  });
}

// What one directed walk shows.
struct Run {
  Scenario scenario;
  std::vector<Hazard> hazards{};
  Cutoffs cutoffs{};
  bool is_complete = false;
  bool is_faulty = false;  // Its threads do not wait for each other as they should.
  bool is_lost = false;
  bool has_used_guess = false;
  bool is_misfit = false;  // It reaches blocks, or bytes, that its shape does not give it.
  bool has_met_unknown = false;
  bool has_run_out = false;
  bool is_cut_short = false;  // It was lost in a loop that it had followed for long enough.

  [[nodiscard]] bool is_plausible() const { return is_complete && !is_faulty; }
};

class Scenarios {
 public:
  Scenarios(Outlines& outlines, Walk& every_path, const KnownLaunch& launch)
      : outlines_(outlines),
        walk_(every_path),
        launch_(launch),
        inquiry_(every_path),
        shape_(every_path.threads.shape_source) {
    if (!launch_.cluster) launch_.cluster = walk_.function.bounds.required_cluster;
    if (!needs_directed_walk()) return;
    blocks_ = block_shapes();
    clusters_ = cluster_shapes();
  }

  std::vector<Hazard> find_hazards() {
    ask_questions(inquiry_);
    std::vector<Hazard> hazards = std::move(inquiry_.hazards);
    for (Hazard& hazard : hazards) hazard.assumption = walk_.threads.assumption_for(hazard.last_thread);
    const auto add = [&](std::vector<Hazard> more) { std::ranges::move(more, std::back_inserter(hazards)); };
    add(find_register_hazards(walk_));
    if (needs_directed_walk()) {
      add(follow_roles());
    } else if (inquiry_.events.has_roles && walk_.function.is_entry) {
      walk_.cutoffs.record(Cutoff::UnknownShape);
    } else if (needs_block_size()) {
      add(try_block_sizes());
    }
    return hazards;
  }

  Scenario plainest() {
    if (!needs_directed_walk()) return walk_.scenario;
    const Run first = run_plausible(kFirstGuess);
    return first.is_cut_short ? run_plausible(kSmallGuesses.front()).scenario : first.scenario;
  }

 private:
  [[nodiscard]] bool has_declared_size() const { return shape_ == Shape::Reqntid || shape_ == Shape::Maxntid; }
  [[nodiscard]] bool has_roles() const { return inquiry_.events.has_roles || walk_.maps_addresses; }
  [[nodiscard]] bool uses_cluster() const { return inquiry_.events.uses_cluster || walk_.maps_addresses; }

  [[nodiscard]] bool needs_directed_walk() const {
    return walk_.function.is_entry && (shape_ != Shape::Sampled || walk_.threads.shape[1] == 1) &&
           (has_roles() ||
            ((inquiry_.events.has_shared_flag || inquiry_.events.has_global_flag) && !inquiry_.events.has_flag_arrays));
  }

  // ---- Addresses that come from %ntid ----

  [[nodiscard]] bool needs_block_size() const {
    const auto is_from_size = [](const MemoryAccess& access) {
      return (access.origins & kFromBlockSize) != 0 && access.address.space == Space::Shared;
    };
    return (shape_ == Shape::Guessed || shape_ == Shape::Maxntid) && walk_.function.is_entry &&
           walk_.threads.count > 1 && walk_.threads.count == walk_.threads.shape[0] &&
           std::ranges::any_of(walk_.accesses, is_from_size);
  }

  std::vector<Hazard> hazards_with(std::uint32_t threads) {
    Scenario scenario = undirected(launch_);
    scenario.block = {threads, 1, 1};
    Cutoffs ignored;  // The walk of every path has said what it gave up on.
    Walk walk(outlines_, walk_.function, scenario, ignored);
    Inquiry inquiry(walk);
    ask_questions(inquiry);
    for (Hazard& hazard : inquiry.hazards) hazard.assumption = describe_launch(walk, true, false);
    return std::move(inquiry.hazards);
  }

  std::vector<Hazard> try_block_sizes() {
    const std::uint32_t likely = inquiry_.overlaps.likely_threads();
    const std::uint32_t threads = likely > kWarpSize         ? std::bit_floor(std::min(likely, 2 * kWarpgroupSize))
                                  : shape_ == Shape::Maxntid ? likely
                                                             : kWarpgroupSize;
    std::vector<Hazard> hazards = hazards_with(threads);
    if (!hazards.empty()) keep_common(hazards, hazards_with(std::max(threads / 2, 1U)));
    return hazards;
  }

  // ---- Roles ----

  // The likeliest first. Each leaves some thread to every part of the code.
  [[nodiscard]] std::vector<isa::Extent> block_shapes() const {
    const Threads& threads = walk_.threads;
    if (shape_ == Shape::Sampled)
      return {{kWarpgroupSize, 1, 1}, {2 * kWarpgroupSize, 1, 1}, {2 * kWarpSize, 1, 1}, {kWarpSize, 1, 1}};
    if (shape_ == Shape::Reqntid || threads.count != threads.shape[0]) return {threads.shape};
    std::uint32_t least = 1;
    std::set<std::uint32_t> counts;
    for (const Event& event : inquiry_.events.list) {
      least = std::max(least, walk_.threads_at(event.step).first() + 1);
      const Value* count = event.signal != nullptr ? &event.signal->count
                           : event.collective != nullptr && event.collective->barrier && event.collective->members
                               ? &*event.collective->members
                               : nullptr;
      if (count != nullptr && count->is_constant() && count->offset % kWarpSize == 0 && count->offset <= kMostThreads)
        counts.insert(count->offset);
    }
    std::vector<std::uint32_t> sizes{shape_ == Shape::Maxntid ? threads.count : 0};
    sizes.insert(sizes.end(), counts.rbegin(), counts.rend());
    sizes.insert(sizes.end(), {rounded_up(least, kWarpgroupSize), rounded_up(least, kWarpSize),
                               2 * rounded_up(least, kWarpgroupSize), 2 * rounded_up(least, kWarpSize)});
    for (const std::uint32_t count : counts) sizes.insert(sizes.end(), {count + kWarpSize, count + kWarpgroupSize});
    const bool is_blind = shape_ == Shape::Guessed && threads.count == 1;  // It does not read %tid.
    if (is_blind) sizes.insert(sizes.begin(), 1);
    std::vector<isa::Extent> shapes;
    for (const std::uint32_t size : sizes) {
      const isa::Extent shape{size, 1, 1};
      if (size >= least && size <= (shape_ == Shape::Maxntid ? threads.count : kMostThreads) &&
          std::ranges::count(shapes, shape) == 0)
        shapes.push_back(shape);
    }
    return shapes;
  }

  [[nodiscard]] std::vector<isa::Extent> cluster_shapes() const {
    const isa::Extent single{1, 1, 1};
    if (!uses_cluster()) return {single};
    if (launch_.cluster) return {size_of(*launch_.cluster) - 1 < kMostClusterBlocks ? *launch_.cluster : single};
    // With no barrier of the cluster, `mapa` is most likely there for blocks that a template did not get.
    if (!inquiry_.events.uses_cluster) return {single, {2, 1, 1}};
    return {{2, 1, 1}, {1, 2, 1}, {4, 1, 1}, {2, 2, 1}, single};
  }

  Run run(std::int64_t guess, const isa::Extent& block, const isa::Extent& cluster, bool heeds_lost,
          bool decides_bounds = false) {
    const std::uint32_t blocks = size_of(cluster) > 1 || inquiry_.events.uses_cluster ? size_of(cluster)
                                 : inquiry_.events.has_global_flag                    ? 2
                                                                                      : 1;
    Run run{{block, launch_.shared_bytes, guess, cluster, blocks, decides_bounds}};
    if (!has_roles()) run.scenario.most_trips = kTripsAroundFlags;
    Walk walk(outlines_, walk_.function, run.scenario, run.cutoffs);
    steps_left_ -= std::ssize(walk.steps);
    if (steps_left_ < 0) walk_.cutoffs.record(Cutoff::Agents);
    Inquiry inquiry(walk);
    const Graph& graph = inquiry.graph();
    const auto names_missing_block = [&](const MemoryAccess& access) {
      return inquiry.is_in_shared(access) && access.address.symbol == 0 &&
             block_named_by(walk.offset_for(access.address, walk.threads_at(access.step).first())) >= blocks;
    };
    const auto overflows = [&](const MemoryAccess& access) {
      return inquiry.is_in_shared(access) && walk.conditions[walk.steps[access.step].condition].last_fact == kNever &&
             first_thread_out_of_bounds(walk, access) >= kWarpSize;
    };
    const auto signals_missing_block = [&](const Signal& signal) {
      return signal.address.space == Space::Shared && signal.address.symbol == 0 &&
             block_named_by(walk.offset_for(signal.address, walk.threads_at(signal.step).first())) >= blocks;
    };
    run.is_misfit = std::ranges::any_of(walk.accesses, names_missing_block) ||
                    std::ranges::any_of(walk.signals, signals_missing_block) ||
                    (!has_declared_size() && std::ranges::any_of(walk.accesses, overflows));
    run.is_lost = graph.first_lost != kNone || graph.has_run_out || run.is_misfit;
    run.is_complete = graph.is_complete() && !run.is_lost;
    run.is_faulty = std::ranges::any_of(graph.faults, &Hazard::is_of_protocol);
    run.has_used_guess = walk.has_used_guess;
    run.has_run_out = graph.has_run_out;
    run.has_met_unknown =
        graph.has_run_out || (graph.first_lost != kNone &&
                              (!has_roles() || inquiry.events.list[graph.first_lost].kind == Event::Kind::Unknown));
    run.is_cut_short = graph.first_lost != kNone && walk.has_cut_a_loop &&
                       !walk.steps[inquiry.events.list[graph.first_lost].step].is_instruction();
    if (run.is_lost && has_roles() && !run.is_cut_short && walk.has_undecided_bound)
      return this->run(guess, block, cluster, heeds_lost, true);
    if (graph.first_lost != kNone && !run.is_cut_short && !run.is_faulty)
      record_loss(run.cutoffs, walk, inquiry.events.list[graph.first_lost]);
    // Races that follow from a broken protocol would only bury their cause.
    if (!run.is_faulty && !run.is_misfit && (heeds_lost || !run.is_lost)) ask_questions(inquiry);
    if (!run.is_misfit) run.hazards = graph.faults;
    std::ranges::move(inquiry.hazards, std::back_inserter(run.hazards));
    for (Hazard& hazard : run.hazards)
      hazard.assumption = describe_launch(walk, shape_ != Shape::Reqntid, !launch_.cluster && uses_cluster());
    return run;
  }

  // Values in memory are never followed, and a failed assertion only means a bad guess, so those are no news.
  static void record_loss(Cutoffs& cutoffs, const Walk& walk, const Event& event) {
    const Step& step = walk.steps[event.step];
    if (event.kind == Event::Kind::Flag ||
        (step.is_opaque && walk.instruction_at(event.step).effects().transfers_control()))
      return;
    const ConditionId fact = walk.conditions[step.condition].last_fact;
    cutoffs.record(Cutoff::UnknownSynchronization, fact != kNever          ? walk.conditions[fact].instruction
                                                   : step.is_instruction() ? step.instruction()
                                                                           : InstructionId());
  }

  // Tries shapes until the threads all get to their ends, and then one more, to see if that has the same hazards.
  Run run_plausible(std::int64_t guess) {
    std::optional<Run> plausible, likeliest;
    for (const isa::Extent& block : blocks_) {
      for (const isa::Extent& cluster : clusters_) {
        if (steps_left_ < 0) return {.is_lost = true};
        Run next = run(guess, block, cluster,
                       !plausible && (!likeliest || likeliest->is_misfit || !likeliest->hazards.empty()));
        if (next.is_plausible() && plausible) {
          keep_common(plausible->hazards, next.hazards);
          return std::move(*plausible);
        }
        if (next.is_plausible()) {
          if (next.hazards.empty()) return next;
          plausible = std::move(next);
        } else if (!likeliest || likeliest->is_misfit) {
          likeliest = std::move(next);
          // No other shape would get further.
          if (likeliest->has_met_unknown && !likeliest->is_misfit && likeliest->hazards.empty() && !plausible)
            return std::move(*likeliest);
        } else if (!next.is_misfit && (!has_declared_size() || block == blocks_.front())) {
          keep_common(likeliest->hazards, next.hazards);
        }
      }
      // A kernel is nearly always launched with all that `.maxntid` allows.
      if (shape_ == Shape::Maxntid && (plausible || !likeliest->is_faulty)) break;
      if (!plausible && likeliest->is_lost && !likeliest->is_misfit && likeliest->hazards.empty()) break;
    }
    if (plausible) return std::move(*plausible);
    if (!has_declared_size())
      std::erase_if(likeliest->hazards, [](const Hazard& hazard) { return hazard.is_a_shortage(); });
    return std::move(*likeliest);
  }

  std::vector<Hazard> follow_roles() {
    std::vector<Hazard> hazards;
    const auto try_guess = [&](std::int64_t guess, bool is_trusted) {
      Run run = run_plausible(guess);
      if (is_trusted || !run.is_faulty) std::ranges::copy(run.hazards, std::back_inserter(hazards));
      if (run.is_plausible()) {
        blocks_ = {*run.scenario.block};
        clusters_ = {run.scenario.cluster};
      }
      return run;
    };
    Run run = try_guess(kFirstGuess, true);
    // Flags have no protocol to break, and the walk of every path has checked all that they do not order.
    if (!has_roles()) return hazards;
    if (run.has_used_guess && !run.is_faulty && !run.has_run_out) {
      Run second = try_guess(run.is_cut_short ? kFewerTrips : kMoreTrips, true);
      if (run.is_lost && !second.is_lost) run = std::move(second);
      for (const std::int64_t guess : kSmallGuesses) try_guess(guess, false);
    }
    for (const auto& [cutoff, where] : run.cutoffs.first_places()) {
      if (cutoff == Cutoff::UnknownSynchronization || cutoff == Cutoff::Agents || cutoff == Cutoff::SharedAccesses)
        walk_.cutoffs.record(cutoff, where);
    }
    return hazards;
  }

  Outlines& outlines_;
  Walk& walk_;
  KnownLaunch launch_;
  Inquiry inquiry_;
  const Shape shape_;
  std::vector<isa::Extent> blocks_, clusters_;
  std::int64_t steps_left_ = kMostDirectedSteps;
};

}  // namespace

std::string describe_launch(const Walk& walk, bool with_block, bool with_cluster) {
  const std::string blocks = with_block ? fmt::format("blocks of {} thread{}", describe(walk.threads.shape),
                                                      walk.threads.count == 1 ? "" : "s")
                                        : "";
  return with_cluster
             ? fmt::format("{}{}clusters of {}", blocks, with_block ? " in " : "", describe(walk.scenario.cluster))
             : blocks;
}

std::vector<Hazard> find_hazards(Outlines& outlines, Walk& every_path, const KnownLaunch& launch) {
  return Scenarios(outlines, every_path, launch).find_hazards();
}

Scenario plainest_scenario(Outlines& outlines, Walk& every_path, const KnownLaunch& launch) {
  return Scenarios(outlines, every_path, launch).plainest();
}

}  // namespace ptxkit::lint
