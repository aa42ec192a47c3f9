#include <numbers>

#include "ptx/reference/reference.h"

namespace ptxkit::test::reference {
namespace {

class Recurrence {
 public:
  explicit Recurrence(Problem& given)
      : given_(given),
        heads_(given["x"].shape[1]),
        head_size_(given["x"].width()),
        ranks_(given.has("mimo_x") ? given["mimo_x"].shape[1] : 1),
        groups_(given["b"].shape[ranks_ == 1 ? 1 : 2]),
        width_(given["b"].width()),
        pairs_(given["theta"].width()) {}

  void step(Index token, Index state) {
    for (Index head = 0; head < heads_; ++head) step_head(token, state, head);
  }

 private:
  // [rank][N]
  std::vector<double> biased_and_turned(const std::string& name, Index token, Index head, const double* angles) {
    const Values& raw = given_[name];
    const Values& bias = given_[name + "_bias"];
    std::vector<double> rows(ranks_ * width_);
    for (Index rank = 0; rank < ranks_; ++rank) {
      double* row = &rows[rank * width_];
      const Index source = (token * ranks_ + rank) * groups_ + head / (heads_ / groups_);
      for (Index n = 0; n < width_; ++n) row[n] = raw[source * width_ + n] + bias[(head * ranks_ + rank) * width_ + n];
      for (Index pair = 0; pair < pairs_; ++pair) {
        double& first = row[ranks_ == 1 ? 2 * pair : pair];
        double& second = row[ranks_ == 1 ? 2 * pair + 1 : pair + width_ / 2];
        const double cos = std::cos(angles[pair]);
        const double sin = std::sin(angles[pair]);
        std::tie(first, second) = std::pair(first * cos - second * sin, first * sin + second * cos);
      }
    }
    return rows;
  }

  void step_head(Index token, Index state, Index head) {
    const Index at = token * heads_ + head;
    const Index own = state * heads_ + head;
    const double dt = given_["dt"][at];
    const double alpha = std::exp(given_["adt"][at]);
    const double gamma = sigmoid(given_["trap"][at]) * dt;
    const double beta = (dt - gamma) * alpha;
    double* angles = &given_["angle_state"][own * pairs_];
    for (Index pair = 0; pair < pairs_; ++pair)
      angles[pair] += std::numbers::pi * std::tanh(given_["theta"][token * pairs_ + pair]) * dt;
    const std::vector<double> k = biased_and_turned("b", token, head, angles);
    const std::vector<double> q = biased_and_turned("c", token, head, angles);
    const auto last_k = [&](Index rank) {
      return &given_["k_state"][((state * ranks_ + rank) * heads_ + head) * width_];
    };

    for (Index p = 0; p < head_size_; ++p) {
      const auto scale = [&](const char* name, Index rank) {
        return ranks_ == 1 ? 1 : given_[name][(head * ranks_ + rank) * head_size_ + p];
      };
      const double x = given_["x"][at * head_size_ + p];
      const double last_x = std::exchange(given_["v_state"][own * head_size_ + p], x);
      const std::span row(&given_["ssm_state"][(own * head_size_ + p) * width_], width_);
      for (double& w : row) w *= alpha;
      for (Index rank = 0; rank < ranks_; ++rank) {
        const double* before = last_k(rank);
        const double mix = scale("mimo_x", rank);
        for (Index n = 0; n < width_; ++n)
          row[n] += mix * (beta * last_x * before[n] + gamma * x * k[rank * width_ + n]);
      }
      for (Index rank = 0; rank < ranks_; ++rank) {
        double out = given_.has("d") ? given_["d"][head] * x * scale("mimo_x", rank) : 0;
        for (Index n = 0; n < width_; ++n) out += row[n] * q[rank * width_ + n];
        if (given_.has("z")) {
          const double z = given_["z"][at * head_size_ + p] * scale("mimo_z", rank);
          out *= z * sigmoid(z);
        }
        given_["y"][at * head_size_ + p] += out * scale("mimo_o", rank);
      }
    }
    for (Index rank = 0; rank < ranks_; ++rank) std::copy_n(&k[rank * width_], width_, last_k(rank));
  }

  Problem& given_;
  Index heads_, head_size_, ranks_, groups_, width_, pairs_;
};

void bcnorm_fused(Problem& given) {
  for (const std::string name : {"b", "c"}) {
    const Values& rows = given[name];
    const Values& weight = given[name + "_weight"];
    Values& out = given[name + "_out"];
    for (Index first = 0; first < rows.data.size(); first += rows.width()) {
      const double inverse = inverse_rms({&rows.data[first], rows.width()}, given.scalar("eps"));
      for (Index n = 0; n < rows.width(); ++n) out[first + n] = rows[first + n] * inverse * weight[n];
    }
  }
  if (!given.has("dt")) return;
  for (Index at = 0; at < given["dt"].data.size(); ++at) {
    const double a = given["a_raw"][at];
    given["dt"][at] = std::log1p(std::exp(given["dt_raw"][at] + given["dt_bias"][at % given["dt"].width()]));
    given["adt"][at] = -std::max(a >= 0 ? 1 + a : 1 / (1 - a), given.scalar("a_floor")) * given["dt"][at];
  }
}

void prefill(Problem& given) {
  for (const std::string name : {"ssm", "angle", "k", "v"}) {
    if (given.has(name + "_init")) given[name + "_state"] = given[name + "_init"];
  }
  Recurrence recurrence(given);
  const std::vector<std::int64_t>& bounds = given["cu_seqlens"].integers;
  for (Index sequence = 0; sequence + 1 < bounds.size(); ++sequence) {
    for (auto token = bounds[sequence]; token < bounds[sequence + 1]; ++token) recurrence.step(token, sequence);
  }
}

void decode(Problem& given) {
  Recurrence recurrence(given);
  for (Index token = 0; token < given["x"].shape[0]; ++token) {
    const std::int64_t slot = given.has("slots") ? given["slots"].integers[token] : token;
    if (slot >= 0) recurrence.step(token, slot);
  }
}

const harness::ByName<double> kPrefillTolerances{
    {"y", kChained}, {"ssm_state", kChained}, {"angle_state", 1e-3}, {"k_state", 6e-3}, {"v_state", kExact}};
const harness::ByName<double> kDecodeTolerances{
    {"y", kRounded}, {"ssm_state", 1e-4}, {"angle_state", 1e-4}, {"k_state", kRounded}, {"v_state", kExact}};

const bool kHasBcnormFused = add({
    .operation = "bcnorm_fused",
    .compute = bcnorm_fused,
    .tolerances = {{"b_out", kRounded}, {"c_out", kRounded}, {"dt", 1e-4}, {"adt", 1e-4}},
    .trials = {"T=70 K=4 N=128 H=64", "T=1 K=1 N=64 bare=1", "T=701 K=3 N=64 H=7 harsh=1", "T=0 K=1 N=64 H=1"},
    .large_trials = {"T=70000 K=1 N=64 H=23"},
    .huge_trials = {"T=4200000 K=4 N=128 H=8"},
});

const bool kHasSsdExpTrap = add({
    .operation = "ssd_exp_trap",
    .compute = prefill,
    .tolerances = kPrefillTolerances,
    .trials = {"T=70 S=1 H=64 N=128 A=32", "T=520 S=1 H=2 N=128 A=64 init=1",
               "T=300 S=3 H=1 N=64 A=32 init=1 ragged=1 harsh=1", "T=200 S=6 H=6 G=3 N=64 A=16 ragged=1 bare=1",
               "T=128 S=2 H=2 G=2 N=128 A=32 init=1 bare=1", "T=1100 S=1 H=2 N=64 A=16 init=1",
               "T=900 S=3 H=1 N=64 A=32 init=1 ragged=1", "T=260 S=1 H=3 N=128 A=32",
               "T=300 S=2 H=2 G=2 P=128 N=64 A=16 init=1 ragged=1", "T=70 S=1 H=1 P=128 N=128 A=32",
               "T=0 S=2 H=1 N=64 A=16 init=1"},
    .large_trials = {"T=8300 S=1 H=4 N=128 A=32 init=1", "T=3000 S=40 H=12 G=2 N=64 A=32 ragged=1 init=1"},
});

const bool kHasSsdMimoPrefill = add({
    .operation = "ssd_mimo_prefill",
    .compute = prefill,
    .tolerances = kPrefillTolerances,
    .trials = {"T=20 S=1 H=64 N=128 A=32", "T=150 S=1 H=2 N=128 A=64 init=1",
               "T=100 S=3 H=1 N=64 A=32 init=1 ragged=1 harsh=1", "T=70 S=6 H=6 G=3 N=64 A=16 ragged=1 bare=1",
               "T=32 S=2 H=2 G=2 N=128 A=32 init=1 bare=1", "T=270 S=1 H=2 N=64 A=16 init=1",
               "T=230 S=3 H=1 N=64 A=32 init=1 ragged=1", "T=70 S=1 H=3 N=128 A=32",
               "T=90 S=3 H=2 P=128 N=64 A=16 init=1 ragged=1", "T=70 S=1 H=1 P=128 N=128 A=32 init=1",
               "T=0 S=2 H=1 N=64 A=16 init=1"},
    .large_trials = {"T=4100 S=1 H=2 N=128 A=32 init=1", "T=1500 S=40 H=12 G=2 N=64 A=32 ragged=1 init=1"},
});

const bool kHasDecodeSiso = add({
    .operation = "decode_siso",
    .compute = decode,
    .tolerances = kDecodeTolerances,
    .trials = {"T=2 H=64 N=128 A=32", "T=4 S=7 H=6 G=2 N=64 A=32 bare=1 harsh=1 slots=1", "T=2 H=2 P=128 N=128 A=32",
               "T=3 S=4 H=2 P=128 N=64 A=16 slots=1 bf16=1", "T=2 H=1 N=128 A=32 bf16=1"},
    .large_trials = {"T=128 H=16 N=128 A=32"},
    .huge_trials = {"T=2050 H=64 N=128 A=32"},
});

const bool kHasDecodeMimo = add({
    .operation = "decode_mimo",
    .compute = decode,
    .tolerances = kDecodeTolerances,
    .trials = {"T=2 H=64 N=128 A=32", "T=4 S=7 H=6 G=3 N=64 A=16 bare=1 slots=1", "T=1 H=1 N=128 A=64 harsh=1",
               "T=2 H=2 P=128 N=64 A=32", "T=2 H=2 P=128 N=128 A=32 bf16=1", "T=2 H=1 N=64 A=16 bf16=1"},
    .large_trials = {"T=128 S=150 H=16 N=128 A=32 slots=1"},
});

}  // namespace
}  // namespace ptxkit::test::reference
