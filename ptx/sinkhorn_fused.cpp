#include "ptxkit/kernels.h"

namespace ptxkit::kernels {
namespace {

constexpr const char* kSource =
#include "sinkhorn_fused.inc"
    ;

constexpr std::size_t kBlockThreads = 128;
constexpr std::uint64_t kRowBytes = 16;

}  // namespace

SinkhornFused::SinkhornFused(const Device& device)
    : kernel_(device.load(verify(kSource, {.name = "sinkhorn_fused.ptx"}))
                  .kernel<void(const float*, float*, std::uint64_t, std::uint32_t, float)>("sinkhorn_fused")) {}

void SinkhornFused::launch(const Arguments& arguments, const Stream& stream) const {
  const auto& [logits, matrix, count, iters, eps] = arguments;
  if (iters < 1) throw Error("sinkhorn_fused: iters must be at least 1");
  if (count == 0) return;
  for (const std::uint64_t address : {logits.address(), matrix.address()}) {
    if (address == 0 || address % kRowBytes != 0)
      throw Error("sinkhorn_fused: logits and matrix must be non-null and aligned to 16 bytes");
  }
  kernel_.launch({.grid = (count - 1) / kBlockThreads + 1, .block = kBlockThreads, .stream = stream}, logits, matrix,
                 count, iters, eps);
}

}  // namespace ptxkit::kernels
