// descr = "'" byte-order kind size unit? "'" | "[" ("(" name "," descr ("," shape)? ")" ","?)* "]"
#include "values/npy_element.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

struct NumpyType {
  std::string_view code;
  Type type;
};

constexpr auto kNumpyTypes = std::to_array<NumpyType>({{"b1", Type::Pred},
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

// Read, but never written: times, and what ml_dtypes saves for bfloat16 and the 8-bit floats.
constexpr auto kBorrowedTypes = std::to_array<NumpyType>(
    {{"M8", Type::S64}, {"m8", Type::S64}, {"V1", Type::B8}, {"V2", Type::B16}, {"f1", Type::B8}});

[[noreturn]] void fail_descr() { throw Error("its header is damaged: it has no valid 'descr'"); }

NpyElement plain_element(const std::string& descr) {
  static const RE2 plain(R"(([<>|=])(([a-zA-Z])(\d+))(?:\[\w+\])?)", RE2::Latin1);
  char order = 0;
  char kind = 0;
  std::string code;
  std::uint32_t size = 0;
  if (RE2::FullMatch(descr, plain, &order, &code, &kind, &size)) {
    const bool is_big = order == '>';
    for (const auto types : {std::span<const NumpyType>(kNumpyTypes), std::span<const NumpyType>(kBorrowedTypes)}) {
      const auto known = std::ranges::find(types, code, &NumpyType::code);
      if (known != types.end()) return {known->type, {}, is_big && size > 1};
    }
    if (code == "c8" || code == "c16") return {code == "c8" ? Type::F32 : Type::F64, 2, is_big};
    if (kind == 'V' || kind == 'S') return {Type::B8, size};
    if (kind == 'U') return {Type::U32, size, is_big};
  }
  throw Error(descr.ends_with('O')
                  ? "it holds Python objects; convert it with astype() to a type of numbers"
                  : fmt::format("a GPU has no type like its {}; convert it with astype()", quote(descr)));
}

// NumPy lists a struct's padding as fields, so the sizes add up to its own.
NpyElement take_element(re2::StringPiece& text, std::size_t depth) {
  static const RE2 plain(R"(\s*['"]([^'"]*)['"])", RE2::Latin1);
  static const RE2 list_start(R"(\s*\[)", RE2::Latin1);
  static const RE2 list_end(R"(\s*\])", RE2::Latin1);
  static const RE2 field_start(
      fmt::format(R"(\s*\(\s*(?:{0}|\({0},\s*{0}\))\s*,)", R"((?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"))"), RE2::Latin1);
  static const RE2 field_end(R"(\s*(?:,\s*\(([\d\s,]*)\)\s*)?\)\s*,?)", RE2::Latin1);
  static const RE2 number(R"((\d+))", RE2::Latin1);

  if (std::string descr; RE2::Consume(&text, plain, &descr)) return plain_element(descr);
  if (depth == kMaxRank || !RE2::Consume(&text, list_start)) fail_descr();
  std::uint64_t bytes = 0;
  while (!RE2::Consume(&text, list_end)) {
    if (!RE2::Consume(&text, field_start)) fail_descr();
    const NpyElement field = take_element(text, depth + 1);
    if (field.is_big_endian)
      throw Error("it is a structured array with a big-endian field; convert it with astype(dtype.newbyteorder('<'))");
    re2::StringPiece sizes;
    if (!RE2::Consume(&text, field_end, &sizes)) fail_descr();
    Shape shape{field.parts.value_or(1)};
    for (std::uint64_t size = 0; RE2::FindAndConsume(&sizes, number, &size);) shape.push_back(size);
    bytes += Array::bytes_for(field.type, shape);
  }
  return {Type::B8, bytes};
}

}  // namespace

NpyElement parse_npy_element(std::string_view text) {
  re2::StringPiece rest(text.data(), text.size());
  return take_element(rest, 0);
}

Type saved_type_of(Type type) {
  if (std::ranges::count(kNumpyTypes, type, &NumpyType::type) > 0) return type;
  return type == Type::TF32 ? Type::F32 : type_named(fmt::format("u{}", 8 * bytes_of(type)));
}

std::string npy_descr_of(Type type) {
  const auto* known = std::ranges::find(kNumpyTypes, saved_type_of(type), &NumpyType::type);
  return fmt::format("{}{}", bytes_of(type) == 1 ? '|' : '<', known->code);
}

}  // namespace ptxkit::harness
