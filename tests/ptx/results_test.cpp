// Every operation and variant against plain C++.
#include "ptx/trial.h"
#include "support/catch.h"

namespace ptxkit::test {
namespace {

constexpr std::size_t kMargin = 4096;

// The first of each operation is at a benchmark's widths.
const std::vector<Trial> kTrials{
    {"bcnorm_fused", "T=70 K=4 N=128 H=64"},
    {"bcnorm_fused", "T=1 K=1 N=64 bare=1"},
    {"bcnorm_fused", "T=701 K=3 N=64 H=7 harsh=1"},
    {"bcnorm_fused", "T=0 K=1 N=64 H=1"},
    {"ssd_exp_trap", "T=70 S=1 H=64 N=128 A=32"},
    {"ssd_exp_trap", "T=520 S=1 H=2 N=128 A=64 init=1"},
    {"ssd_exp_trap", "T=300 S=3 H=1 N=64 A=32 init=1 ragged=1 harsh=1"},
    {"ssd_exp_trap", "T=200 S=6 H=6 G=3 N=64 A=16 ragged=1 bare=1"},
    {"ssd_exp_trap", "T=128 S=2 H=2 G=2 N=128 A=32 init=1 bare=1"},
    {"ssd_exp_trap", "T=0 S=2 H=1 N=64 A=16 init=1"},
    {"ssd_mimo_prefill", "T=20 S=1 H=64 N=128 A=32"},
    {"ssd_mimo_prefill", "T=150 S=1 H=2 N=128 A=64 init=1"},
    {"ssd_mimo_prefill", "T=100 S=3 H=1 N=64 A=32 init=1 ragged=1 harsh=1"},
    {"ssd_mimo_prefill", "T=70 S=6 H=6 G=3 N=64 A=16 ragged=1 bare=1"},
    {"ssd_mimo_prefill", "T=32 S=2 H=2 G=2 N=128 A=32 init=1 bare=1"},
    {"ssd_mimo_prefill", "T=0 S=2 H=1 N=64 A=16 init=1"},
    {"decode_siso", "T=2 H=64 N=128 A=32"},
    {"decode_siso", "T=4 S=7 H=6 G=2 N=64 A=32 bare=1 harsh=1"},
    {"decode_mimo", "T=2 H=64 N=128 A=32"},
    {"decode_mimo", "T=4 S=7 H=6 G=3 N=64 A=16 bare=1"},
    {"decode_mimo", "T=1 H=1 N=128 A=64 harsh=1"},
    {"sinkhorn_fused", "T=1000 iters=20"},
    {"sinkhorn_fused", "T=1 iters=1"},
    {"sinkhorn_fused", "T=66001 iters=2 harsh=1"},
    {"mhc_pre", "T=3 C=7168"},
    {"mhc_pre", "T=1 C=64"},
    {"mhc_pre", "T=265 C=448 harsh=1"},
    {"mhc_post", "T=3 C=7168"},
    {"mhc_post", "T=1 C=64"},
    {"mhc_post", "T=37 C=192"},
    {"mhc_post", "T=2 C=1088"},
    {"engram_hash", "T=1000 S=8 L=2 n=3 K=8 rows=646400 ragged=1"},
    {"engram_hash", "T=1 S=1 L=1 n=2 K=1 rows=1 bare=1"},
    {"engram_hash", "T=258 S=200 L=3 n=4 K=5 rows=2147483647 ragged=1"},
    {"engram_hash", "T=9 S=9 L=7 n=3 K=21 rows=3"},
    {"engram_hash", "T=66000 S=3 L=1 n=2 K=4 rows=65536 bare=1"},
    {"engram_hash", "T=300 S=5 L=1 n=4 K=4 rows=90000000 bare=1"},
    {"engram_lookup", "T=40 J=24 E=256 rows=500"},
    {"engram_lookup", "T=66000 J=1 E=8 rows=9 harsh=1"},
    {"engram_lookup", "T=7 J=3 E=104 rows=9 harsh=1"},
    {"engram_lookup", "T=5 J=1 E=2056 rows=3"},
    {"oja_update", "T=100 M=19 D=128"},
    {"oja_update", "T=1 M=130 D=8"},
    {"oja_update", "T=9 M=5 D=24"},
    {"oja_update", "T=9 M=5 D=256"},
    {"oja_update", "T=20 M=2 D=264"},
    {"oja_update", "T=12 M=1 D=4096"},
    {"oja_gated", "T=40 S=1 H=16 K=128"},
    {"oja_gated", "T=150 S=5 H=2 K=64 ragged=1 init=1"},
    {"oja_gated", "T=64 S=2 H=1 K=128 init=1 harsh=1"},
    {"oja_gated", "T=400 S=1 H=1 K=64 bare=1"},
    {"oja_gated", "T=3 S=3 H=16 K=128 init=1"},
    {"oja_gated", "T=19 S=5 H=2 K=64 ragged=1 bare=1"},
    {"oja_gated", "T=0 S=1 H=1 K=64 init=1"},
};

// Too slow for the emulator at every commit: more than 65,535 blocks, long sequences, and several of mhc_pre's slabs.
const std::vector<Trial> kLargeTrials{
    {"bcnorm_fused", "T=70000 K=1 N=64 H=23"},
    {"ssd_exp_trap", "T=8300 S=1 H=4 N=128 A=32 init=1"},
    {"ssd_exp_trap", "T=3000 S=40 H=12 G=2 N=64 A=32 ragged=1 init=1"},
    {"ssd_mimo_prefill", "T=4100 S=1 H=2 N=128 A=32 init=1"},
    {"ssd_mimo_prefill", "T=1500 S=40 H=12 G=2 N=64 A=32 ragged=1 init=1"},
    {"decode_siso", "T=128 H=16 N=128 A=32"},
    {"decode_mimo", "T=128 S=150 H=16 N=128 A=32"},
    {"mhc_pre", "T=1100 C=7168"},
    {"mhc_pre", "T=70000 C=64"},
    {"mhc_post", "T=70000 C=64"},
    {"oja_update", "T=512 M=600 D=128"},
    {"oja_gated", "T=2600 S=2 H=8 K=128 ragged=1"},
};

// A tensor of each passes 4 GiB.
const std::vector<Trial> kHugeTrials{
    {"bcnorm_fused", "T=4200000 K=4 N=128 H=8"},
    {"sinkhorn_fused", "T=67200000 iters=1"},
    {"mhc_pre", "T=131200 C=4096"},
    {"mhc_post", "T=131200 C=4096"},
    {"decode_siso", "T=2050 H=64 N=128 A=32"},
    {"engram_lookup", "T=131200 J=16 E=1024 rows=1000"},
};

void check_all(const Device& device, const std::vector<Trial>& trials, std::size_t margin,
               std::size_t last_tokens = 0) {
  for (const Trial& trial : trials)
    check_against_reference(device, {trial.operation, trial.sizes, margin, last_tokens});
}

}  // namespace

TEST_CASE("the operations are right, and touch nothing outside their tensors", "[exact]") {
  check_all(Device::cpu(), kTrials, 0);
}

TEST_CASE("the operations are right with the least exact approximations", "[inexact]") {
  const auto approximations = GENERATE(Approximations::Larger, Approximations::Smaller, Approximations::Mixed);
  check_all(Device::cpu({.sanitize = false, .approximations = approximations}), kTrials, kMargin);
}

TEST_CASE("the operations are right on a GPU", "[gpu]") {
  const Device device = Device::cuda();
  check_all(device, kTrials, kMargin);
  check_all(device, kLargeTrials, kMargin);
  check_all(device, kHugeTrials, 0, 3);
}

TEST_CASE("large trials on the emulator", "[.large]") { check_all(Device::cpu(), kLargeTrials, 0); }

// Each needs up to 26 GB of memory; choose one with -c NAME.
TEST_CASE("huge trials on the emulator", "[.huge]") {
  for (const Trial& trial : kHugeTrials) {
    DYNAMIC_SECTION(trial.operation) { check_all(Device::cpu({.sanitize = false}), {trial}, 0, 3); }
  }
}

}  // namespace ptxkit::test
