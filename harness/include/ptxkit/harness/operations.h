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

/// Prints a Markdown table, a line at a time. No names stand for all.
void run_benchmarks(std::span<const std::string> names, const Device& device,
                    const std::function<void(std::string_view line)>& print);

}  // namespace ptxkit::harness
