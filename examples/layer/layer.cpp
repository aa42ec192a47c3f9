// One small Mamba-3 layer within mHC's four residual streams. It takes a prompt by prefill and then some tokens by
// decode, and checks the result against one prefill of them all.
//
// A real layer gets b, c and the step sizes from a projection of its input. Here they are random, and x is the input
// itself.
#include <ptxkit/kernels.h>

#include <cmath>
#include <cstdio>
#include <deque>
#include <numeric>
#include <random>

namespace {

using namespace ptxkit;
using namespace ptxkit::kernels;

constexpr int kPrompt = 75, kTokens = 80;
constexpr int kHeads = 8, kHeadSize = 64, kHidden = kHeads * kHeadSize, kStateSize = 64, kPairs = 16;

std::size_t count_of(const Shape& shape) {
  return std::accumulate(shape.sizes.begin(), shape.sizes.begin() + shape.rank, std::size_t{1}, std::multiplies{});
}

// Owns tensors.
class Arena {
 public:
  explicit Arena(Device device) : device_(std::move(device)) {}

  template <typename T>
  Tensor<T> empty(Shape shape) {
    return {std::get<Buffers<T>>(buffers_).emplace_back(device_.allocate<T>(count_of(shape))), shape};
  }

  template <typename T>
  Tensor<T> upload(const std::vector<T>& values, Shape shape) {
    return {std::get<Buffers<T>>(buffers_).emplace_back(device_.upload(std::span(values))), shape};
  }

  template <typename T>
  Tensor<T> random(Shape shape, float mean, float deviation) {
    std::normal_distribution<float> normal(mean, deviation);
    std::vector<T> values(count_of(shape));
    for (T& value : values) {
      if constexpr (std::is_same_v<T, Bf16>) {
        value = Bf16::from(normal(engine_));
      } else {
        value = normal(engine_);
      }
    }
    return upload(values, shape);
  }

 private:
  template <typename T>
  using Buffers = std::deque<Buffer<T>>;

  Device device_;
  std::tuple<Buffers<Bf16>, Buffers<float>, Buffers<std::int32_t>> buffers_;
  std::mt19937 engine_{1};
};

// Some tokens of a tensor.
template <typename T>
Tensor<T> tokens_of(const Tensor<T>& tensor, int first, int count) {
  Shape shape = tensor.shape;
  shape.sizes[0] = count;
  return {tensor.data + first * (count_of(shape) / count), shape};
}

class Layer {
 public:
  explicit Layer(const Device& device) : library_(device), arena_(device) {}

  MambaState new_state() {
    return {arena_.empty<float>({1, kHeads, kHeadSize, kStateSize}), arena_.empty<float>({1, kHeads, kPairs}),
            arena_.empty<Bf16>({1, kHeads, kStateSize}), arena_.empty<Bf16>({1, kHeads, kHeadSize})};
  }

  /// Takes the first tokens by prefill, or one later token by decode, and writes their rows of `result`.
  void forward(int first, int count, const MambaState& state, const Tensor<Bf16>& result) {
    const auto own = [&](const auto& tensor) { return tokens_of(tensor, first, count); };

    const MhcPre pre{.residual = own(residual_),
                     .fn = fn_,
                     .scale = scale_,
                     .base = base_,
                     .layer_input = arena_.empty<Bf16>({count, kHidden}),
                     .post_mix = arena_.empty<float>({count, 4}),
                     .comb_mix = arena_.empty<float>({count, 4, 4})};
    library_.mhc_pre(pre);

    const BcnormFused norm{.b = own(b_),
                           .c = own(c_),
                           .b_weight = norm_weight_,
                           .c_weight = norm_weight_,
                           .dt_raw = own(dt_raw_),
                           .a_raw = own(a_raw_),
                           .dt_bias = dt_bias_,
                           .b_out = arena_.empty<Bf16>({count, 1, kStateSize}),
                           .c_out = arena_.empty<Bf16>({count, 1, kStateSize}),
                           .dt = arena_.empty<float>({count, kHeads}),
                           .adt = arena_.empty<float>({count, kHeads})};
    library_.bcnorm_fused(norm);

    const MambaInputs inputs{.x = {pre.layer_input.data, {count, kHeads, kHeadSize}},
                             .b = norm.b_out,
                             .c = norm.c_out,
                             .dt = norm.dt,
                             .adt = norm.adt,
                             .trap = own(trap_),
                             .theta = own(theta_),
                             .b_bias = b_bias_,
                             .c_bias = c_bias_};
    const Tensor<Bf16> y = arena_.empty<Bf16>({count, kHeads, kHeadSize});
    if (first == 0) {
      const Tensor<std::int32_t> bounds = arena_.upload<std::int32_t>({0, count}, {2});
      library_.ssd_exp_trap({.inputs = inputs, .cu_seqlens = bounds, .y = y, .state = state});
    } else {
      library_.decode_siso({.inputs = inputs, .state = state, .y = y});
    }

    library_.mhc_post({.x = {y.data, {count, kHidden}},
                       .residual = pre.residual,
                       .post_mix = pre.post_mix,
                       .comb_mix = pre.comb_mix,
                       .out = own(result)});
  }

 private:
  Library library_;
  Arena arena_;
  // The weights.
  Tensor<float> fn_ = arena_.random<float>({24, 4 * kHidden}, 0, 0.03F);
  Tensor<float> scale_ = arena_.random<float>({3}, 0.8F, 0.1F);
  Tensor<float> base_ = arena_.random<float>({24}, 0, 1);
  Tensor<float> norm_weight_ = arena_.random<float>({kStateSize}, 1, 0.2F);
  Tensor<float> dt_bias_ = arena_.random<float>({kHeads}, -3, 0.5F);
  Tensor<float> b_bias_ = arena_.random<float>({kHeads, kStateSize}, 1, 0.3F);
  Tensor<float> c_bias_ = arena_.random<float>({kHeads, kStateSize}, 1, 0.3F);
  // The tokens.
  Tensor<Bf16> residual_ = arena_.random<Bf16>({kTokens, 4, kHidden}, 0, 1);
  Tensor<Bf16> b_ = arena_.random<Bf16>({kTokens, 1, kStateSize}, 0, 1);
  Tensor<Bf16> c_ = arena_.random<Bf16>({kTokens, 1, kStateSize}, 0, 1);
  Tensor<Bf16> dt_raw_ = arena_.random<Bf16>({kTokens, kHeads}, 0, 1);
  Tensor<Bf16> a_raw_ = arena_.random<Bf16>({kTokens, kHeads}, -0.5F, 1.5F);
  Tensor<Bf16> trap_ = arena_.random<Bf16>({kTokens, kHeads}, 0, 1.5F);
  Tensor<Bf16> theta_ = arena_.random<Bf16>({kTokens, kPairs}, 0, 1);
};

double relative_difference(std::span<const Bf16> got, std::span<const Bf16> want) {
  double error = 0;
  double size = 0;
  for (std::size_t at = 0; at < want.size(); ++at) {
    error += std::pow(static_cast<float>(got[at]) - static_cast<float>(want[at]), 2);
    size += std::pow(static_cast<float>(want[at]), 2);
  }
  return std::sqrt(error / size);
}

}  // namespace

int main() {
  try {
    const Device device = Device::best();
    Layer layer(device);
    const Shape shape{kTokens, 4, kHidden};
    Buffer<Bf16> stepped = device.allocate<Bf16>(count_of(shape));
    Buffer<Bf16> at_once = device.allocate<Bf16>(count_of(shape));

    const MambaState state = layer.new_state();
    layer.forward(0, kPrompt, state, {stepped, shape});
    for (int token = kPrompt; token < kTokens; ++token) layer.forward(token, 1, state, {stepped, shape});
    layer.forward(0, kTokens, layer.new_state(), {at_once, shape});

    const std::vector<Bf16> got = stepped.download();
    const std::vector<Bf16> want = at_once.download();
    constexpr std::size_t kDecoded = (kTokens - kPrompt) * 4 * kHidden;
    const double difference =
        std::max(relative_difference(got, want),
                 relative_difference(std::span(got).last(kDecoded), std::span(want).last(kDecoded)));
    std::printf("On %s, prefill and %d decode steps differ from one prefill by %.1e.\n", device.info().name.c_str(),
                kTokens - kPrompt, difference);
    return difference < 1e-2 ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
