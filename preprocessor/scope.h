// The names of the file, of one use of a macro, or of one trip of a loop. A macro sees its own and the file's.
#pragma once

#include <unordered_map>

#include "arithmetic.h"
#include "outline.h"

namespace ptxkit::preprocessor {

struct Binding {
  std::vector<Word> value = {};
  const Node* definition = nullptr;  ///< None for a parameter, a loop's variable or a setting.
  bool is_setting = false;
  mutable bool is_used = false;

  [[nodiscard]] bool is_called() const { return definition != nullptr && definition->has_parameters; }
};

class Scope {
 public:
  explicit Scope(const Scope* parent = nullptr, std::uint32_t use = 0) : use(use), parent_(parent) {}

  [[nodiscard]] bool is_file() const { return parent_ == nullptr; }
  [[nodiscard]] const Binding* find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string_view> called_names() const;

  /// Renames those of a body's own names that would hide a name in an argument. Returns the words that it looked at.
  std::size_t keep_apart(std::span<const OwnName> own_names);
  /// The name itself, unless it is one of those.
  [[nodiscard]] std::string_view renamed(std::string_view name, Texts& texts) const;

  std::unordered_map<std::string_view, Binding> bindings;
  std::uint32_t use;  ///< Of the words that are being read.

 private:
  struct Rename {
    std::string to;
    bool is_range;
  };

  const Scope* parent_;
  std::unordered_map<std::string_view, Rename> renames_;
};

}  // namespace ptxkit::preprocessor
