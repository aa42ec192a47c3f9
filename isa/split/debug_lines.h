#pragma once

#include <array>
#include <set>

#include "ptxkit/parser/tree.h"

namespace ptxkit::isa {

/// What of a module's debug information one part keeps: its line numbers, and the names of inlined functions.
/// The other sections describe all functions together, so they cannot be dealt out.
class DebugLines {
 public:
  explicit DebugLines(const syntax::Tree& tree) : tree_(tree) {}

  static bool is_name_section(const syntax::Tree& tree, const syntax::Statement& statement);

  /// Takes the part's statements in order.
  void add(const syntax::Statement& statement);
  /// Then returns the `.file` and `.section` statements that they need,
  std::vector<std::uint32_t> take_needed_statements();
  /// and after that, what to cut from all of these.
  [[nodiscard]] const std::vector<Span>& cuts() const { return cuts_; }

 private:
  void add_loc(const syntax::Statement& loc);
  void cut_unused_names(const syntax::Statement& section);

  const syntax::Tree& tree_;
  std::set<std::uint64_t> files_;
  std::set<std::array<std::uint64_t, 3>> positions_;
  std::set<std::string_view> labels_;
  bool has_offsets_ = false;  // A name is found by its distance from a label or from the section's start.
  std::vector<Span> cuts_;
};

}  // namespace ptxkit::isa
