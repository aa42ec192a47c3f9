// Functions: their declarations, directives, bodies and labels.
#include <algorithm>
#include <utility>

#include "check/checker.h"

namespace ptxkit::isa {
namespace {

Gate gate_of(StatementKind directive) {
  switch (directive) {
    case StatementKind::MaxNReg:
    case StatementKind::MaxNTid:
    case StatementKind::MaxNCtaPerSm: return "1.3";
    case StatementKind::ReqNTid: return "2.1";
    case StatementKind::ReqNCtaPerCluster:
    case StatementKind::MaxClusterRank:
    case StatementKind::ExplicitCluster: return "7.8/90";
    case StatementKind::BlocksAreClusters: return "9.0/90";
    case StatementKind::MinPerCtaMemory: return "9.4/80";
    case StatementKind::Language: return "9.3";
    case StatementKind::NoReturn: return "6.4/30";
    case StatementKind::AbiPreserve:
    case StatementKind::AbiPreserveControl: return "9.0/80";
    default: return "2.0";
  }
}

const Statement* find_directive(const syntax::Tree& tree, const syntax::Function& function, StatementKind kind) {
  const std::span<const Statement> directives = slice(tree.function_directives, function.directives);
  const auto found = std::ranges::find(directives, kind, &Statement::kind);
  return found == directives.end() ? nullptr : &*found;
}

// A label can be used before it is reached, anywhere in its block, so labels are gathered first.
struct BlockLabel {
  std::uint32_t block;  // Blocks are numbered in the order in which they open.
  std::uint32_t instruction;
  Span name;
};

std::vector<BlockLabel> gather_labels(std::span<const Statement> body) {
  std::vector<BlockLabel> labels;
  std::vector<std::uint32_t> open{0};
  std::uint32_t blocks = 1;
  std::uint32_t instructions = 0;
  for (const Statement& item : body) {
    if (item.kind == StatementKind::Instruction) ++instructions;
    if (item.kind == StatementKind::Label) labels.push_back({open.back(), instructions, item.head});
    if (item.kind == StatementKind::OpenBlock) open.push_back(blocks++);
    if (item.kind == StatementKind::CloseBlock) open.pop_back();
  }
  std::ranges::stable_sort(labels, {}, &BlockLabel::block);
  return labels;
}

}  // namespace

void Checker::function(FunctionDeclarationId declaration) {
  const syntax::Function& written = tree_.functions[declaration];
  const bool is_module_level = function_ == kNone;
  if (is_module_level) reporter_.set_function(text(written.name));
  const FunctionId id = declare_function(declaration);
  check_formals(written);
  attempt([&] {
    const LaunchBounds bounds = function_directives(written);
    if (written.has_body) module_.functions[id].bounds = bounds;
  });

  if (written.has_body) {
    function_ = id;
    first_register_ = static_cast<std::uint32_t>(module_.registers.size());
    const auto first_instruction = static_cast<std::uint32_t>(module_.instructions.size());
    const auto first_reference = static_cast<std::uint32_t>(module_.references.size());
    scopes_.open();
    const Range results = declare_formals(written.results, Variable::Role::Result);
    const Range parameters = declare_formals(
        written.parameters, written.is_entry ? Variable::Role::KernelParameter : Variable::Role::Parameter);
    body(written);
    scopes_.close();
    // Each function numbers its registers afresh.
    for (const std::string& name : std::exchange(borrowed_registers_, {})) *scopes_.find(name).id = kNone;

    const auto since = [](std::uint32_t first, const auto& items) {
      return Range{first, static_cast<std::uint32_t>(items.size()) - first};
    };
    Function& function = module_.functions[id];
    function.results = results;
    function.parameters = parameters;
    function.instructions = since(first_instruction, module_.instructions);
    function.registers = since(first_register_, module_.registers);
    function.references = since(first_reference, module_.references);
    function_ = {};
  }
  if (is_module_level) reporter_.set_function({});
}

// Returns the function's id. A faulty redeclaration gets an id of its own, so that its body is still checked.
FunctionId Checker::declare_function(FunctionDeclarationId declaration) {
  const syntax::Function& written = tree_.functions[declaration];
  const Function fresh{.name = text(written.name),
                       .declaration = declaration,
                       .is_entry = written.is_entry,
                       .is_defined = written.has_body,
                       .never_returns = find_directive(tree_, written, StatementKind::NoReturn) != nullptr};
  FunctionId id(module_.functions.size());
  attempt([&] {
    const Symbol* earlier = scopes_.find(fresh.name).symbol;
    if (earlier == nullptr || earlier->kind != Symbol::Kind::Function) {
      declare({.kind = Symbol::Kind::Function, .name = fresh.name, .span = written.name, .id = id});
    } else {
      Function& first = module_.functions[earlier->id];
      const syntax::Function& first_written = module_.syntax_of(first);
      if (first.is_defined) {
        throw Problem(written.name, "{} is already defined", quote(fresh.name))
            .with_note(first_written.name, "defined here");
      }
      // Whatever is wrong below, the function now counts as defined.
      first.is_defined = written.has_body;
      check_same_interface(first_written, written);
      const bool inherits_linkage = written.linkage == Linkage::Internal && first_written.linkage == Linkage::Visible;
      if (written.linkage != first_written.linkage && !inherits_linkage) {
        throw Problem(written.name, "{} has another linkage than in its earlier declaration", quote(fresh.name))
            .with_note(first_written.name, "first declared here");
      }
      first.declaration = declaration;
      id = FunctionId(earlier->id);
    }
    if (written.linkage == Linkage::Extern && written.has_body) {
      throw Problem(written.name, "an .extern function cannot have a body").with_help("use .visible to export it");
    }
    if (written.linkage == Linkage::Common) throw Problem(written.name, "only .global variables can be .common");
    if (written.linkage == Linkage::Weak) require("3.1", written.name, ".weak");
    if (written.attributes.unified.count > 0) require("8.0/90", written.name, ".unified");
    if (written.attributes.managed) throw Problem(written.name, "only .global variables can be .managed");
  });
  if (id == module_.functions.size()) module_.functions.push_back(fresh);
  return id;
}

void Checker::check_same_interface(const syntax::Function& first, const syntax::Function& second) const {
  const auto differs = [&](Span here, Span there, std::string_view what) {
    return Problem(here, "{} differs from that of {}", what,
                   text(first.name) == text(second.name) ? "the earlier declaration" : quote(text(first.name)))
        .with_note(there, "declared here");
  };
  if (first.is_entry != second.is_entry) throw differs(second.name, first.name, "the kind, .entry or .func,");
  for (const auto list : {&syntax::Function::results, &syntax::Function::parameters}) {
    const std::string_view noun = list == &syntax::Function::results ? "result" : "parameter";
    if ((first.*list).count != (second.*list).count) {
      throw differs(second.name, first.name, fmt::format("the number of {}s", noun));
    }
    for (std::uint32_t at = 0; at < (first.*list).count; ++at) {
      const Variable a = describe(VariableDeclarationId((first.*list).first + at), Variable::Role::Parameter);
      const Variable b = describe(VariableDeclarationId((second.*list).first + at), Variable::Role::Parameter);
      if (a.space == b.space && a.type == b.type && a.size == b.size && a.alignment == b.alignment) continue;
      throw differs(module_.syntax_of(b).span, module_.syntax_of(a).span, fmt::format("the type of this {}", noun));
    }
  }
  const auto never_returns = [&](const syntax::Function& function) {
    return find_directive(tree_, function, StatementKind::NoReturn) != nullptr;
  };
  if (never_returns(first) != never_returns(second)) throw differs(second.name, first.name, "the use of .noreturn");
}

void Checker::check_formals(const syntax::Function& function) {
  for (const syntax::Variable& result : slice(tree_.variables, function.results)) {
    attempt([&] { check_parameter(result, Variable::Role::Result); });
  }
  if (function.results.count > 1 && tree_.variables[function.results.first].space == Space::Param) {
    report(Problem(function.name, "a function with several results must return them in .reg"));
  }
  const std::span<const syntax::Variable> parameters = slice(tree_.variables, function.parameters);
  for (const syntax::Variable& parameter : parameters) {
    attempt([&] {
      check_parameter(parameter, function.is_entry ? Variable::Role::KernelParameter : Variable::Role::Parameter);
      const bool is_unsized = parameter.dimensions.count > 0 && tree_.exprs[parameter.dimensions.first].value() == 0;
      if (is_unsized && &parameter != &parameters.back()) {
        throw Problem(parameter.name, "only the last parameter can be an array without a size");
      }
    });
  }
}

Range Checker::declare_formals(Range formals, Variable::Role role) {
  const auto first = static_cast<std::uint32_t>(module_.operands.size());
  for (VariableDeclarationId at(formals.first); at < formals.end(); ++at) {
    attempt([&] {
      variable(at, role);
      const Span name = tree_.variables[at].name;
      const Scopes::Found found = scopes_.find(text(name));
      if (found.symbol->kind == Symbol::Kind::Variable) {
        emit(OperandKind::Variable, variable_id(found), 0, name);
        return;
      }
      for (unsigned component = 0; component < found.symbol->vector_size; ++component) {
        emit(OperandKind::Register, register_id(found) + component, 0, name);
      }
    });
  }
  return {first, static_cast<std::uint32_t>(module_.operands.size()) - first};
}

LaunchBounds Checker::function_directives(const syntax::Function& function) {
  LaunchBounds bounds;
  for (const Statement& directive : slice(tree_.function_directives, function.directives)) {
    const std::string_view name = text(directive.head);
    require(gate_of(directive.kind), directive.head, name);
    if (directive.kind == StatementKind::Language) language(directive);
    if (directive.kind == StatementKind::Pragma || directive.kind == StatementKind::Language) continue;
    Extent extent{1, 1, 1};
    std::size_t count = 0;
    for (const Expr& number : tree_.arguments(directive)) {
      const bool may_be_zero = directive.kind >= StatementKind::MinPerCtaMemory;
      if (number.value() == 0 && !may_be_zero) throw Problem(number.span, "{} needs a value above zero", name);
      extent.at(count++) = static_cast<std::uint32_t>(std::min<std::uint64_t>(number.value(), UINT32_MAX));
    }
    switch (directive.kind) {
      case StatementKind::MaxNReg: bounds.max_registers = extent[0]; break;
      case StatementKind::MaxNTid: bounds.max_block = extent; break;
      case StatementKind::ReqNTid: bounds.required_block = extent; break;
      case StatementKind::MinNCtaPerSm: bounds.min_blocks_per_sm = extent[0]; break;
      case StatementKind::ReqNCtaPerCluster:
        if (std::ranges::min(extent) > 0) bounds.required_cluster = extent;
        break;
      case StatementKind::MaxClusterRank:
        if (extent[0] > 0) bounds.max_cluster_blocks = extent[0];
        break;
      case StatementKind::ExplicitCluster: bounds.needs_cluster = true; break;
      case StatementKind::BlocksAreClusters: bounds.blocks_are_clusters = true; break;
      case StatementKind::MaxNCtaPerSm:
        if (platform_.version < Version{2, 1}) break;
        throw Problem(directive.head, ".maxnctapersm ended with PTX 2.0").with_help("use .minnctapersm");
      case StatementKind::NoReturn:
        if (function.results.count == 0) break;
        throw Problem(directive.head, "a .noreturn function cannot have a result");
      default: break;
    }
    if (bounds.max_block && bounds.required_block) throw Problem(directive.head, ".maxntid conflicts with .reqntid");
    if (bounds.max_cluster_blocks && bounds.required_cluster) {
      throw Problem(directive.head, ".maxclusterrank conflicts with .reqnctapercluster");
    }
  }
  if (bounds.blocks_are_clusters && !(bounds.required_block && bounds.required_cluster)) {
    throw Problem(function.name, ".blocksareclusters needs .reqntid and .reqnctapercluster");
  }
  return bounds;
}

void Checker::body(const syntax::Function& function) {
  const std::span<const Statement> statements = slice(tree_.statements, function.body);
  const std::vector<BlockLabel> labels = gather_labels(statements);
  auto label = labels.begin();
  std::uint32_t block = 0;
  const auto declare_labels = [&] {
    for (; label != labels.end() && label->block == block; ++label) {
      attempt([&] {
        declare(
            {.kind = Symbol::Kind::Label, .name = text(label->name), .span = label->name, .id = label->instruction});
      });
    }
    ++block;
  };

  declare_labels();
  for (const Statement& item : statements) {
    switch (item.kind) {
      case StatementKind::Instruction: instruction(item); break;
      case StatementKind::Label: break;
      case StatementKind::OpenBlock:
        scopes_.open();
        declare_labels();
        break;
      case StatementKind::CloseBlock: scopes_.close(); break;
      default: statement(item);
    }
  }
}

void Checker::target_list(const Statement& directive) {
  const bool is_branch = directive.kind == StatementKind::BranchTargets;
  const auto id = static_cast<std::uint32_t>(module_.target_lists.size());
  module_.target_lists.push_back({static_cast<std::uint32_t>(module_.operands.size()), 0});
  declare({.kind = is_branch ? Symbol::Kind::BranchTargets : Symbol::Kind::CallTargets,
           .name = text(directive.head),
           .span = directive.head,
           .id = id});
  require(is_branch ? "6.0/30" : "2.1/20", directive.head, is_branch ? ".branchtargets" : ".calltargets");

  for (const Expr& name : tree_.arguments(directive)) {
    const Symbol& symbol = *resolve(name).symbol;
    if (symbol.kind != (is_branch ? Symbol::Kind::Label : Symbol::Kind::Function)) {
      throw misused(name, symbol, is_branch ? "a label" : "a function");
    }
    const Operand& target = emit(is_branch ? OperandKind::Label : OperandKind::Function, symbol.id, 0, name.span);
    ++module_.target_lists[id].count;
    if (is_branch) continue;
    mention(target);
    const Function& function = module_.functions[target.id];
    if (function.is_entry) throw Problem(name.span, "a kernel cannot be called");
    const std::uint32_t first = module_.operands[module_.target_lists[id].first].id;
    if (same_interfaces_.contains({first, target.id})) continue;
    check_same_interface(module_.syntax_of(module_.functions[first]), module_.syntax_of(function));
    same_interfaces_.emplace(first, target.id);
  }
}

void Checker::alias(const Statement& directive) {
  require("6.3/30", directive.head, ".alias");
  const auto function_named = [&](const Expr& name) {
    const Symbol& symbol = *resolve(name).symbol;
    if (symbol.kind != Symbol::Kind::Function) throw misused(name, symbol, "a function");
    if (module_.functions[symbol.id].is_entry) throw Problem(name.span, "a kernel cannot take part in an .alias");
    return FunctionId(symbol.id);
  };
  const std::span<const Expr> names = tree_.arguments(directive);
  Function& alias = module_.functions[function_named(names[0])];
  const FunctionId original = function_named(names[1]);
  if (alias.is_defined || alias.alias_of != kNone || &alias == &module_.functions[original]) {
    throw Problem(names[0].span, "{} is already defined", quote(alias.name));
  }
  alias.alias_of = original;
  const syntax::Function& written = module_.syntax_of(module_.functions[original]);
  if (written.linkage == Linkage::Weak) throw Problem(names[1].span, "a .weak function cannot have an alias");
  check_same_interface(written, module_.syntax_of(alias));
}

// Records the first use, in the current function, of a function or of a variable in memory.
void Checker::mention(const Operand& operand) {
  const bool is_function = operand.kind == OperandKind::Function;
  if (!is_function && module_.variables[operand.id].space == Space::Param) return;
  std::vector<std::uint32_t>& mentioned_in = is_function ? function_mentioned_in_ : variable_mentioned_in_;
  if (operand.id >= mentioned_in.size()) mentioned_in.resize(std::size_t{2} * operand.id + 1, kNone);
  if (std::exchange(mentioned_in[operand.id], function_) != function_) module_.references.push_back(operand);
}

}  // namespace ptxkit::isa
