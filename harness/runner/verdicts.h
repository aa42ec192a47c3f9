#pragma once

#include <fmt/format.h>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/harness/tests.h"

namespace ptxkit::harness {

using Outcome = Verdict::Outcome;

inline Verdict skipped(std::string reason) { return {Outcome::Skipped, std::move(reason)}; }

/// "line 3", or "line 3 of FILE" where that may not be the file under test.
inline std::string line_of(const Diagnostic& diagnostic) {
  return fmt::format("line {}{}", diagnostic.place.line, diagnostic.place.uses.empty() ? "" : " of " + diagnostic.file);
}

inline Verdict failed(std::string reason, std::span<const Diagnostic> diagnostics = {}) {
  Verdict verdict{Outcome::Failed, std::move(reason)};
  for (const Diagnostic& each : diagnostics) verdict.detail += render_text(each);
  return verdict;
}

/// Whatever goes wrong in one test fails that test alone.
template <typename Body>
Verdict guarded(const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    return failed(std::string(error.diagnostics().empty() ? message : message.substr(0, message.find('\n'))),
                  error.diagnostics());
  } catch (const std::bad_alloc&) {
    return failed(LimitExceeded::out_of_memory().what());
  } catch (const std::exception& error) {
    return failed(error.what());
  }
}

}  // namespace ptxkit::harness
