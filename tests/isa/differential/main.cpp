// Asks ptxkit and ptxas about instructions written from every form of the table, and about near misses of them.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <map>
#include <mutex>

#include "judges.h"
#include "ptxkit/lint/lint.h"
#include "ptxkit/support/workers.h"

namespace ptxkit::differential {
namespace {

constexpr int kSkipped = 77;
constexpr double kLeastCaught = 0.99;
constexpr double kLeastAccepted = 0.98;

struct Settings {
  unsigned seed = 1;
  unsigned samples = 2;
  unsigned near_misses = 6;
  std::string opcode;
  bool assembles_all = false;
};

struct Tally {
  std::size_t valid = 0;
  std::size_t accepted = 0;
  std::size_t invalid = 0;
  std::size_t caught = 0;
  std::size_t wrong_rows = 0;  // Samples taken straight from the table that either judge rejects.
  std::vector<std::string> differences;

  void add(const Sample& sample, const std::string& ours, const std::string& theirs) {
    ++(theirs.empty() ? valid : invalid);
    if (ours.empty() == theirs.empty()) ++(theirs.empty() ? accepted : caught);
    const bool is_wrong_row = !sample.is_near_miss && !(ours.empty() && theirs.empty());
    if (is_wrong_row) ++wrong_rows;
    if (ours.empty() == theirs.empty() && !is_wrong_row) return;
    differences.push_back(fmt::format("{} {} [{} {}] {}",
                                      is_wrong_row   ? "row"
                                      : ours.empty() ? "missed"
                                                     : "rejected",
                                      sample.text(), sample.platform.version.name(), sample.platform.target.name(),
                                      theirs.empty() ? ours : theirs));
  }
};

// Returns the verdicts of ptxkit and of ptxas.
std::pair<Verdicts, Verdicts> judge(std::span<const Sample> batch, const Ptxas& ptxas, const Settings& settings) {
  const isa::Platform platform = batch.front().platform;
  std::vector<std::string> lines;
  for (const Sample& sample : batch) lines.push_back(sample.text());
  const Verdicts ours = ask_ptxkit(platform, lines);
  Verdicts theirs = ptxas.ask(platform, lines, Ptxas::Depth::Parse);
  for (std::size_t at = 0; at < lines.size(); ++at) {
    // Settle each difference alone and in full: in a batch, ptxas can blame the wrong line.
    if (ours[at].empty() == theirs[at].empty() && !(ours[at].empty() && settings.assembles_all)) continue;
    theirs[at] = ptxas.ask(platform, {&lines[at], 1}, Ptxas::Depth::Assemble).front();
  }
  return {ours, theirs};
}

int compare(const Settings& settings, const Ptxas& ptxas) {
  const isa::Version newest = ptxas.newest_version();
  Generator generator(settings.seed, newest);
  Generator unlimited(settings.seed, isa::kNewestVersion);
  std::map<std::string, std::vector<Sample>> by_platform;
  const auto add = [&](const Sample& sample) {
    by_platform[sample.platform.version.name() + sample.platform.target.name()].push_back(sample);
  };
  Tally tally;
  std::size_t forms = 0;
  std::size_t too_new = 0;
  for (const isa::Form& form : isa::all_forms()) {
    if (!form.name.starts_with(settings.opcode)) continue;
    ++forms;
    for (unsigned count = 0; count < settings.samples; ++count) {
      if (const std::optional<Sample> sample = generator.valid(form)) {
        add(*sample);
        for (unsigned miss = 0; miss < settings.near_misses; ++miss) add(generator.near_miss(*sample));
        continue;
      }
      // ptxas cannot judge this form, but it must at least be usable.
      const std::optional<Sample> newer = unlimited.valid(form);
      const std::string line = newer ? newer->text() : "";
      if (!newer || !ask_ptxkit(newer->platform, {&line, 1}).front().empty()) {
        ++tally.wrong_rows;
        tally.differences.push_back(fmt::format("row of {} is unusable: {}", form.name, line));
      }
      ++too_new;
      break;
    }
  }

  std::mutex mutex;
  auto next = by_platform.begin();
  const auto work = [&] {
    for (std::unique_lock lock(mutex); next != by_platform.end();) {
      const std::vector<Sample>& batch = (next++)->second;
      lock.unlock();
      const auto [ours, theirs] = judge(batch, ptxas, settings);
      lock.lock();
      for (std::size_t at = 0; at < batch.size(); ++at) tally.add(batch[at], ours[at], theirs[at]);
    }
  };
  run_workers(core_count(), work);

  std::ranges::sort(tally.differences);
  for (const std::string& difference : tally.differences) fmt::print("{}\n", difference);
  const double caught = static_cast<double>(tally.caught) / static_cast<double>(tally.invalid);
  const double accepted = static_cast<double>(tally.accepted) / static_cast<double>(tally.valid);
  fmt::print(
      "{} forms, {} of them newer than this ptxas; {} wrong rows; caught {} of {} invalid ({:.2f}%); accepted {} of {} "
      "valid ({:.2f}%)\n",
      forms, too_new, tally.wrong_rows, tally.caught, tally.invalid, 100 * caught, tally.accepted, tally.valid,
      100 * accepted);
  return tally.wrong_rows == 0 && caught >= kLeastCaught && accepted >= kLeastAccepted ? 0 : 1;
}

int run(int count, char** words) {
  Settings settings;
  CLI::App app("Compares ptxkit's instruction table with ptxas.");
  app.add_option("--seed", settings.seed)->capture_default_str();
  app.add_option("--samples", settings.samples, "Instructions from each form")->capture_default_str();
  app.add_option("--near-misses", settings.near_misses, "Edits of each of those")->capture_default_str();
  app.add_option("--opcode", settings.opcode, "Only opcodes that start so");
  app.add_flag("--assemble", settings.assembles_all, "Have ptxas generate code for all that it parses (slow)");
  std::optional<std::filesystem::path> program = lint::find_toolkit_program("ptxas");
  app.add_option("--ptxas", program, "The judge; by default the toolkit's");
  CLI11_PARSE(app, count, words);

  if (program && !std::filesystem::exists(*program)) {
    fmt::print("skipped: there is no {}; scripts/install-newest-cuda.sh installs it\n", program->string());
    return kSkipped;
  }
  if (!program || Ptxas(*program).newest_version() < isa::Version{9, 0}) {
    fmt::print("skipped: this needs ptxas 13.0 or later\n");
    return kSkipped;
  }
  return compare(settings, Ptxas(*program));
}

}  // namespace
}  // namespace ptxkit::differential

int main(int count, char** words) {
  try {
    return ptxkit::differential::run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
