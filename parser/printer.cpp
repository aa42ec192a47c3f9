// Prints a tree as PTX. Names and numbers keep their spelling; all else comes from the nodes.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptxkit/parser/print.h"
#include "ptxkit/support/text.h"

namespace ptxkit::syntax {
namespace {

using Kind = StatementKind;

class Printer {
 public:
  explicit Printer(const Tree& tree) : tree_(tree) {}

  std::string take() { return std::move(out_); }

  void statements(std::span<const Statement> list) {
    for (const Statement& item : list) {
      if (item.kind == Kind::CloseBlock) --depth_;
      if (depth_ == 0 && (item.kind == Kind::Function || item.kind == Kind::Section)) out_ += '\n';
      if (item.kind != Kind::Label) indent();
      statement(item);
      out_ += '\n';
      if (item.kind == Kind::OpenBlock) ++depth_;
    }
  }

  void function(const Function& function) {
    linkage(function.linkage);
    out_ += function.is_entry ? ".entry " : ".func ";
    attributes(function.attributes);
    signature(function, tree_.text(function.name));
    if (function.has_body) {
      block(function.body);
    } else {
      out_ += ';';
    }
  }

 private:
  template <typename... Arguments>
  void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Arguments>(arguments)...);
  }

  void indent() { out_.append(std::size_t{4} * depth_, ' '); }

  void block(Range body) {
    out_ += "\n{\n";
    ++depth_;
    statements(slice(tree_.statements, body));
    --depth_;
    out_ += '}';
  }

  void statement(const Statement& item) {
    switch (item.kind) {
      case Kind::Instruction: return instruction(item);
      case Kind::Label: return write("{}:", tree_.text(item.head));
      case Kind::Variables: return variables(item.items);
      case Kind::Function: return function(tree_.functions[item.items.first]);
      case Kind::OpenBlock: return write("{{");
      case Kind::CloseBlock: return write("}}");
      case Kind::Data: write("{} ", tree_.text(item.head)); return list(tree_.arguments(item));
      case Kind::Section: write(".section {}", tree_.text(item.head)); return block(item.items);
      case Kind::Prototype:
        write("{}: .callprototype ", tree_.text(item.head));
        signature(tree_.functions[item.items.first], "_");
        return write(";");
      default: return directive(item);
    }
  }

  void instruction(const Statement& item) {
    if (item.has_guard) {
      out_ += '@';
      expr(tree_.guard(item));
      out_ += ' ';
    }
    out_ += tree_.mnemonic(item);
    if (item.items.count > 0) out_ += ' ';
    list(tree_.arguments(item));
    out_ += ';';
  }

  void directive(const Statement& item) {
    if (item.is_unparsed()) return write("{}", tree_.text(item.span));
    const bool is_named = item.kind == Kind::BranchTargets || item.kind == Kind::CallTargets;
    const std::span<const Expr> arguments = tree_.arguments(item);
    if (is_named) write("{}: ", tree_.text(item.head));
    write(".{}", directive_of(item.kind));
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      if (item.kind == Kind::Loc || item.kind == Kind::LocIntermediate) {
        out_ += at == 3 ? ", function_name " : at == 4 ? ", inlined_at " : " ";
      } else {
        out_ += at == 0 || (at == 1 && item.kind == Kind::File) ? " " : ", ";
      }
      expr(arguments[at]);
    }
    if (is_named || item.kind == Kind::Pragma || item.kind == Kind::Alias) out_ += ';';
  }

  void signature(const Function& function, std::string_view name) {
    if (function.results.count > 0) {
      parameters(function.results, false);
      out_ += ' ';
    }
    out_ += name;
    if (function.has_parameter_list) parameters(function.parameters, depth_ == 0);
    for (const Statement& item : slice(tree_.function_directives, function.directives)) {
      out_ += depth_ == 0 ? '\n' : ' ';
      directive(item);
    }
  }

  void parameters(Range range, bool one_a_line) {
    out_ += '(';
    for (std::uint32_t at = range.first; at < range.end(); ++at) {
      if (at > range.first) out_ += one_a_line ? "," : ", ";
      if (one_a_line) out_ += "\n    ";
      variable_prefix(tree_.variables[at]);
      declarator(tree_.variables[at]);
    }
    out_ += ')';
  }

  void variables(Range range) {
    variable_prefix(tree_.variables[range.first]);
    for (std::uint32_t at = range.first; at < range.end(); ++at) {
      if (at > range.first) out_ += ", ";
      declarator(tree_.variables[at]);
    }
    out_ += ';';
  }

  void linkage(Linkage value) {
    if (value != Linkage::Internal) write(".{} ", name_of(value));
  }

  void attributes(const Attributes& value) {
    if (!value.managed && value.unified.count == 0) return;
    out_ += value.managed ? ".attribute(.managed" : ".attribute(";
    if (value.unified.count > 0) {
      out_ += value.managed ? ", .unified(" : ".unified(";
      list(slice(tree_.exprs, value.unified));
      out_ += ')';
    }
    out_ += ") ";
  }

  void variable_prefix(const Variable& variable) {
    linkage(variable.linkage);
    write(".{}", name_of(variable.space));
    if (variable.bank != kNone) write("[{}]", variable.bank);
    out_ += ' ';
    attributes(variable.attributes);
    if (variable.alignment != kNone) write(".align {} ", variable.alignment);
    if (variable.vector_size > 1) write(".v{} ", variable.vector_size);
    write(".{} ", name_of(variable.type));
    if (variable.is_pointer) out_ += ".ptr ";
    if (variable.pointee_space != Space::Generic) write(".{} ", name_of(variable.pointee_space));
    if (variable.pointee_alignment != kNone) write(".align {} ", variable.pointee_alignment);
    if (!variable.unknown_attributes.empty()) write("{} ", tree_.text(variable.unknown_attributes));
  }

  void declarator(const Variable& variable) {
    out_ += tree_.text(variable.name);
    if (variable.name_count != kNone) write("<{}>", variable.name_count);
    for (const Expr& size : slice(tree_.exprs, variable.dimensions)) write("[{}]", tree_.text(size.span));
    if (variable.initializer == kNone) return;
    out_ += " = ";
    expr(tree_.exprs[variable.initializer]);
  }

  void list(std::span<const Expr> items) {
    for (const Expr& item : items) {
      if (&item != items.data()) out_ += ", ";
      expr(item);
    }
  }

  // Writes the children with `marks` before, between and after them.
  void interleave(const Expr& parent, std::initializer_list<std::string_view> marks) {
    const auto* mark = marks.begin();
    for (const Expr& child : tree_.children(parent)) {
      out_ += *mark++;
      expr(child);
    }
    out_ += *mark;
  }

  void bracketed(const Expr& parent, char open, char close) {
    out_ += open;
    list(tree_.children(parent));
    out_ += close;
  }

  void expr(const Expr& item) {
    switch (item.kind) {
      case ExprKind::DecimalList: return write("{}", fmt::join(split(tree_.text(item.span), ", \t\r\n\f"), ", "));
      case ExprKind::Member: return interleave(item, {"", fmt::format(".{}", tree_.selector(item))});
      case ExprKind::Unary: return interleave(item, {name_of(item.op), ""});
      case ExprKind::Binary: {
        const bool is_tight = item.op == Operator::Add || item.op == Operator::BitOr;
        return interleave(item, {"", fmt::format("{0}{1}{0}", is_tight ? "" : " ", name_of(item.op)), ""});
      }
      case ExprKind::Conditional: return interleave(item, {"", " ? ", " : ", ""});
      case ExprKind::Index: return interleave(item, {"", "[", "]"});
      case ExprKind::Apply: return interleave(item, {"", "(", ")"});
      case ExprKind::Field: return interleave(item, {"", " = ", ""});
      case ExprKind::Parens: return bracketed(item, '(', ')');
      case ExprKind::Brackets: return bracketed(item, '[', ']');
      case ExprKind::Braces: return bracketed(item, '{', '}');
      default: out_ += tree_.text(item.span);
    }
  }

  const Tree& tree_;
  std::string out_;
  unsigned depth_ = 0;
};

}  // namespace

std::string print_ptx(const Tree& tree) {
  Printer printer(tree);
  printer.statements(tree.top_level);
  return printer.take();
}

std::string print_ptx(const Tree& tree, const Function& function) {
  Printer printer(tree);
  printer.function(function);
  return printer.take();
}

}  // namespace ptxkit::syntax
