// An operation on a folder of .npy files.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "operations/operands.h"
#include "ptxkit/diagnostics/source.h"
#include "ptxkit/harness/operations.h"
#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

ByName<double> read_scalars(const std::filesystem::path& path) {
  if (!exists(symlink_status(path))) return {};
  std::set<std::string> keys;
  std::string key;
  // A callback that refuses nested values keeps a deep file from costing anything.
  const auto is_flat = [&](int depth, nlohmann::json::parse_event_t event, const nlohmann::json& parsed) {
    if (depth > 1) throw Error(fmt::format("{} must be a flat object of numbers", path.string()));
    if (event == nlohmann::json::parse_event_t::key && !keys.insert(key = parsed.get<std::string>()).second)
      throw Error(fmt::format("{} has {} twice", path.string(), quote(key)));
    if (event == nlohmann::json::parse_event_t::value && depth == 1 && !keys.empty() && !parsed.is_number() &&
        !parsed.is_boolean())
      throw Error(fmt::format("{} must be a flat object of numbers, but {} is {}", path.string(), quote(key),
                              quote(parsed.dump())));
    return true;
  };
  try {
    return nlohmann::json::parse(read_file(path), is_flat).get<ByName<double>>();
  } catch (const nlohmann::json::exception& error) {
    throw Error(fmt::format("{} must be a flat object of numbers: {}", path.string(), printable(error.what())));
  }
}

Array widened(const Array& array) {
  if (array.type != Type::BF16) return array;
  Array wide{Type::F32, array.shape};
  wide.bytes.reserve(2 * array.bytes.size());
  for (std::size_t at = 0; at < array.size(); ++at) wide.append(array.bits_at(at) << 16);
  return wide;
}

}  // namespace

std::vector<std::string> run_operation(std::string_view name, const Device& device, const std::filesystem::path& in,
                                       const std::filesystem::path& out) {
  const kernels::Schema& schema = kernels::schema_named(name);
  if (!is_directory(in)) throw Error(fmt::format("there is no folder {}", in.string()));
  std::vector<std::filesystem::path> inputs;
  const auto read_tensor = [&](const std::string& tensor) {
    const std::filesystem::path path = in / (tensor + ".npy");
    return exists(symlink_status(path)) ? std::optional(read_npy(inputs.emplace_back(path))) : std::nullopt;
  };
  Source source{read_tensor, read_scalars(in / "params.json")};
  const Operands tensors(schema, device, source);
  tensors.launch(kernels::Library(device));
  device.synchronize();

  for (const kernels::ScalarSchema& scalar : schema.scalars) source.scalars.erase(std::string(scalar.name));
  if (schema.batch_offset) source.scalars.erase("batch");
  std::vector<std::string> unused;
  for (const auto& [scalar, value] : source.scalars) unused.push_back(scalar);
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(in)) {
    if (file.extension() == ".npy" && !tensors.all().contains(file.stem().string())) unused.push_back(file.filename());
  }
  std::ranges::sort(unused);

  std::filesystem::create_directories(out);
  for (const auto& [tensor, operand] : tensors.all()) {
    if (operand.is_written()) check_npy_output(out / (tensor + ".npy"), inputs);
  }
  for (const auto& [tensor, operand] : tensors.all()) {
    if (operand.is_written()) write_npy(out / (tensor + ".npy"), widened(tensors.download(operand)));
  }
  return unused;
}

}  // namespace ptxkit::harness
