#include <numeric>

#include "ptx/reference/reference.h"

namespace ptxkit::test::reference {
namespace {

void oja_update(Problem& given) {
  const Index width = given["w"].width();
  const double lr = given.scalar("lr");
  for (Index at = 0; at < given["y"].data.size(); ++at) {
    const double* x = &given["x"][at * width];
    double* w = &given["w"][at % given["y"].width() * width];
    const double y = given["y"][at] = std::inner_product(x, x + width, w, 0.0);
    for (Index n = 0; n < width; ++n) w[n] += lr * y * (x[n] - y * w[n]);
  }
}

void oja_gated(Problem& given) {
  if (given.has("state_init")) given["state"] = given["state_init"];
  const Index heads = given["q"].shape[1];
  const Index width = given["q"].width();
  const std::vector<std::int64_t>& bounds = given["cu_seqlens"].integers;
  std::vector<double> decay(width, 1);
  for (Index at = 0; at < given["beta"].data.size(); ++at) {
    const Index sequence = std::ranges::upper_bound(bounds, static_cast<std::int64_t>(at / heads)) - bounds.begin() - 1;
    const double* v = &given["v"][at * width];
    double* out = &given["o"][at * width];
    for (Index n = 0; n < width && given.has("g"); ++n) decay[n] = std::exp(given["g"][at * width + n]);
    for (Index row = 0; row < width; ++row) {
      double* w = &given["state"][((sequence * heads + at % heads) * width + row) * width];
      for (Index n = 0; n < width; ++n) w[n] *= decay[n];
      const double error =
          given["beta"][at] * (given["k"][at * width + row] - std::inner_product(v, v + width, w, 0.0));
      const double query = given.scalar("scale") * given["q"][at * width + row];
      for (Index n = 0; n < width; ++n) {
        w[n] += error * v[n];
        out[n] += query * w[n];
      }
    }
  }
}

const bool kHasOjaUpdate = add({
    .operation = "oja_update",
    .compute = oja_update,
    .tolerances = {{"y", 1e-4}, {"w", 1e-4}},
    .trials = {"T=100 M=19 D=128", "T=1 M=130 D=8", "T=9 M=5 D=24", "T=9 M=5 D=256", "T=20 M=2 D=264",
               "T=12 M=1 D=4096"},
    .large_trials = {"T=512 M=600 D=128"},
});

const bool kHasOjaGated = add({
    .operation = "oja_gated",
    .compute = oja_gated,
    .tolerances = {{"o", kChained}, {"state", kChained}},
    .trials = {"T=40 S=1 H=16 K=128", "T=150 S=5 H=2 K=64 ragged=1 init=1", "T=64 S=2 H=1 K=128 init=1 harsh=1",
               "T=400 S=1 H=1 K=64 bare=1", "T=3 S=3 H=16 K=128 init=1", "T=19 S=5 H=2 K=64 ragged=1 bare=1",
               "T=530 S=1 H=1 K=128 init=1", "T=400 S=3 H=1 K=64 init=1 ragged=1 harsh=1", "T=0 S=1 H=1 K=64 init=1"},
    .large_trials = {"T=2600 S=2 H=8 K=128 ragged=1"},
});

}  // namespace
}  // namespace ptxkit::test::reference
