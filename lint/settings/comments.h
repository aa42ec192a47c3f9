#pragma once

#include "settings/levels.h"

namespace ptxkit::lint {

/// One setting of a `// ptxlint:` comment.
struct Directive {
  Setting setting;
  Span comment;
  Span subject;
};

inline constexpr Span kWholeFile{0, UINT32_MAX};

/// By their subjects, outer ones before those in them. Mistakes are appended to `diagnostics`.
std::vector<Directive> read_directives(const syntax::Tree& tree, std::vector<Diagnostic>& diagnostics);

/// The settings of the comment at the end of a line of C++ or Python, if it has one. Throws an Error for a bad one.
std::vector<Setting> settings_on_line(std::string_view line);

Diagnostic invalid_comment(const SourceFile& source, Span comment, std::string message);

}  // namespace ptxkit::lint
