// settings = ("dtype" name | ("dims" | "strides" | "box" | "element_strides") count ("," count)*
//             | "interleave" name | "swizzle" name | "oob_fill" name)* "}"
#include "values/written_map.h"

#include <set>

#include "ptxkit/diagnostics/diagnostic.h"
#include "values/parse_value.h"

namespace ptxkit::harness {
namespace {

using DataType = TensorMapSettings::DataType;

// Each in the order of its enumeration.
const std::vector<std::string> kDataTypes{"u8",  "u16", "u32",  "s32",     "u64",  "s64",     "f16",
                                          "f32", "f64", "bf16", "f32_ftz", "tf32", "tf32_ftz"};
constexpr std::array<std::uint64_t, 13> kDataTypeBytes{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

template <typename Enum>
void take_choice(Scanner& scanner, const std::vector<std::string>& names, Enum& chosen) {
  const auto found = std::ranges::find(names, scanner.peek_word());
  if (found == names.end()) scanner.fail_expecting(one_of(names));
  scanner.word();
  chosen = static_cast<Enum>(found - names.begin());
}

std::vector<std::uint64_t> take_counts(Scanner& scanner) {
  std::vector<std::uint64_t> counts;
  do {
    counts.push_back(parse_count(scanner, "a number"));
  } while (scanner.accept(','));
  return counts;
}

// A type that no map has is moved as its bits.
DataType data_type_of(Type type) {
  const auto found = std::ranges::find(kDataTypes, name_of(type));
  if (found != kDataTypes.end()) return static_cast<DataType>(found - kDataTypes.begin());
  return bytes_of(type) == 1   ? DataType::U8
         : bytes_of(type) == 2 ? DataType::U16
         : bytes_of(type) == 4 ? DataType::U32
                               : DataType::U64;
}

}  // namespace

WrittenMap parse_map_settings(Scanner& scanner) {
  WrittenMap map;
  TensorMapSettings& settings = map.settings;
  std::set<std::string_view> seen;
  const std::uint32_t first = scanner.position();
  while (!scanner.accept('}')) {
    const std::uint32_t begin = scanner.position();
    const std::string_view key = scanner.peek_word();
    if (scanner.accept("dtype")) {
      take_choice(scanner, kDataTypes, settings.dtype);
    } else if (scanner.accept("interleave")) {
      take_choice(scanner, {"none", "16B", "32B"}, settings.interleave);
    } else if (scanner.accept("swizzle")) {
      take_choice(scanner, {"none", "32B", "64B", "128B"}, settings.swizzle);
    } else if (scanner.accept("oob_fill")) {
      take_choice(scanner, {"zero", "nan"}, settings.oob_fill);
    } else if (scanner.accept("dims") || scanner.accept("strides")) {
      (key == "dims" ? settings.dims : settings.strides) = take_counts(scanner);
    } else if (scanner.accept("box") || scanner.accept("element_strides")) {
      (key == "box" ? settings.box : settings.element_strides) = take_counts(scanner);
    } else {
      scanner.fail_expecting("dtype, dims, strides, box, element_strides, interleave, swizzle, oob_fill or '}'");
    }
    if (!seen.insert(key).second) throw Mistake{scanner.since(begin), fmt::format("{} is given twice", quote(key))};
  }
  if (!seen.contains("box")) throw Mistake{scanner.since(first), "a tensor map needs its 'box', as in box 64,32"};
  map.has_dtype = seen.contains("dtype");
  return map;
}

TensorMapSettings WrittenMap::settings_for(const Array& array) const {
  TensorMapSettings all = settings;
  if (!has_dtype) all.dtype = data_type_of(array.type);
  const std::uint64_t element_bytes = kDataTypeBytes.at(static_cast<std::size_t>(all.dtype));
  if (all.dims.empty()) {
    all.dims.assign(array.shape.rbegin(), array.shape.rend());
    if (!all.dims.empty()) all.dims.front() = all.dims.front() * bytes_of(array.type) / element_bytes;
  }
  // A tensor of the array's own rank lies in its rows, even if `dims` takes only a part of each.
  if (all.strides.empty() && all.dims.size() == array.shape.size()) {
    for (std::uint64_t axis = array.shape.size(), stride = bytes_of(array.type); axis > 1; --axis)
      all.strides.push_back(stride *= array.shape[axis - 1]);
  }
  auto reach = static_cast<double>(element_bytes);
  for (std::size_t at = 0; at < all.dims.size() && all.dims[at] > 0; ++at) {
    const bool is_dense = at == 0 || at > all.strides.size();
    reach += static_cast<double>(all.dims[at] - 1) * (is_dense ? reach : static_cast<double>(all.strides[at - 1]));
  }
  if (reach > static_cast<double>(array.bytes.size())) {
    throw Error(fmt::format("cannot make a tensor map: dims and strides reach {:.0f} bytes, but the array has {}",
                            reach, array.bytes.size()));
  }
  return all;
}

}  // namespace ptxkit::harness
