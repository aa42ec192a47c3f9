// NumPy's .npy format, versions 1 to 3: a magic string, a length, a Python dictionary, and the data.
#include <fmt/format.h>
#include <re2/re2.h>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/diagnostics/source.h"
#include "ptxkit/harness/value.h"
#include "ptxkit/support/text.h"
#include "values/data_file.h"
#include "values/numbers.h"

namespace ptxkit::harness {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxHeaderBytes = 4096;
constexpr std::size_t kDataAlignment = 64;

struct NumpyType {
  std::string_view code;
  Type type;
};

constexpr auto kTypes = std::to_array<NumpyType>({{"b1", Type::Pred},
                                                  {"u1", Type::U8},
                                                  {"u2", Type::U16},
                                                  {"u4", Type::U32},
                                                  {"u8", Type::U64},
                                                  {"i1", Type::S8},
                                                  {"i2", Type::S16},
                                                  {"i4", Type::S32},
                                                  {"i8", Type::S64},
                                                  {"f2", Type::F16},
                                                  {"f4", Type::F32},
                                                  {"f8", Type::F64}});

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

Type type_in(const std::string& header) {
  static const HeaderField type("descr", R"((\[|['"][^'"]*['"]))");
  const std::string written = type.in(header);
  if (written == "[") throw Error("it is a structured array; save each field by itself");
  const std::string description = written.substr(1, written.size() - 2);
  const auto* known =
      std::ranges::find(kTypes, description.substr(std::min<std::size_t>(description.size(), 1)), &NumpyType::code);
  if (known == kTypes.end() || description.find_first_of("<>|=") != 0) {
    throw Error(
        fmt::format("its type, {}, is not an integer, a float or a boolean; view() it as one", quote(description)));
  }
  if (description[0] == '>' && bytes_of(known->type) > 1)
    throw Error(fmt::format("it is big-endian; convert it with astype('<{}')", known->code));
  return known->type;
}

Shape shape_in(const std::string& header) {
  static const HeaderField extents("shape", R"(\(([\d\s,L]*)\))");
  static const HeaderField fortran_order("fortran_order", "(True|False)");
  Shape shape;
  const std::string sizes = extents.in(header);
  for (const std::string_view size : split(sizes, " ,L")) {
    const std::optional<std::uint64_t> count = parse_number(size, Type::U64);
    if (!count) throw Error(fmt::format("its header is damaged: {} is no size", quote(size)));
    shape.push_back(*count);
  }
  const bool has_order = std::ranges::count_if(shape, [](std::uint64_t size) { return size > 1; }) > 1;
  if (fortran_order.in(header) == "True" && has_order) {
    throw Error("it is in Fortran order; convert it with numpy.ascontiguousarray");
  }
  return shape;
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
  const std::string header = read_header(file);
  Array array{type_in(header), shape_in(header)};
  const std::uint64_t bytes = Array::bytes_for(array.type, array.shape);
  if (file.is_gzipped() && bytes > kMaxUnpackedBytes)
    throw LimitExceeded(fmt::format("it unpacks to more than {} GiB; gunzip it first", kMaxUnpackedBytes >> 30));
  array.bytes = file.read_bytes(bytes);
  if (const bool has_more = !file.read_text(1).empty(); has_more || array.bytes.size() < bytes) {
    throw Error(fmt::format("it has {}{} of data, but {} needs {}", has_more ? "more than " : "",
                            counted(array.bytes.size(), "byte"), array.describe(), bytes));
  }
  return array;
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  return naming_file(path, [&] { return read_array(DataFile(path)); });
}

Type saved_type_of(Type type) {
  if (std::ranges::count(kTypes, type, &NumpyType::type) > 0) return type;
  return type == Type::TF32 ? Type::F32 : type_named(fmt::format("u{}", 8 * bytes_of(type)));
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  const auto* known = std::ranges::find(kTypes, saved_type_of(array.type), &NumpyType::type);
  const unsigned bytes = bytes_of(array.type);
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", bytes == 1 ? '|' : '<', known->code,
                  fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  header.append(kDataAlignment - 1 - (kMagic.size() + 4 + header.size()) % kDataAlignment, ' ') += '\n';
  std::string contents = fmt::format("{}\1{}{}{}{}", kMagic, '\0', static_cast<char>(header.size()),
                                     static_cast<char>(header.size() >> 8), header);
  write_file(path, contents.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()), kAnyFile);
}

}  // namespace ptxkit::harness
