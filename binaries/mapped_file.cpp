#include "mapped_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ptxkit/support/error.h"

namespace ptxkit::binaries {

MappedFile::MappedFile(const std::filesystem::path& path) {
  const auto failure = [&](std::string_view why) {
    return Error(fmt::format("cannot read {}: {}", path.string(), why));
  };
  // A thin archive may name anything, and opening a pipe would wait for ever.
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) throw failure(error ? error.message() : "it is no regular file");
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw failure(std::generic_category().message(errno));
  const off_t size = lseek(file, 0, SEEK_END);
  void* const start = size == 0  ? nullptr
                      : size < 0 ? MAP_FAILED
                                 : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  const int cause = errno;
  close(file);
  if (start == MAP_FAILED) throw failure(std::generic_category().message(cause));
  start_ = start;
  size_ = size;
}

MappedFile::~MappedFile() {
  if (start_ != nullptr) munmap(start_, size_);
}

}  // namespace ptxkit::binaries
