#include "values/data_file.h"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "ptxkit/diagnostics/diagnostic.h"

namespace ptxkit::harness {

std::string read_data_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (file == nullptr)
    throw Error(fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  for (int got = 0; (got = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    contents.append(chunk.data(), got);
    if (contents.size() > most_bytes)
      throw Error(fmt::format("cannot read {}: it holds more than {} MiB", path.string(), most_bytes >> 20));
  }
  int status = Z_OK;
  const char* message = gzerror(file.get(), &status);
  // zlib's message starts with the path.
  if (status != Z_OK) throw Error(fmt::format("cannot read {}", message));
  return contents;
}

}  // namespace ptxkit::harness
