#pragma once

#include <span>
#include <string_view>

#include "ptxkit/lint/levels.h"

namespace ptxkit::lint {

class FunctionContext;
class ModuleContext;

struct Rule {
  std::string_view name;
  Level default_level = Level::Warn;
  bool is_informational = false;  ///< Its findings are notes, which `-D warnings` leaves alone.
  std::string_view summary;
  std::string_view explanation;  ///< Markdown.
  void (*check_function)(FunctionContext& context) = nullptr;
  void (*check_module)(ModuleContext& context) = nullptr;
};

std::span<const Rule* const> all_rules();

/// Takes `a-b`, `a_b` and `ptx::a_b`. Throws an Error with a suggestion if there is no such rule.
const Rule& rule_named(std::string_view name);

/// A page of Markdown on a rule. Throws as rule_named does.
std::string explain(std::string_view name);

std::string_view name_of(Level level);

}  // namespace ptxkit::lint
