#pragma once

#include <zlib.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "ptxkit/diagnostics/limit.h"

namespace ptxkit::harness {

/// The most that a gzipped array may unpack to.
inline constexpr std::uint64_t kMaxUnpackedBytes = std::uint64_t{1} << 30;

/// Reads a file piece by piece, unpacking it if it is gzipped. Each Error gives the cause, but not the file's name.
class DataFile {
 public:
  explicit DataFile(const std::filesystem::path& path);

  [[nodiscard]] bool is_gzipped() const { return gzdirect(file_.get()) == 0; }

  /// Both return less where the file ends. Memory is taken for what the file can hold, whatever `count` is.
  std::string read_text(std::uint64_t count) { return read<std::string>(count); }
  std::vector<std::byte> read_bytes(std::uint64_t count) { return read<std::vector<std::byte>>(count); }

 private:
  template <typename Bytes>
  Bytes read(std::uint64_t count);

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::uint64_t most_bytes_ = 0;  // 0 for a pipe.
};

/// Returns `read()`, and adds the file's name to an Error that it throws.
template <typename Read>
auto naming_file(const std::filesystem::path& path, const Read& read) {
  const std::string subject = "cannot read " + path.string() + ": ";
  try {
    return read();
  } catch (const LimitExceeded& limit) {
    throw LimitExceeded(subject + limit.reason());
  } catch (const Error& error) {
    throw Error(subject + error.what());
  }
}

}  // namespace ptxkit::harness
