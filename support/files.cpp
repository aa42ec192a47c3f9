#include "ptxkit/support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <memory>
#include <optional>
#include <random>
#include <system_error>
#include <tuple>

#include "descriptor.h"
#include "leftovers.h"
#include "ptxkit/support/error.h"
#include "ptxkit/support/pages.h"

namespace ptxkit {
namespace {

namespace fs = std::filesystem;
using FileStatus = struct stat;

constexpr std::size_t kChunkBytes = 1 << 16;

[[noreturn]] void throw_unreadable(const fs::path& path) {
  throw Error(fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
}

[[noreturn]] void throw_unwritable(const fs::path& path, int error = errno) {
  throw Error(fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(error)));
}

// Where a path leads.
struct Destination {
  fs::path file;  // No link, though it may not exist yet.
  std::optional<FileStatus> old;
  std::optional<int> descriptor;  // Renaming would take the file from under whoever opened this.

  [[nodiscard]] fs::path folder() const { return file.has_parent_path() ? file.parent_path() : "."; }
  [[nodiscard]] bool is_stream() const { return descriptor || (old && !S_ISREG(old->st_mode)); }
};

Destination destination_of(const fs::path& path) {
  Destination destination{path};
  if (FileStatus old{}; stat(path.c_str(), &old) == 0) {
    destination.old = old;
  } else if (errno != ENOENT || path.empty()) {
    throw_unwritable(path);  // Which covers a cycle of links.
  }
  for (std::error_code ignored; fs::is_symlink(destination.file, ignored);) {
    if (fs::equivalent(destination.folder(), "/proc/self/fd", ignored)) {
      const std::string number = destination.file.filename();
      std::from_chars(number.data(), number.data() + number.size(), destination.descriptor.emplace());
      break;
    }
    destination.file = destination.file.parent_path() / fs::read_symlink(destination.file);
  }
  return destination;
}

bool is_same_file(const fs::path& input, const FileStatus& output) {
  FileStatus status{};
  return (input == "-" ? fstat(STDIN_FILENO, &status) : stat(input.c_str(), &status)) == 0 &&
         status.st_dev == output.st_dev && status.st_ino == output.st_ino;
}

Destination checked_destination(const fs::path& path, const FileKind& kind, std::span<const fs::path> inputs) {
  Destination destination = destination_of(path);
  const std::optional<FileStatus>& old = destination.old;
  if (old && S_ISDIR(old->st_mode)) throw_unwritable(path, EISDIR);
  if (old && S_ISREG(old->st_mode) &&
      std::ranges::any_of(inputs, [&](const fs::path& input) { return is_same_file(input, *old); }))
    throw Error(fmt::format("will not replace {}: it is one of the inputs", path.string()));
  if (destination.is_stream()) return destination;

  if (old && old->st_size > 0 && !kind.recognises(read_file(fs::absolute(path), kChunkBytes - 1))) {
    throw Error(
        fmt::format("will not replace {}: it is not {}; name another file, or remove it", path.string(), kind.name));
  }
  if ((old && access(path.c_str(), W_OK) != 0) || access(destination.folder().c_str(), W_OK | X_OK) != 0)
    throw_unwritable(path);
  return destination;
}

bool write_whole(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t count = write(descriptor, contents.data(), contents.size());
    if (count < 0 && errno != EINTR) return false;
    contents.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

void write_stream(const fs::path& path, const Destination& destination, std::string_view contents) {
  std::fflush(stdout);
  const Descriptor stream(destination.descriptor ? fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0)
                                                 : open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!stream || !write_whole(stream.number(), contents)) throw_unwritable(path);
}

int open_draft(const fs::path& name) {
  const Leftovers leftovers;
  leftovers.paths.insert(name);
  return open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
}

bool fill_draft(int draft, const std::optional<FileStatus>& old, std::string_view contents) {
  if (!old) return write_whole(draft, contents);
  // Only root may keep another's ownership, and some file systems have neither owners nor modes.
  if (fchown(draft, old->st_uid, old->st_gid) != 0) std::ignore = fchown(draft, -1, old->st_gid);
  fchmod(draft, old->st_mode & ALLPERMS);
  // Waiting for the disk is worth it only where there is something to lose.
  return write_whole(draft, contents) && fsync(draft) == 0;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  const bool is_stdin = path == "-";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(is_stdin ? nullptr : std::fopen(path.c_str(), "rbe"),
                                                               std::fclose);
  std::FILE* file = is_stdin ? stdin : opened.get();
  if (file == nullptr) throw_unreadable(path);

  std::string bytes;
  std::error_code no_size;
  const std::size_t size = fs::file_size(path, no_size);
  std::array<char, kChunkBytes> chunk;
  if (!no_size) reserve_pages(bytes, std::min(size, limit + chunk.size()));
  while (bytes.size() <= limit) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (count == 0) break;
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file) != 0) throw_unreadable(path);
  return bytes;
}

void check_output(const fs::path& path, const FileKind& kind, std::span<const fs::path> inputs) {
  checked_destination(path, kind, inputs);
}

void write_file(const fs::path& path, std::string_view contents, const FileKind& kind,
                std::span<const fs::path> inputs) {
  const Destination destination = checked_destination(path, kind, inputs);
  if (destination.is_stream()) return write_stream(path, destination, contents);

  const fs::path name = destination.folder() / fmt::format(".ptxkit-{}-{:08x}.tmp", getpid(), std::random_device{}());
  Descriptor draft(open_draft(name));
  const bool is_written = draft && fill_draft(draft.number(), destination.old, contents) && draft.close() &&
                          std::rename(name.c_str(), destination.file.c_str()) == 0;
  const int error = errno;
  if (!is_written) unlink(name.c_str());
  Leftovers().paths.erase(name);
  if (!is_written) throw_unwritable(path, error);
}

}  // namespace ptxkit
