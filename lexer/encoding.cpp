// ptxas takes 7-bit text only, even in comments. Editors and shells often save something else.
#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/lexer/lexer.h"

namespace ptxkit {
namespace {

constexpr bool is_forbidden(char byte) { return static_cast<signed char>(byte) <= 0; }

// Tests whole blocks without an early exit, which the compiler turns into vector code.
std::size_t find_forbidden(std::string_view text, std::size_t at) {
  constexpr std::size_t kBlock = 128;
  for (; at + kBlock <= text.size(); at += kBlock) {
    unsigned char found = 0;
    for (std::size_t i = 0; i < kBlock; ++i) found |= static_cast<unsigned char>(is_forbidden(text[at + i]));
    if (found != 0) break;
  }
  while (at < text.size() && !is_forbidden(text[at])) ++at;
  return at;
}

bool looks_like_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
  if (text.size() < 4) return false;
  const auto zero = [&](std::size_t at) { return text[at] == '\0'; };
  return zero(0) == zero(2) && zero(1) == zero(3) && zero(0) != zero(1);
}

std::string_view binary_format(std::string_view text) {
  if (text.starts_with("\177ELF")) return "an ELF object or cubin";
  if (text.starts_with("\x50\xED\x55\xBA")) return "a fatbin";
  if (text.starts_with("\x1F\x8B")) return "gzip data";
  return {};
}

}  // namespace

bool check_encoding(Reporter& reporter) {
  const std::string_view text = reporter.source().text();
  if (text.size() > kMaxSourceBytes) {
    reporter.limit_exceeded({}, fmt::format("the file is larger than {} MiB", kMaxSourceBytes >> 20));
    return false;
  }
  if (looks_like_utf16(text)) {
    reporter.error({}, "the file is encoded as UTF-16, and PTX must be ASCII").help("save it as ASCII");
    return false;
  }
  if (const std::string_view format = binary_format(text); !format.empty()) {
    reporter.error({}, fmt::format("the file is {}, not PTX text", format));
    return false;
  }

  std::size_t at = 0;
  if (text.starts_with("\xEF\xBB\xBF")) {
    reporter.error({0, 3}, "the file starts with a UTF-8 byte-order mark (BOM)").help("save it as ASCII, with no BOM");
    at = 3;
  }
  while ((at = find_forbidden(text, at)) < text.size() && !reporter.stopped()) {
    std::size_t end = at;
    while (end < text.size() && is_forbidden(text[end])) ++end;
    const Span span{static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(end)};
    if (text[at] == '\0') {
      reporter.error(span, "NUL byte inside the file").help("the driver would take it for the end of the text");
      return false;
    }
    reporter.error(span, fmt::format("non-ASCII byte 0x{:02X}", static_cast<unsigned char>(text[at])))
        .help("ptxas accepts only ASCII, even in comments and strings");
    at = std::min(text.find('\n', at), text.size());
  }
  return !reporter.stopped();
}

}  // namespace ptxkit
