#include "ptxkit/harness/operations.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "ptxkit/diagnostics/source.h"
#include "ptxkit/diagnostics/text.h"
#include "ptxkit/harness/value.h"
#include "ptxkit/kernels.h"

namespace ptxkit::harness {

void run_operation(std::string_view name, const Device& device, const std::filesystem::path& in,
                   const std::filesystem::path& out) {
  if (name != "sinkhorn_fused") throw Error(fmt::format("there is no operation {}; try 'sinkhorn_fused'", quote(name)));
  const auto scalars = nlohmann::json::parse(read_file(in / "params.json"), nullptr, false);
  if (!scalars.is_object() || !scalars.value("iters", nlohmann::json()).is_number_unsigned() ||
      scalars["iters"] > UINT32_MAX || !scalars.value("eps", nlohmann::json()).is_number()) {
    throw Error(
        fmt::format("{} must be a JSON object with a count 'iters' and a number 'eps'", (in / "params.json").string()));
  }
  Array tensor = read_npy(in / "logits.npy");
  if (tensor.type != Type::F32 || tensor.shape.size() != 3 || tensor.shape[1] != 4 || tensor.shape[2] != 4) {
    throw Error(fmt::format("logits is {}, but must be [T][4][4]f32", tensor.describe()));
  }
  const auto logits = device.upload(std::span(reinterpret_cast<const float*>(tensor.bytes.data()), tensor.size()));
  auto matrix = device.allocate<float>(tensor.size());
  kernels::SinkhornFused(device).launch(
      {logits, matrix, tensor.shape[0], scalars["iters"].get<std::uint32_t>(), scalars["eps"].get<float>()});
  matrix.download({reinterpret_cast<float*>(tensor.bytes.data()), tensor.size()});
  std::filesystem::create_directories(out);
  write_npy(out / "matrix.npy", tensor);
}

}  // namespace ptxkit::harness
