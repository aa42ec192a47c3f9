// NumPy's .npy format, versions 1 to 3: a magic string, a length, a Python dictionary, and the data.
#include <fmt/format.h>

#include <cstring>
#include <regex>
#include <utility>

#include "ptxkit/diagnostics/diagnostic.h"
#include "ptxkit/diagnostics/source.h"
#include "ptxkit/diagnostics/text.h"
#include "ptxkit/harness/value.h"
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

std::string field(const std::string& header, std::string_view key, std::string_view pattern) {
  std::smatch match;
  if (!std::regex_search(header, match, std::regex(fmt::format(R"(['"]{}['"]\s*:\s*{})", key, pattern)))) {
    throw Error(fmt::format("its header is damaged: it has no valid '{}'", key));
  }
  return match[1];
}

Type type_in(const std::string& header) {
  const std::string written = field(header, "descr", R"((\[|['"][^'"]*['"]))");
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
  Shape shape;
  const std::string sizes = field(header, "shape", R"(\(([\d\s,L]*)\))");
  for (const std::string_view size : split(sizes, " ,L")) {
    const std::optional<std::uint64_t> count = parse_number(size, Type::U64);
    if (!count) throw Error(fmt::format("its header is damaged: {} is no size", quote(size)));
    shape.push_back(*count);
  }
  const bool has_order = std::ranges::count_if(shape, [](std::uint64_t size) { return size > 1; }) > 1;
  if (field(header, "fortran_order", "(True|False)") == "True" && has_order) {
    throw Error("it is in Fortran order; convert it with numpy.ascontiguousarray");
  }
  return shape;
}

Array parse_npy(std::string_view file) {
  if (file.starts_with("PK")) throw Error("it is an .npz archive; save each array with numpy.save");
  if (!file.starts_with(kMagic)) throw Error("it is not an .npy file");
  const auto take = [&](std::size_t count) {
    if (count > file.size()) throw Error("it ends within its header");
    return std::exchange(file, file.substr(count)).substr(0, count);
  };
  const auto version = static_cast<unsigned char>(take(kMagic.size() + 2)[kMagic.size()]);
  if (version < 1 || version > 3) throw Error(fmt::format("it has format version {}, and 1 to 3 are known", version));
  std::uint32_t length = 0;
  take(version == 1 ? 2 : 4).copy(reinterpret_cast<char*>(&length), sizeof length);
  if (length > kMaxHeaderBytes)
    throw Error(fmt::format("its header claims {} bytes, more than a plain array needs", length));
  const std::string header(take(length));

  Array array{type_in(header), shape_in(header)};
  const std::uint64_t bytes = Array::bytes_for(array.type, array.shape);
  if (file.size() != bytes)
    throw Error(
        fmt::format("it has {} of data, but {} needs {}", counted(file.size(), "byte"), array.describe(), bytes));
  const std::span data = std::as_bytes(std::span(file));
  array.bytes.assign(data.begin(), data.end());
  return array;
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  const std::string contents = read_data_file(path, kMaxArrayBytes + kMaxHeaderBytes);
  try {
    return parse_npy(contents);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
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
  write_file(path, contents.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()));
}

}  // namespace ptxkit::harness
