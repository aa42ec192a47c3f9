#include <numeric>

#include "ptx/reference/reference.h"

namespace ptxkit::test::reference {
namespace {

using Matrix = std::span<double, 16>;

// `across` steps from one row or column to the next, and `along` through it.
void normalize(Matrix matrix, Index across, Index along, double eps) {
  for (Index line = 0; line < 4; ++line) {
    double sum = eps;
    for (Index at = 0; at < 4; ++at) sum += matrix[line * across + at * along];
    for (Index at = 0; at < 4; ++at) matrix[line * across + at * along] /= sum;
  }
}

void sinkhorn(const double* logits, Matrix matrix, double iters, double eps) {
  for (Index at = 0; at < 16; ++at)
    matrix[at] = std::exp(logits[at] - std::ranges::max(std::span(logits + at / 4 * 4, 4)));
  normalize(matrix, 4, 1, 0);
  for (double& value : matrix) value += eps;
  for (int round = 0; round < iters; ++round) {
    if (round > 0) normalize(matrix, 4, 1, eps);
    normalize(matrix, 1, 4, eps);
  }
}

void sinkhorn_fused(Problem& given) {
  for (Index first = 0; first < given["logits"].data.size(); first += 16)
    sinkhorn(&given["logits"][first], Matrix(&given["matrix"][first], 16), given.scalar("iters"), given.scalar("eps"));
}

void mhc_pre(Problem& given) {
  const Index channels = given["residual"].width();
  Values& layer_input = given["layer_input"];
  for (Index token = 0; token < given["residual"].shape[0]; ++token) {
    const std::span values(&given["residual"][token * 4 * channels], 4 * channels);
    const double inverse = inverse_rms(values, given.scalar("rms_eps"));
    std::array<double, 24> logits{};
    for (Index mix = 0; mix < logits.size(); ++mix) {
      const double h =
          std::inner_product(values.begin(), values.end(), &given["fn"][mix * values.size()], 0.0) * inverse;
      logits[mix] = h * given["scale"][std::min<Index>(mix / 4, 2)] + given["base"][mix];
    }
    for (Index stream = 0; stream < 4; ++stream) {
      const double pre = sigmoid(logits[stream]) + given.scalar("pre_eps");
      for (Index at = 0; at < channels; ++at)
        layer_input[token * channels + at] += pre * values[stream * channels + at];
      given["post_mix"][token * 4 + stream] = given.scalar("post_mult") * sigmoid(logits[4 + stream]);
    }
    sinkhorn(&logits[8], Matrix(&given["comb_mix"][token * 16], 16), given.scalar("iters"),
             given.scalar("sinkhorn_eps"));
  }
}

void mhc_post(Problem& given) {
  const Values &x = given["x"], &residual = given["residual"], &post = given["post_mix"], &comb = given["comb_mix"];
  Values& out = given["out"];
  for (Index row = 0; row < post.data.size(); ++row) {
    const Index token = row / 4;
    for (Index at = 0; at < x.width(); ++at) {
      double& sum = out[row * x.width() + at] = post[row] * x[token * x.width() + at];
      for (Index from = token * 4; from < token * 4 + 4; ++from)
        sum += comb[from * 4 + row % 4] * residual[from * x.width() + at];
    }
  }
}

const bool kHasSinkhornFused = add({
    .operation = "sinkhorn_fused",
    .compute = sinkhorn_fused,
    .tolerances = {{"matrix", 1e-5}},
    .trials = {"T=1000 iters=20", "T=1 iters=1", "T=66001 iters=2 harsh=1"},
    .huge_trials = {"T=67200000 iters=1"},
});

const bool kHasMhcPre = add({
    .operation = "mhc_pre",
    .compute = mhc_pre,
    .tolerances = {{"layer_input", kRounded}, {"post_mix", 1e-3}, {"comb_mix", 1e-3}},
    .trials = {"T=3 C=7168", "T=1 C=64", "T=265 C=448 harsh=1", "T=13 C=1088", "T=2 C=32768"},
    .large_trials = {"T=1100 C=7168", "T=70000 C=64"},
    .huge_trials = {"T=131200 C=4096"},
});

const bool kHasMhcPost = add({
    .operation = "mhc_post",
    .compute = mhc_post,
    .tolerances = {{"out", kRounded}},
    .trials = {"T=3 C=7168", "T=1 C=64", "T=37 C=192", "T=2 C=1088"},
    .large_trials = {"T=70000 C=64"},
    .huge_trials = {"T=131200 C=4096"},
});

}  // namespace
}  // namespace ptxkit::test::reference
