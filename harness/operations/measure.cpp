#include "operations/measure.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "operations/floor.h"
#include "operations/sampler.h"
#include "ptxkit/emulator/formats.h"
#include "ptxkit/kernels/tuning.h"

namespace ptxkit::harness {
namespace {

// Twice the largest relative L2 error that an operation may have, since both results have one.
constexpr double kMostDifference = 2e-2;
constexpr int kWarmUps = 3;
constexpr int kTimedRuns = 21;
// Several times any L2. Copying it also takes long enough for the host to queue the timed work behind it.
constexpr std::size_t kFlushBytes = std::size_t{256} << 20;

class Stopwatch {
 public:
  explicit Stopwatch(const Device& device)
      : device_(device),
        stream_(device.create_stream()),
        flush_source_(device.allocate<std::byte>(kFlushBytes)),
        flush_target_(device.allocate<std::byte>(kFlushBytes)) {}

  /// The median, each run starting with a cold L2.
  double seconds(const std::function<void(const Stream&)>& work) {
    for (int run = 0; run < kWarmUps; ++run) work(stream_);
    std::array<double, kTimedRuns> times{};
    for (double& time : times) {
      flush_target_.copy_from(flush_source_, stream_);
      const Event start = device_.record(stream_);
      work(stream_);
      time = device_.record(stream_).since(start).count();
    }
    std::ranges::sort(times);
    return times[kTimedRuns / 2];
  }

 private:
  Device device_;
  Stream stream_;
  Buffer<std::byte> flush_source_;
  Buffer<std::byte> flush_target_;
};

// Angles are equal when they are a turn apart.
double relative_difference(const Array& got, const Array& wanted, bool is_angle) {
  if (got.bytes == wanted.bytes) return 0;
  if (!emulator::is_float_format(got.type)) return INFINITY;
  double error = 0, size = 0;
  for (std::size_t at = 0; at < got.size(); ++at) {
    const double value = emulator::decode(wanted.type, wanted.bits_at(at));
    const double difference = emulator::decode(got.type, got.bits_at(at)) - value;
    error += std::pow(is_angle ? 2 * std::sin(difference / 2) : difference, 2);
    size += is_angle ? 1 : value * value;
  }
  return std::sqrt(error / size);
}

void check_results(const Operands& got, const Operands& wanted) {
  for (const auto& [name, operand] : got.all()) {
    if (!operand.is_written()) continue;
    const double difference =
        relative_difference(got.download(operand), wanted.download(wanted.all().at(name)), name.starts_with("angle"));
    if (std::isnan(difference) || difference > kMostDifference)
      throw Error(fmt::format("{} is wrong: its relative L2 error is {:.2g}", name, difference));
  }
}

// One call, on tensors of its own.
struct Run {
  Run(const BenchCase& measured, const Device& device, kernels::Tuning tuning)
      : tensors(measured.operation, device, sample(measured.operation, measured.sizes)),
        library(kernels::tuned_library(device, watched(std::move(tuning)))) {
    tensors.launch(library);
    device.synchronize();
  }

  kernels::Tuning watched(kernels::Tuning tuning) {
    tuning.on_load = [this](std::string_view, const VerifiedModule& module, bool takes_settings) {
      hashes.insert(module.hash());
      is_tuned |= takes_settings;
    };
    return tuning;
  }

  double seconds(Stopwatch& stopwatch) const {
    return stopwatch.seconds([&](const Stream& stream) { tensors.launch(library, stream); });
  }

  std::set<std::string> hashes;
  bool is_tuned = false;
  Operands tensors;
  kernels::Library library;
};

}  // namespace

nlohmann::json measure(const BenchCase& measured, const BenchRequest& request, const Device& device) {
  const Run run(measured, device, {.source = request.source, .settings = measured.settings});
  if (!measured.settings.empty() && !run.is_tuned) return nullptr;
  std::optional<Run> ampere;
  if (request.compares || !request.source.empty()) {
    ampere.emplace(measured, device, kernels::Tuning{.avoids_hopper = true});
    check_results(run.tensors, ampere->tensors);
  }

  const std::size_t bytes = least_bytes(run.tensors);
  nlohmann::json figures{{"bytes", bytes},
                         {"floor_seconds", floor_seconds(measured.operation, measured.sizes, run.tensors)}};
  if (device.info().is_emulator) return figures;
  Stopwatch stopwatch(device);
  figures["seconds"] = run.seconds(stopwatch);
  if (request.compares && ampere->hashes != run.hashes) figures["ampere_seconds"] = ampere->seconds(stopwatch);
  const Buffer<std::byte> source = device.allocate<std::byte>(bytes / 2);
  Buffer<std::byte> target = device.allocate<std::byte>(bytes / 2);
  figures["copy_seconds"] = stopwatch.seconds([&](const Stream& stream) { target.copy_from(source, stream); });
  return figures;
}

}  // namespace ptxkit::harness
