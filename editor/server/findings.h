// Linting a document as ptxlint would, but without ptxas.
#pragma once

#include <atomic>

#include "server/channel.h"
#include "server/workspace.h"

namespace ptxkit::editor {

struct PlacedDiagnostic {
  Diagnostic diagnostic;
  Span span;               ///< In the document.
  bool is_at_use = false;  ///< It lies in an included file, and the span is the use that leads there.
};

/// It throws nothing: a mistake in ptxlint.toml becomes a diagnostic too.
std::vector<PlacedDiagnostic> lint_document(const Workspace& workspace, const Document& document,
                                            const std::atomic<bool>* stop = nullptr);

Json diagnostic_as_json(const Workspace& workspace, const Document& document, const PlacedDiagnostic& placed);

}  // namespace ptxkit::editor
