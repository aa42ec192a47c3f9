// Chooses the cases of a benchmark, runs each under a time limit, and reports them.
#include <fmt/ranges.h>

#include "operations/measure.h"
#include "ptxkit/loader/errors.h"
#include "ptxkit/support/text.h"
#include "runner/isolation.h"
#include "runner/verdicts.h"

namespace ptxkit::harness {
namespace {

using Json = nlohmann::json;

// Every combination.
std::vector<preprocessor::Settings> settings_of(const std::vector<std::string>& sweeps) {
  std::vector<preprocessor::Settings> all(1);
  for (const std::string& sweep : sweeps) {
    const std::vector<std::string_view> words = split(sweep, "=,");
    if (words.size() < 2 || sweep.find('=') != words[0].size() || std::ranges::count(sweep, '=') > 1)
      throw Error(fmt::format("--sweep takes NAME=A,B,C, not {}", quote(sweep)));
    std::vector<preprocessor::Settings> longer;
    for (const preprocessor::Settings& settings : all) {
      for (const std::string_view value : std::span(words).subspan(1))
        longer.emplace_back(settings).emplace(words[0], value);
    }
    all = std::move(longer);
  }
  return all;
}

std::vector<BenchCase> cases_of(const BenchRequest& request) {
  if (!request.sweeps.empty() && request.source.empty()) throw Error("--sweep needs --source, such as the folder ptx");
  std::vector<const kernels::Schema*> chosen;
  for (const std::string& name : request.operations) chosen.push_back(&kernels::schema_named(name));
  if (chosen.empty()) {
    for (const kernels::Schema& operation : kernels::all_schemas()) chosen.push_back(&operation);
  }
  std::vector<BenchCase> cases;
  for (const kernels::Schema* operation : chosen) {
    const auto own = request.sizes.empty() ? operation->benchmarks : std::vector<std::string_view>{request.sizes};
    for (const std::string_view sizes : own) {
      std::ignore = operation->sample_sizes(sizes);
      for (const preprocessor::Settings& settings : settings_of(request.sweeps))
        cases.push_back({*operation, std::string(sizes), settings});
    }
  }
  return cases;
}

std::string table_row(const Json& result) {
  std::string label = result["sizes"];
  for (const auto& [name, value] : result["settings"].items())
    label += fmt::format(" {}={}", name, value.get<std::string>());
  const std::string start = fmt::format("| `{}` | {} |", result["operation"].get<std::string>(), printable(label));
  if (result.contains("error"))
    return fmt::format("{} failed: {} |\n", start, printable(result["error"].get<std::string>()));
  if (!result.contains("seconds")) return start + " ran, not timed |\n";
  const double bytes = result["bytes"], time = result["seconds"], copy = result["copy_seconds"],
               floor = result["floor_seconds"];
  return fmt::format(
      "{} {:.1f} | {:.0f} | {:.0f} | {:.0f}% | {:.1f} | {:.0f}% |{}\n", start, time * 1e6, bytes / time / 1e9,
      bytes / copy / 1e9, 100 * copy / time, floor * 1e6, 100 * floor / time,
      result.contains("ampere_seconds") ? fmt::format(" {:.1f} |", result["ampere_seconds"].get<double>() * 1e6) : "");
}

// This process must not touch the driver, or those forked from it could not.
std::string name_of_device(const std::function<Device()>& open) {
  std::string name;
  run_isolated(
      1, [&](std::size_t, bool&) { return guarded([&] { return Verdict{.reason = open().info().name}; }); },
      [&](std::size_t, const Verdict& verdict) {
        if (verdict.outcome == Outcome::Failed) throw Error(verdict.reason);
        name = verdict.reason;
      });
  return name;
}

}  // namespace

bool run_benchmarks(const BenchRequest& request, const std::function<Device()>& open,
                    const std::function<void(std::string_view text)>& print) {
  const std::vector<BenchCase> cases = cases_of(request);
  const std::string device_name = name_of_device(open);
  if (!request.is_json) {
    print(fmt::format("On {}; the floors are an H100 SXM's.\n\n", device_name));
    print(fmt::format("| operation | sizes | µs | GB/s | copy GB/s | of the copy | floor µs | of the floor |{}\n",
                      request.compares ? " Ampere's µs |" : ""));
    print(fmt::format("| --- | --- | --- | --- | --- | --- | --- | --- |{}\n", request.compares ? " --- |" : ""));
  }

  std::optional<Device> device;
  const auto work = [&](std::size_t at, bool& is_spoiled) {
    const Deadline deadline(request.timeout_seconds);
    Verdict verdict = guarded([&] {
      if (!device) device = open();
      return Verdict{.detail = measure(cases[at], request, *device).dump()};
    });
    is_spoiled = verdict.outcome == Outcome::Failed;
    return verdict;
  };
  Json results = Json::array();
  run_isolated(cases.size(), work, [&](std::size_t at, const Verdict& verdict) {
    Json result = verdict.outcome == Outcome::Failed ? Json{{"error", verdict.reason}} : Json::parse(verdict.detail);
    if (result.is_null()) return;
    if (verdict.outcome == Outcome::Failed) fmt::print(stderr, "{}", verdict.detail);
    result.update(
        {{"operation", cases[at].operation.name}, {"sizes", cases[at].sizes}, {"settings", cases[at].settings}});
    if (!request.is_json) print(table_row(result));
    results.push_back(std::move(result));
  });
  if (results.empty())
    throw Error(fmt::format("no kernel that ran has a constant of {}", fmt::join(request.sweeps, " or ")));
  if (request.is_json)
    print(Json{{"device", device_name}, {"results", results}}.dump(2, ' ', false, Json::error_handler_t::replace) +
          "\n");
  return std::ranges::none_of(results, [](const Json& result) { return result.contains("error"); });
}

}  // namespace ptxkit::harness
