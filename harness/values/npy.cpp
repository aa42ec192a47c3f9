// NumPy's .npy format, versions 1 to 3: a magic string, a length, a Python dictionary, and the data.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/diagnostics/source.h"
#include "ptxkit/harness/value.h"
#include "ptxkit/support/text.h"
#include "values/data_file.h"
#include "values/npy_element.h"
#include "values/numbers.h"

namespace ptxkit::harness {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeaderBytes = 4096;
constexpr std::size_t kDataAlignment = 64;

constexpr FileKind kNpyFile{"an .npy file", [](std::string_view start) { return start.starts_with(kMagic); }};

// The part of a key's value that the pattern captures.
class HeaderField {
 public:
  HeaderField(std::string_view key, std::string_view pattern)
      : key_(key), regex_(fmt::format(R"(['"]{}['"]\s*:\s*{})", key, pattern), RE2::Latin1) {}

  [[nodiscard]] std::string in(const std::string& header) const {
    std::string value;
    if (!RE2::PartialMatch(header, regex_, &value))
      throw Error(fmt::format("its header is damaged: it has no valid '{}'", key_));
    return value;
  }

 private:
  std::string_view key_;
  RE2 regex_;
};

Shape shape_in(const std::string& header) {
  static const HeaderField extents("shape", R"(\(([\d\s,L]*)\))");
  Shape shape;
  const std::string sizes = extents.in(header);
  for (const std::string_view size : split(sizes, " ,L")) {
    const std::optional<std::uint64_t> count = parse_number(size, Type::U64);
    if (!count) throw Error(fmt::format("its header is damaged: {} is no size", quote(size)));
    shape.push_back(*count);
  }
  return shape;
}

// In Fortran order the first index runs fastest.
std::vector<std::byte> in_row_major_order(std::span<const std::byte> bytes, const Shape& shape, std::size_t element) {
  Shape strides{element};
  for (const std::uint64_t size : shape) strides.push_back(strides.back() * size);
  std::vector<std::byte> ordered(bytes.size());
  Shape index(shape.size());
  for (std::size_t to = 0, from = 0; to < bytes.size(); to += element) {
    std::copy_n(&bytes[from], element, &ordered[to]);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      index[axis] = 0;
      from -= strides[axis + 1];
    }
  }
  return ordered;
}

void reverse_each(std::span<std::byte> bytes, std::size_t element) {
  for (std::size_t at = 0; at < bytes.size(); at += element) std::ranges::reverse(bytes.subspan(at, element));
}

std::string read_header(DataFile& file) {
  const std::string magic = file.read_text(kMagic.size());
  if (magic.starts_with("PK")) throw Error("it is an .npz archive; save each array with numpy.save");
  if (magic != kMagic) throw Error("it is not an .npy file");
  const auto take = [&](std::size_t count) {
    std::string text = file.read_text(count);
    if (text.size() < count) throw Error("it ends within its header");
    return text;
  };
  const auto version = static_cast<unsigned char>(take(2)[0]);
  if (version < 1 || version > 3) throw Error(fmt::format("it has format version {}, and 1 to 3 are known", version));
  std::uint32_t length = 0;
  take(version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  if (length > kMaxHeaderBytes)
    throw Error(fmt::format("its header claims {} bytes, more than a plain array needs", length));
  return take(length);
}

// No more is read than the header calls for, however much the file would unpack to.
Array read_array(DataFile file) {
  static const HeaderField descr("descr", "((?s).*)");
  static const HeaderField fortran_order("fortran_order", "(True|False)");
  const std::string header = read_header(file);
  const NpyElement element = parse_npy_element(descr.in(header));
  const Shape shape = shape_in(header);
  const bool is_column_major = fortran_order.in(header) == "True";
  Array array{element.type, shape};
  if (element.parts) array.shape.push_back(*element.parts);
  const std::uint64_t bytes = Array::bytes_for(array.type, array.shape);
  if (file.is_gzipped() && bytes > kMaxUnpackedBytes)
    throw LimitExceeded(fmt::format("it unpacks to more than {} GiB; gunzip it first", kMaxUnpackedBytes >> 30));
  array.bytes = file.read_bytes(bytes);
  if (const bool has_more = !file.read_text(1).empty(); has_more || array.bytes.size() < bytes) {
    throw Error(fmt::format("it has {}{} of data, but {} needs {}", has_more ? "more than " : "",
                            counted(array.bytes.size(), "byte"), array.describe(), bytes));
  }
  if (element.is_big_endian) reverse_each(array.bytes, bytes_of(array.type));
  if (is_column_major)
    array.bytes = in_row_major_order(array.bytes, shape, bytes_of(array.type) * element.parts.value_or(1));
  return array;
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  return naming_file(path, [&] { return read_array(DataFile(path)); });
}

void check_npy_output(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs) {
  check_output(path, kNpyFile, inputs);
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", npy_descr_of(array.type),
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  header.append(kDataAlignment - 1 - (kMagic.size() + 4 + header.size()) % kDataAlignment, ' ') += '\n';
  std::string contents = fmt::format("{}\1{}{}{}{}", kMagic, '\0', static_cast<char>(header.size()),
                                     static_cast<char>(header.size() >> 8), header);
  write_file(path, contents.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()), kNpyFile);
}

}  // namespace ptxkit::harness
