// Times operations beside a copy of as many bytes.
#include <fmt/format.h>

#include "operations/sampler.h"
#include "ptxkit/harness/operations.h"

namespace ptxkit::harness {
namespace {

constexpr double kH100BytesPerSecond = 3.35e12;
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

// Each input once and each output once. Of a table, only the rows that are looked up count.
std::size_t least_bytes(const Operands& tensors) {
  std::size_t bytes = 0;
  for (const auto& [name, operand] : tensors.all()) {
    const kernels::TensorSchema& tensor = operand.schema;
    bytes += tensor.gathered_into.empty() ? operand.bytes * (tensor.direction == kernels::Direction::Update ? 2 : 1)
                                          : tensors.all().at(std::string(tensor.gathered_into)).bytes;
  }
  return bytes;
}

std::string measure(const kernels::Schema& operation, std::string_view sizes, const Device& device,
                    const kernels::Library& library, Stopwatch& stopwatch) {
  const Operands tensors(operation, device, sample(operation, sizes));
  const double time = stopwatch.seconds([&](const Stream& stream) { tensors.launch(library, stream); });

  const std::size_t bytes = least_bytes(tensors);
  const Buffer<std::byte> source = device.allocate<std::byte>(bytes / 2);
  Buffer<std::byte> target = device.allocate<std::byte>(bytes / 2);
  const double copy_time = stopwatch.seconds([&](const Stream& stream) { target.copy_from(source, stream); });

  const double arithmetic =
      operation.arithmetic_seconds == nullptr ? 0 : operation.arithmetic_seconds(operation.sample_sizes(sizes));
  const double floor = std::max(bytes / kH100BytesPerSecond, arithmetic);
  return fmt::format("| `{}` | {} | {:.1f} | {:.0f} | {:.0f} | {:.0f}% | {:.1f} | {:.0f}% |\n", operation.name, sizes,
                     time * 1e6, bytes / time / 1e9, bytes / copy_time / 1e9, 100 * copy_time / time, floor * 1e6,
                     100 * floor / time);
}

}  // namespace

void run_benchmarks(std::span<const std::string> names, const Device& device,
                    const std::function<void(std::string_view line)>& print) {
  auto chosen = names.empty() ? kernels::all_schemas() : std::vector<kernels::Schema>();
  for (const std::string& name : names) chosen.push_back(kernels::schema_named(name));

  const kernels::Library library(device);
  Stopwatch stopwatch(device);
  print(fmt::format("On {}; the floors are an H100 SXM's.\n\n", device.info().name));
  print("| operation | sizes | µs | GB/s | copy GB/s | of the copy | floor µs | of the floor |\n");
  print("| --- | --- | --- | --- | --- | --- | --- | --- |\n");
  for (const kernels::Schema& operation : chosen) {
    for (const std::string_view sizes : operation.benchmarks)
      print(measure(operation, sizes, device, library, stopwatch));
  }
}

}  // namespace ptxkit::harness
