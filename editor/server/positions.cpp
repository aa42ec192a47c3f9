#include "server/positions.h"

namespace ptxkit::editor {
namespace {

// Those that a byte of UTF-8 starts.
std::uint32_t utf16_units(unsigned char byte) { return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1; }

std::uint64_t count_in(const Json& position, const char* key) {
  const Json& value = position.at(key);
  if (!value.is_number_unsigned()) throw Refusal{Refusal::kInvalidParams, std::string(key) + " must be a whole number"};
  return value;
}

Json position_of(const SourceFile& source, std::uint32_t offset) {
  const std::uint32_t line = source.line_of(offset);
  return {{"line", line - 1}, {"character", utf16_size(source.text({source.line_span(line).begin, offset}))}};
}

}  // namespace

std::uint32_t offset_of(const SourceFile& source, const Json& position) {
  const std::uint64_t line = count_in(position, "line"), character = count_in(position, "character");
  const auto size = static_cast<std::uint32_t>(source.text().size());
  if (line >= source.line_of(size)) return size;
  Span rest = source.line_span(line + 1);
  for (std::uint64_t units = 0; !rest.empty() && (units += utf16_units(source.text()[rest.begin])) <= character;)
    ++rest.begin;
  return rest.begin;
}

Span span_of(const SourceFile& source, const Json& range) {
  const Span span{offset_of(source, range.at("start")), offset_of(source, range.at("end"))};
  if (span.end < span.begin) throw Refusal{Refusal::kInvalidParams, "the range ends before it starts"};
  return span;
}

std::uint32_t utf16_size(std::string_view text) {
  std::uint32_t units = 0;
  for (const char byte : text) units += utf16_units(byte);
  return units;
}

Json range_of(const SourceFile& source, Span span) {
  return {{"start", position_of(source, span.begin)}, {"end", position_of(source, span.end)}};
}

}  // namespace ptxkit::editor
