// Reads the words and marks that values and test blocks are made of.
#pragma once

#include <fmt/format.h>

#include <string>

#include "ptxkit/diagnostics/source.h"
#include "ptxkit/support/text.h"

namespace ptxkit::harness {

/// The caller knows which text the span is in, and makes a diagnostic of it.
struct Mistake {
  Span span;
  std::string message;
  std::string_view rule = "invalid-test";
};

class Scanner {
 public:
  explicit Scanner(std::string_view text, std::uint32_t begin = 0) : text_(text), at_(begin) {}

  /// Of the next thing that is not white space.
  std::uint32_t position() {
    at_ = end_of_run(kSpaces);
    return at_;
  }
  std::string_view rest() { return text_.substr(position()); }
  bool is_at_end() { return rest().empty(); }
  /// From a position to the last thing taken.
  [[nodiscard]] Span since(std::uint32_t begin) const { return {begin, std::max(begin, taken_to_)}; }

  /// A run of anything but white space and marks. It may be empty.
  std::string_view peek_word() { return rest().substr(0, rest().find_first_of(kWordEnds)); }
  std::string_view word() { return take(peek_word().size()); }
  /// Up to one of these characters, with the spaces before it left out.
  std::string_view until(std::string_view ends) {
    at_ = end_of_run(" \t");
    const std::string_view run = text_.substr(at_, text_.find_first_of(ends, at_) - at_);
    return take(run.find_last_not_of(kSpaces) + 1);
  }

  bool accept(char mark) { return rest().starts_with(mark) && !take(1).empty(); }
  bool accept(std::string_view keyword) { return peek_word() == keyword && !word().empty(); }
  bool accept_prefix(std::string_view text) { return rest().starts_with(text) && !take(text.size()).empty(); }
  void expect(char mark) {
    if (!accept(mark)) fail_expecting(fmt::format("'{}'", mark));
  }

  [[noreturn]] void fail_expecting(std::string_view what) {
    if (is_at_end()) throw Mistake{{taken_to_, taken_to_}, fmt::format("expected {}, but there is no more", what)};
    const std::string_view found = rest().substr(0, std::max<std::size_t>(peek_word().size(), 1));
    throw Mistake{{at_, at_ + static_cast<std::uint32_t>(found.size())},
                  fmt::format("expected {}, found {}", what, quote(found))};
  }

 private:
  static constexpr std::string_view kSpaces = " \t\r\n";
  static constexpr std::string_view kWordEnds = " \t\r\n[]{},@";

  [[nodiscard]] std::uint32_t end_of_run(std::string_view characters) const {
    return std::min(text_.find_first_not_of(characters, at_), text_.size());
  }
  std::string_view take(std::size_t count) {
    const std::string_view taken = text_.substr(at_, count);
    taken_to_ = at_ += taken.size();
    return taken;
  }

  std::string_view text_;
  std::uint32_t at_;
  std::uint32_t taken_to_ = at_;
};

}  // namespace ptxkit::harness
