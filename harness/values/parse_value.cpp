// value   = number | buffer | "tensormap" "{" buffer settings
// buffer  = "out" shape | "inout"? array
// array   = "@" path | shape | literal
// shape   = ("[" count "]")+ type
// literal = "[" (number | literal) ("," (number | literal))* ","? "]"
#include "values/parse_value.h"

#include "ptxkit/diagnostics/limit.h"
#include "values/numbers.h"
#include "values/written_map.h"

namespace ptxkit::harness {
namespace {

struct WrittenNumber {
  NumberText text;
  Span span;
};

WrittenNumber take_number(Scanner& scanner) {
  const std::string_view next = scanner.peek_word();
  const bool is_number = next.starts_with("nan") || next.starts_with("inf") || next.find_first_of("0123456789-.") == 0;
  if (!is_number) scanner.fail_expecting("a value such as 5u32, [1f32, 2f32], @x.npy or out [64]f32");
  const std::uint32_t begin = scanner.position();
  const NumberText text = split_suffix(scanner.word());
  return {text, scanner.since(begin)};
}

void append(Array& array, const WrittenNumber& number) {
  const auto& [digits, type] = number.text;
  if (array.type == Type::None) {
    throw Mistake{number.span, fmt::format("{} needs a type at its end, as in 5u32, -1s64 or 1.5f32", quote(digits))};
  }
  if (type != Type::None && type != array.type) {
    throw Mistake{number.span,
                  fmt::format("this is of type {}, in an array of {}", name_of(type), name_of(array.type))};
  }
  const std::optional<std::uint64_t> bits = parse_number(digits, array.type);
  if (!bits)
    throw Mistake{number.span, fmt::format("{} is not a number that {} can hold", quote(digits), name_of(array.type))};
  array.append(*bits);
}

// Adds the numbers of the literal that starts here, `depth` brackets deep.
void take_literal(Scanner& scanner, std::size_t depth, Array& array) {
  Shape& shape = array.shape;
  const std::uint32_t begin = scanner.position();
  scanner.expect('[');
  if (depth == kMaxRank)
    throw Mistake{scanner.since(begin), fmt::format("an array has at most {} dimensions", kMaxRank), kLimitExceeded};
  if (array.bytes.empty()) shape.push_back(0);
  const bool has_rows = array.bytes.empty() ? scanner.rest().starts_with('[') : depth + 1 < shape.size();
  std::uint64_t count = 0;
  do {
    has_rows ? take_literal(scanner, depth + 1, array) : append(array, take_number(scanner));
    ++count;
  } while (scanner.accept(',') && !scanner.rest().starts_with(']'));
  if (!scanner.accept(']')) scanner.fail_expecting("',' or ']'");
  if (shape[depth] != 0 && shape[depth] != count) {
    throw Mistake{scanner.since(begin),
                  fmt::format("this row has {}, but the first has {}", counted(count, "element"), shape[depth])};
  }
  shape[depth] = count;
}

// The first suffix in the literal that starts here. Looking ahead for it saves keeping the numbers' text.
Type type_of_literal(Scanner scanner) {
  std::size_t depth = 0;
  do {
    while (scanner.accept('[')) ++depth;
    if (const Type type = split_suffix(scanner.word()).type; type != Type::None) return type;
    while (depth > 0 && scanner.accept(']')) --depth;
  } while (depth > 0 && (scanner.accept(',') || !scanner.peek_word().empty()));
  return Type::None;
}

Array parse_literal(Scanner& scanner) {
  Array array{type_of_literal(scanner)};
  take_literal(scanner, 0, array);
  return array;
}

// The sizes of a shape have no type, and a literal has at least one.
bool is_at_shape(Scanner scanner) {
  return scanner.accept('[') && scanner.word().find_first_not_of("0123456789") == std::string_view::npos &&
         scanner.accept(']');
}

Array parse_shape(Scanner& scanner) {
  Array array;
  const std::uint32_t begin = scanner.position();
  if (!scanner.rest().starts_with('[')) scanner.fail_expecting("a shape such as [64]f32");
  while (scanner.accept('[')) {
    array.shape.push_back(parse_count(scanner, "a size"));
    scanner.expect(']');
  }
  array.type = type_named(scanner.peek_word());
  if (!is_number_type(array.type)) scanner.fail_expecting("a type such as f32, bf16, s32 or u8");
  scanner.word();
  try {
    Array::bytes_for(array.type, array.shape);
  } catch (const LimitExceeded& limit) {
    throw Mistake{scanner.since(begin), limit.reason(), kLimitExceeded};
  }
  return array;
}

}  // namespace

std::uint64_t parse_count(Scanner& scanner, std::string_view what) {
  const std::optional<std::uint64_t> count = parse_number(scanner.peek_word(), Type::U64);
  if (!count) scanner.fail_expecting(what);
  scanner.word();
  return *count;
}

std::filesystem::path parse_path(Scanner& scanner, std::string_view ends) {
  const bool is_quoted = scanner.accept('"');
  const std::string_view path = scanner.until(is_quoted ? "\"\n" : ends);
  if (path.empty()) scanner.fail_expecting("the name of a file");
  if (is_quoted) scanner.expect('"');
  return path;
}

Value parse_value(Scanner& scanner, std::string_view path_ends) {
  using Kind = Value::Kind;
  if (scanner.accept("tensormap")) {
    scanner.expect('{');
    const std::string_view next = scanner.peek_word();
    if (next != "out" && next != "inout" && !scanner.rest().starts_with('@') && !scanner.rest().starts_with('['))
      scanner.fail_expecting("an array");
    Value value = parse_value(scanner, kPathEnds);
    value.map = parse_map_settings(scanner);
    return value;
  }
  if (scanner.accept("out")) return {Kind::Unwritten, true, parse_shape(scanner)};
  const bool is_output = scanner.accept("inout");
  if (scanner.accept('@')) return {Kind::File, is_output, {}, parse_path(scanner, path_ends)};
  if (is_at_shape(scanner)) return {Kind::Random, is_output, parse_shape(scanner)};
  if (scanner.rest().starts_with('[')) return {Kind::Literal, is_output, parse_literal(scanner)};
  if (is_output) scanner.fail_expecting("an array");
  const WrittenNumber number = take_number(scanner);
  Value scalar{.array = {.type = number.text.type}};
  append(scalar.array, number);
  return scalar;
}

std::vector<Value> parse_values(std::string_view text) {
  // No kernel has as many bytes of parameters.
  constexpr std::size_t kMaxValues = 32768;
  std::vector<Value> values;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  for (Scanner scanner(text, text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0); !scanner.is_at_end();
       scanner.accept(',')) {
    const std::uint32_t begin = scanner.position();
    values.push_back(parse_value(scanner, kPathEnds));
    if (values.size() > kMaxValues)
      throw Mistake{scanner.since(begin), fmt::format("a file has at most {} values", kMaxValues), kLimitExceeded};
  }
  return values;
}

Value parse_argument(const std::string& text, std::size_t position) {
  try {
    Scanner scanner(text);
    Value value = parse_value(scanner, {});
    if (!scanner.is_at_end()) scanner.fail_expecting("the end of the value");
    return value;
  } catch (const Mistake& mistake) {
    const std::string message = fmt::format("argument {}, {}: {}", position, quote(text), mistake.message);
    if (mistake.rule == kLimitExceeded) throw LimitExceeded(message);
    throw Error(message);
  }
}

}  // namespace ptxkit::harness
