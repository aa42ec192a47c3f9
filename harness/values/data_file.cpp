#include "values/data_file.h"

#include <algorithm>

namespace ptxkit::harness {

DataFile::DataFile(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
  constexpr std::uint64_t kBestDeflateRatio = 1032;
  if (file_ == nullptr) throw Error(std::generic_category().message(errno));
  std::error_code no_size;
  const std::uint64_t size = std::filesystem::file_size(path, no_size);
  if (!no_size) most_bytes_ = is_gzipped() ? size * kBestDeflateRatio : size;
}

template <typename Bytes>
Bytes DataFile::read(std::uint64_t count) {
  constexpr std::uint64_t kChunkBytes = 1 << 16;
  Bytes bytes;
  bytes.reserve(std::min(count, most_bytes_ + kChunkBytes));
  for (int got = 1; got > 0 && bytes.size() < count;) {
    const std::size_t before = bytes.size();
    bytes.resize(std::min(count, before + kChunkBytes));
    got = gzread(file_.get(), bytes.data() + before, bytes.size() - before);
    bytes.resize(before + std::max(got, 0));
  }
  int status = Z_OK;
  const std::string message = gzerror(file_.get(), &status);
  // zlib's message starts with the path.
  if (status != Z_OK) throw Error(message.substr(message.rfind(':') == std::string::npos ? 0 : message.rfind(':') + 2));
  return bytes;
}

template std::string DataFile::read(std::uint64_t);
template std::vector<std::byte> DataFile::read(std::uint64_t);

}  // namespace ptxkit::harness
