// The names at the top level of the modules that are linked.
#pragma once

#include <unordered_map>

#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// A declaration of a function or of one variable.
struct Declared {
  std::size_t module = 0;
  const syntax::Statement* statement = nullptr;
  const syntax::Function* function = nullptr;
  const syntax::Variable* variable = nullptr;

  bool operator==(const Declared&) const = default;
};

using Renaming = std::unordered_map<std::string_view, std::string>;

struct LinkSymbols {
  explicit LinkSymbols(std::span<const Module* const> modules);

  /// Whether a module's name is one that it shares with the others.
  [[nodiscard]] bool is_shared(std::size_t module, std::string_view name) const {
    return definitions.contains(name) && !renamings[module].contains(name);
  }

  std::unordered_map<std::string_view, std::optional<Declared>> definitions;  ///< Of each shared name.
  std::vector<Renaming> renamings;                                            ///< By module.
};

/// Those of a statement at the top level.
std::vector<Declared> declarations_in(const syntax::Tree& tree, std::size_t module, const syntax::Statement& statement);

inline std::string_view name_of(const syntax::Tree& tree, const Declared& declared) {
  return tree.text(declared.function != nullptr ? declared.function->name : declared.variable->name);
}

}  // namespace ptxkit::isa
