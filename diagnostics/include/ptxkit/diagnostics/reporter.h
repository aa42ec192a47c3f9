#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptxkit/diagnostics/diagnostic.h"
#include "ptxkit/diagnostics/source.h"

namespace ptxkit {

/// Collects the errors of one file.
class Reporter {
 public:
  static constexpr std::size_t kMaxErrors = 100;

  /// Adds detail to the diagnostic that was just reported.
  class Draft {
   public:
    Draft(const SourceFile& source, Diagnostic* diagnostic) : source_(source), diagnostic_(diagnostic) {}
    Draft& help(std::string text);
    Draft& note(Span span, std::string message);

   private:
    const SourceFile& source_;
    Diagnostic* diagnostic_;  // Null when the diagnostic was dropped.
  };

  explicit Reporter(const SourceFile& source, std::size_t max_errors = kMaxErrors)
      : source_(source), max_errors_(max_errors) {}

  Draft error(Span span, std::string message);
  /// Reports input past a limit. Nothing is reported after it.
  void limit_exceeded(Span span, std::string message);

  /// Names the function that later errors lie in.
  void set_function(std::string_view name) { function_ = name; }

  /// True once a limit was exceeded: callers should give up.
  [[nodiscard]] bool stopped() const { return stopped_; }
  [[nodiscard]] std::size_t error_count() const { return diagnostics_.size(); }
  [[nodiscard]] const SourceFile& source() const { return source_; }

  /// Hands over the errors, in source order.
  std::vector<Diagnostic> take();

 private:
  [[nodiscard]] bool is_repeat(Span span, std::string_view message) const;
  Diagnostic& add(std::string_view rule, Span span, std::string message);

  const SourceFile& source_;
  std::size_t max_errors_;
  std::string_view function_;
  bool stopped_ = false;
  std::vector<Diagnostic> diagnostics_;
};

void sort_by_place(std::vector<Diagnostic>& diagnostics);

}  // namespace ptxkit
