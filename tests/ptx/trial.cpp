#include "ptx/trial.h"

#include <numbers>

#include "operations/sampler.h"
#include "ptxkit/emulator/formats.h"
#include "ptxkit/kernels/tuning.h"
#include "support/catch.h"

namespace ptxkit::test {
namespace {

using harness::Operands;

// No row may be off by more than this many tolerances.
constexpr double kRowFactor = 4;

// Angles count as points on the unit circle.
void compare(const Values& got, const Values& want, double tolerance, bool is_angle) {
  struct Squares {
    double error = 0;
    double size = 0;
  };
  if (want.data.empty()) return;
  std::vector<Squares> rows(want.data.size() / want.width());
  Squares mean;
  for (Index at = 0; at < want.data.size(); ++at) {
    const double error = is_angle ? 2 * std::sin((got[at] - want[at]) / 2) : got[at] - want[at];
    const double size = is_angle ? 1 : want[at] * want[at];
    Squares& row = rows[at / want.width()];
    row = {row.error + error * error, row.size + size};
    mean = {mean.error + error * error / rows.size(), mean.size + size / rows.size()};
  }
  CHECK(std::sqrt(mean.error) <= tolerance * std::sqrt(mean.size));
  const auto is_off = [&](const Squares& row) {
    return std::sqrt(row.error) > kRowFactor * tolerance * std::sqrt(std::max(row.size, mean.size));
  };
  CHECK(std::ranges::count_if(rows, is_off) == 0);
  const auto is_reduced = [](double angle) { return angle > -1e-3 && angle < 2 * std::numbers::pi + 1e-3; };
  if (is_angle) CHECK(std::ranges::all_of(got.data, is_reduced));
}

void check_untouched(const Operands::Operand& operand, std::size_t margin) {
  const std::vector<std::byte> bytes = operand.buffer.download();
  CHECK(std::ranges::count(std::span(bytes).first(margin), Operands::kMarginByte) == static_cast<std::int64_t>(margin));
  CHECK(std::ranges::count(std::span(bytes).last(margin), Operands::kMarginByte) == static_cast<std::int64_t>(margin));
  if (!operand.is_written())
    CHECK(std::ranges::equal(std::span(bytes).subspan(margin, operand.bytes), operand.host.bytes));
}

}  // namespace

Values::Values(const harness::Array& array, Index skipped_rows) : shape(array.shape) {
  shape.front() -= skipped_rows;
  data.resize(harness::Array::bytes_for(Type::U8, shape));
  for (Index at = 0; at < data.size() && !array.bytes.empty(); ++at) {
    const std::uint64_t bits = array.bits_at(array.size() - data.size() + at);
    if (array.type == Type::S32) integers.push_back(static_cast<std::int32_t>(bits));
    if (array.type == Type::S64) integers.push_back(static_cast<std::int64_t>(bits));
    data[at] = integers.empty() ? emulator::decode(array.type, bits) : static_cast<double>(integers.back());
  }
}

void check_against_reference(const Device& device, const Trial& trial) {
  INFO(trial.reference.operation << " " << trial.sizes << ", margin " << trial.margin
                                 << (trial.avoids_hopper ? ", Ampere" : ""));
  const kernels::Schema& schema = kernels::schema_named(trial.reference.operation);
  const harness::Source source = harness::sample(schema, trial.sizes);
  const Operands tensors(schema, device, source, trial.margin);
  tensors.launch(kernels::tuned_library(device, {.avoids_hopper = trial.avoids_hopper}));

  const Index tokens = schema.sample_sizes(trial.sizes)["T"];
  const auto values_of = [&](const harness::Array& array) {
    return Values(array, trial.last_tokens > 0 && array.shape.front() == tokens ? tokens - trial.last_tokens : 0);
  };
  Problem problem{.scalars = source.scalars};
  for (const auto& [name, operand] : tensors.all()) problem.tensors[name] = values_of(operand.host);
  trial.reference.compute(problem);

  for (const auto& [name, operand] : tensors.all()) {
    INFO(name);
    if (trial.last_tokens == 0) check_untouched(operand, trial.margin);
    if (!operand.is_written()) continue;
    const bool is_narrowed = operand.host.type != operand.schema.type;
    compare(values_of(tensors.download(operand)), problem[name],
            is_narrowed ? kRounded : trial.reference.tolerances.at(name), name == "angle_state");
  }
}

}  // namespace ptxkit::test
