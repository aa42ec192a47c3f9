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
  bool is_informational = false;    ///< Its findings are notes, which `-D warnings` leaves alone.
  bool is_once_a_function = false;  ///< So a finding stays the same one wherever in the function it points.
  bool needs_ptxas_to_be_sure = false;
  bool is_denied_only_by_name = false;  ///< `-D warnings` and `-D all` leave it alone.
  std::string_view summary;
  std::string_view explanation;  ///< Markdown.
  void (*check_function)(FunctionContext& context) = nullptr;
  void (*check_module)(ModuleContext& context) = nullptr;
  /// Runs the analyses that `check_function` is sure to ask for. It may be called on another thread, or not at all.
  void (*prepare)(FunctionContext& context) = nullptr;
};

std::span<const Rule* const> all_rules();

/// A diagnostic that is always reported, and has no level.
struct FixedRule {
  std::string_view name;
  std::string_view meaning;
};

std::span<const FixedRule> fixed_rules();

/// Null for a fixed rule, or any other name.
const Rule* find_rule(std::string_view name);

/// Takes `a-b`, `a_b` and `ptx::a_b`. Throws an Error with a suggestion if there is no such rule.
const Rule& rule_named(std::string_view name);

/// A page of Markdown on a rule. Throws as rule_named does.
std::string explain(std::string_view name);

std::string_view name_of(Level level);

}  // namespace ptxkit::lint
