#include "ptxkit/diagnostics/diagnostic.h"

#include "ptxkit/diagnostics/render.h"

namespace ptxkit {
namespace {

std::string with_diagnostics(std::string message, const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) message += "\n" + render_text(diagnostic);
  return message;
}

}  // namespace

std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Note: return "note";
    case Severity::Warning: return "warning";
    case Severity::Error: break;
  }
  return "error";
}

Error::Error(const std::string& message, std::vector<Diagnostic> diagnostics)
    : std::runtime_error(with_diagnostics(message, diagnostics)),
      diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics))) {}

const std::vector<Diagnostic>& Error::diagnostics() const {
  static const std::vector<Diagnostic> none;
  return diagnostics_ ? *diagnostics_ : none;
}

}  // namespace ptxkit
