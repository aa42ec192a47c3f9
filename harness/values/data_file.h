#pragma once

#include <filesystem>
#include <string>

namespace ptxkit::harness {

/// Reads a file, unpacking it if it is gzipped. Throws an Error that names the file and the cause.
std::string read_data_file(const std::filesystem::path& path, std::uint64_t most_bytes);

}  // namespace ptxkit::harness
