// What a written file declares, and which declaration each name in it refers to by the scopes around it.
#pragma once

#include <unordered_map>

#include "written/written_file.h"

namespace ptxkit::editor {

struct Declared {
  enum class Kind : std::uint8_t { Register, Variable, Parameter, Function, Label, Constant, Macro, MacroParameter };

  Kind kind = Kind::Register;
  std::string_view name;  ///< Of `%r<8>`, the stem.
  Span span;              ///< Of that name. A function's is in its last declaration, which has any body.
  Span extent;            ///< All of its statement, or of its body.
  std::uint32_t scope = 0;
  std::uint32_t own_scope = kNone;  ///< Of a function or a macro.
  Space space = Space::Generic;
  Type type = Type::None;
  bool is_vector = false;
  bool is_range = false;
  std::uint32_t count = kNone;  ///< Of a range, unless the preprocessor works it out.
  std::uint32_t range_end = 0;  ///< The offset after its `>`.
};

struct Mention {
  Span span;                       ///< Without a component.
  std::uint32_t declared = kNone;  ///< None for a name that no scope around it has.
  std::uint32_t number = kNone;    ///< The 3 of `%r3`, in a range.
  bool is_declaration = false;
  /// Where no scope has it, it may still be declared elsewhere: debug data names the labels of functions, and a macro
  /// the registers of its users.
  bool reaches_far = false;
};

struct NameScope {
  enum class Kind : std::uint8_t { File, Function, Block, Macro, Loop };

  Kind kind = Kind::File;
  std::uint32_t parent = kNone;
  Span span;
  bool has_code = false;  ///< A macro without any declares for its user.
  std::unordered_map<std::string_view, std::uint32_t> plain, ranges;
};

/// `%r` and 3 for `%r3`; the name and kNone if it ends in no number.
std::pair<std::string_view, std::uint32_t> split_numbered(std::string_view name);

struct Names {
  explicit Names(const WrittenFile& file);

  /// The one that holds the offset or ends at it, or null.
  [[nodiscard]] const Mention* mention_at(std::uint32_t offset) const;
  /// The innermost.
  [[nodiscard]] std::uint32_t scope_at(std::uint32_t offset) const;
  [[nodiscard]] bool encloses(std::uint32_t outer, std::uint32_t inner) const;
  /// Whether a file that includes this one, or the user of a macro, sees it.
  [[nodiscard]] bool is_exported(const Declared& name) const;

  std::vector<Declared> declared;
  std::vector<Mention> mentions;  ///< In order.
  std::vector<NameScope> scopes;  ///< In the order in which they open. The first is the file.
};

}  // namespace ptxkit::editor
