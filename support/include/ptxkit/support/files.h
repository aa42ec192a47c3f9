// Reading whole files, and the one way to write one. Each function throws an Error that names the file and the cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace ptxkit {

inline constexpr std::size_t kDefaultReadLimit = std::size_t{1} << 30;

/// Reads a file, or standard input for "-", stopping soon after `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit = kDefaultReadLimit);

/// What an output is, so that a slip on the command line (`--junit *.ptx`) cannot replace a file of another kind.
struct FileKind {
  std::string_view name;                       ///< With its article: "a JUnit report".
  bool (*recognises)(std::string_view start);  ///< Is given at least the first 64 KiB of a file that is not empty.
};

/// For names that we choose, in folders of our own.
inline constexpr FileKind kAnyFile{"a file", [](std::string_view) { return true; }};

/// Throws now what write_file would refuse later: a file that is one of `inputs` by any name, one that is neither
/// empty nor of this kind, a folder, or a place that cannot be written. It changes nothing.
void check_output(const std::filesystem::path& path, const FileKind& kind,
                  std::span<const std::filesystem::path> inputs = {});

/// Makes that check, writes beside the file and renames into place, so that a reader, a crash or a full disk finds the
/// old contents or the new, never a part. The file keeps its permissions, and a link to it stays a link. A device, a
/// pipe or an open descriptor (/dev/stdout) is written to as it is.
void write_file(const std::filesystem::path& path, std::string_view contents, const FileKind& kind,
                std::span<const std::filesystem::path> inputs = {});

}  // namespace ptxkit
