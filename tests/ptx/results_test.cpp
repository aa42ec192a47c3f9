// Every operation and variant against plain C++.
#include "ptx/trial.h"
#include "support/catch.h"

namespace ptxkit::test {
namespace {

constexpr std::size_t kMargin = 4096;

using Trials = std::vector<std::string_view> Reference::*;

void check_all(const Device& device, Trials trials, std::size_t margin, std::size_t last_tokens = 0) {
  for (const Reference& reference : all_references()) {
    for (const std::string_view sizes : reference.*trials) {
      for (const bool avoids_hopper : {false, true})
        check_against_reference(device, {reference, sizes, margin, last_tokens, avoids_hopper});
    }
  }
}

}  // namespace

TEST_CASE("every operation has a reference, trials and benchmarks", "[exact]") {
  for (const kernels::Schema& schema : kernels::all_schemas()) {
    INFO(schema.name);
    const auto reference = std::ranges::find(all_references(), schema.name, &Reference::operation);
    REQUIRE(reference != all_references().end());
    CHECK(!reference->trials.empty());
    CHECK(!schema.benchmarks.empty());
    CHECK(!schema.counted_runs.empty());
  }
}

TEST_CASE("the operations are right, and touch nothing outside their tensors", "[exact]") {
  check_all(Device::cpu(), &Reference::trials, 0);
}

TEST_CASE("the operations are right with the least exact approximations", "[inexact]") {
  const auto approximations = GENERATE(Approximations::Larger, Approximations::Smaller, Approximations::Mixed);
  check_all(Device::cpu({.sanitize = false, .approximations = approximations}), &Reference::trials, kMargin);
}

TEST_CASE("the operations are right on a GPU", "[gpu]") { check_all(Device::cuda(), &Reference::trials, kMargin); }

TEST_CASE("the operations are right on a GPU at a model's sizes", "[gpu][large]") {
  const Device device = Device::cuda();
  check_all(device, &Reference::large_trials, kMargin);
  check_all(device, &Reference::huge_trials, 0, 3);
}

TEST_CASE("large trials on the emulator", "[.large]") { check_all(Device::cpu(), &Reference::large_trials, 0); }

// Each needs up to 26 GB of memory; choose one with -c NAME.
TEST_CASE("huge trials on the emulator", "[.huge]") {
  for (const Reference& reference : all_references()) {
    DYNAMIC_SECTION(reference.operation) {
      for (const std::string_view sizes : reference.huge_trials)
        check_against_reference(Device::cpu({.sanitize = false}), {reference, sizes, 0, 3});
    }
  }
}

}  // namespace ptxkit::test
