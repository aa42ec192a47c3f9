// A marked literal, `128 /*=N*/`, can be given another value in any file, with or without the pragma.
#pragma once

#include <set>

#include "ptxkit/lexer/lexer.h"
#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::preprocessor {

inline constexpr std::string_view kVariantListStart = "// variant:";

inline bool is_variant_list(std::string_view comment) { return comment.starts_with(kVariantListStart); }

/// The name in a comment such as /*=N*/, or nothing. A rule of equals signs is no mark.
std::string_view name_in_mark(std::string_view comment);

struct Marks {
  struct Mark {
    Span literal;
    std::string_view name;
  };

  /// Adds to `values` those that the file has as it stands. Throws an Error that points at a mistake.
  Marks(const SourceFile& source, Settings& values);

  std::vector<Mark> marks;
  std::vector<Span> variant_lists;
};

/// Adds to `used` the settings that a mark took.
SourceFile set_marks(SourceFile source, const Settings& settings, std::set<std::string>& used);

[[noreturn]] void refuse_variants(const SourceFile& source, Span span, std::string message);

}  // namespace ptxkit::preprocessor
