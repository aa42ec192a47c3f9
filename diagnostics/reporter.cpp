#include "ptxkit/diagnostics/reporter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ptxkit {

Reporter::Draft& Reporter::Draft::help(std::string text) {
  if (diagnostic_ != nullptr) diagnostic_->help = std::move(text);
  return *this;
}

Reporter::Draft& Reporter::Draft::note(Span span, std::string message) {
  if (diagnostic_ != nullptr) diagnostic_->notes.push_back({source_.place(span), std::move(message)});
  return *this;
}

// One mistake in a macro or a loop gives one error.
bool Reporter::is_repeat(Span span, std::string_view message) const {
  if (source_.map() == nullptr) return false;
  const Place place = source_.place(span);
  return std::ranges::any_of(diagnostics_, [&](const Diagnostic& earlier) {
    const Place& other = earlier.place;
    return other.offset != span.begin && other.line == place.line && other.column == place.column &&
           other.file == place.file &&
           (earlier.message == message || source_.origin_of(other.offset) == source_.origin_of(span.begin));
  });
}

Reporter::Draft Reporter::error(Span span, std::string message) {
  if (is_repeat(span, message)) return {source_, nullptr};
  if (diagnostics_.size() >= max_errors_) {
    limit_exceeded(span, fmt::format("more than {} errors; the rest of the file was not checked", max_errors_));
  }
  return {source_, stopped_ ? nullptr : &add(kInvalidPtx, span, std::move(message))};
}

void Reporter::limit_exceeded(Span span, std::string message) {
  if (!std::exchange(stopped_, true)) add(kLimitExceeded, span, std::move(message));
}

Diagnostic& Reporter::add(std::string_view rule, Span span, std::string message) {
  return diagnostics_.emplace_back(Diagnostic{.rule = std::string(rule),
                                              .message = std::move(message),
                                              .file = source_.name_at(span),
                                              .place = source_.place(span),
                                              .function = std::string(function_)});
}

std::vector<Diagnostic> Reporter::take() {
  sort_by_place(diagnostics_);
  return std::exchange(diagnostics_, {});
}

void sort_by_place(std::vector<Diagnostic>& diagnostics) {
  std::stable_sort(diagnostics.begin(), diagnostics.end(),
                   [](const Diagnostic& a, const Diagnostic& b) { return a.place.offset < b.place.offset; });
}

}  // namespace ptxkit
