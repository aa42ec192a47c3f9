#pragma once

#include <filesystem>
#include <string_view>

namespace ptxkit::binaries {

/// A regular file's bytes, of which only the pages that are looked at get read.
class MappedFile {
 public:
  /// Throws an Error that names the file and the cause.
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace ptxkit::binaries
