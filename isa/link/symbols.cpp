#include "link/symbols.h"

#include <fmt/format.h>

#include <set>
#include <unordered_set>

#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::isa {
namespace {

using syntax::Linkage;
using syntax::StatementKind;

// What one module says of a name, over all its declarations.
struct Claim {
  Linkage linkage = Linkage::Internal;
  std::optional<Declared> definition;
  std::uint64_t bytes = 0;
};

std::map<std::string_view, Claim> claims_of(const Module& module, std::size_t index) {
  const syntax::Tree& tree = *module.tree;
  std::set<std::string_view> aliases;
  for (const Function& function : module.functions) {
    if (function.alias_of != kNone) aliases.insert(function.name);
  }
  std::map<std::string_view, Claim> claims;
  for (const syntax::Statement& statement : tree.top_level) {
    if (statement.kind == StatementKind::Section) {
      for (const syntax::Statement& each : slice(tree.statements, statement.items)) {
        if (each.kind == StatementKind::Label) claims[tree.text(each.head)];
      }
    }
    for (const Declared& declared : declarations_in(tree, index, statement)) {
      const std::string_view name = name_of(tree, declared);
      const Linkage linkage = declared.function != nullptr ? declared.function->linkage : declared.variable->linkage;
      Claim& claim = claims[name];
      // Each module has its own view of dynamic shared memory.
      if (declared.variable != nullptr && declared.variable->space == Space::Shared && linkage == Linkage::Extern)
        continue;
      if (linkage != Linkage::Internal && (claim.linkage == Linkage::Internal || linkage != Linkage::Extern))
        claim.linkage = linkage;
      if (declared.function != nullptr ? declared.function->has_body || aliases.contains(name)
                                       : linkage != Linkage::Extern)
        claim.definition = declared;
    }
  }
  for (const Variable& variable : module.variables) {
    if (variable.owner != kNone) continue;
    if (const auto claim = claims.find(module.name_of(variable)); claim != claims.end())
      claim->second.bytes = variable.size;
  }
  return claims;
}

// A .visible definition comes before the largest .common one, and that before the first .weak one.
std::pair<int, std::uint64_t> rank_of(const Claim& claim) {
  if (!claim.definition) return {0, 0};
  if (claim.linkage == Linkage::Common) return {2, claim.bytes};
  return {claim.linkage == Linkage::Weak ? 1 : 3, 0};
}

}  // namespace

std::vector<Declared> declarations_in(const syntax::Tree& tree, std::size_t module,
                                      const syntax::Statement& statement) {
  if (statement.kind == StatementKind::Function) return {{module, &statement, &tree.functions[statement.items.first]}};
  std::vector<Declared> declared;
  if (statement.kind != StatementKind::Variables) return declared;
  for (const syntax::Variable& variable : slice(tree.variables, statement.items))
    declared.push_back({module, &statement, nullptr, &variable});
  return declared;
}

LinkSymbols::LinkSymbols(std::span<const Module* const> modules) : renamings(modules.size()) {
  std::vector<std::map<std::string_view, Claim>> claims;
  std::unordered_map<std::string_view, Claim> best;
  std::unordered_set<std::string> taken;
  for (std::size_t index = 0; index < modules.size(); ++index) {
    for (const auto& [name, claim] : claims.emplace_back(claims_of(*modules[index], index))) {
      taken.emplace(name);
      if (claim.linkage == Linkage::Internal) continue;
      Claim& kept = best[name];
      if (claim.definition && kept.definition && claim.linkage == Linkage::Visible &&
          kept.linkage == Linkage::Visible) {
        throw Error(fmt::format("cannot link: {} is defined in both {} and {}", quote(demangled(name)),
                                modules[kept.definition->module]->tree->source->name(),
                                modules[index]->tree->source->name()));
      }
      if (rank_of(claim) > rank_of(kept)) kept = claim;
    }
  }
  for (const auto& [name, claim] : best) definitions.emplace(name, claim.definition);

  std::unordered_set<std::string_view> kept_private;
  for (std::size_t index = 0; index < modules.size(); ++index) {
    for (const auto& [name, claim] : claims[index]) {
      if (claim.linkage != Linkage::Internal || (!best.contains(name) && kept_private.insert(name).second)) continue;
      std::string fresh = fmt::format("{}${}", name, index);
      while (!taken.insert(fresh).second) fresh += '$';
      renamings[index].emplace(name, std::move(fresh));
    }
  }
}

}  // namespace ptxkit::isa
