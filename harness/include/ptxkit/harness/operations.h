// ptxkit's own kernels, by name: run on folders of .npy files, or timed.
#pragma once

#include <filesystem>
#include <functional>

#include "ptxkit/loader/device.h"

namespace ptxkit::harness {

/// Reads `in/NAME.npy` and any `in/params.json`, and writes `out/NAME.npy`. Throws an Error that names what is wrong.
/// Returns the files and scalars in `in` that it had no use for: a misspelt optional tensor would else go unnoticed.
std::vector<std::string> run_operation(std::string_view name, const Device& device, const std::filesystem::path& in,
                                       const std::filesystem::path& out);

struct BenchRequest {
  std::vector<std::string> operations;  ///< None stand for all.
  std::string sizes;                    ///< In place of each operation's own.
  std::string source;                   ///< A folder like ptx/.
  std::vector<std::string> sweeps;      ///< Each is NAME=A,B,C.
  bool compares = false;                ///< With the kernels for Ampere.
  bool is_json = false;
  unsigned timeout_seconds = 30;  ///< For one case.
};

/// Prints a Markdown table, a line at a time, or JSON. Calls `open` only in processes of its own. Returns whether every
/// case ran and was right.
bool run_benchmarks(const BenchRequest& request, const std::function<Device()>& open,
                    const std::function<void(std::string_view text)>& print);

}  // namespace ptxkit::harness
