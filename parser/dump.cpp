// Shows a tree's nodes. Each becomes a JSON object, and the outline is a second rendering of those objects.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "ptxkit/parser/print.h"
#include "ptxkit/support/text.h"

namespace ptxkit::syntax {
namespace {

using Json = nlohmann::ordered_json;

#define PTXKIT_NAME(name, ...) #name,
constexpr std::array kExprNames{PTXKIT_EXPR_KINDS(PTXKIT_NAME)};
constexpr std::array kStatementNames{PTXKIT_STATEMENT_KINDS(PTXKIT_NAME)};
#undef PTXKIT_NAME

class Describer {
 public:
  explicit Describer(const Tree& tree) : tree_(tree) {}

  [[nodiscard]] Json describe(const Statement& statement) const {
    Json node{{"kind", kStatementNames[static_cast<std::size_t>(statement.kind)]},
              {"line", tree_.source->written_line_of(statement.span.begin)}};
    const std::string_view head = tree_.text(statement.head);
    switch (statement.kind) {
      case StatementKind::Instruction:
        node["mnemonic"] = tree_.mnemonic(statement);
        if (statement.has_guard) node["guard"] = describe(tree_.guard(statement));
        add(node, "operands", tree_.arguments(statement));
        break;
      case StatementKind::Variables: add(node, "variables", slice(tree_.variables, statement.items)); break;
      case StatementKind::Function:
      case StatementKind::Prototype: add_function(node, tree_.functions[statement.items.first]); break;
      case StatementKind::Section:
        node["name"] = head;
        add(node, "body", slice(tree_.statements, statement.items));
        break;
      default:
        if (statement.is_unparsed()) node["text"] = tree_.text(statement.span);
        if (statement.kind == StatementKind::Data) node["type"] = head.substr(1);
        if (!head.empty() && head.front() != '.') node["name"] = head;
        add(node, "arguments", tree_.arguments(statement));
    }
    return node;
  }

 private:
  [[nodiscard]] Json describe(const Expr& expr) const {
    Json node{{"kind", kExprNames[static_cast<std::size_t>(expr.kind)]}};
    if (expr.is_leaf()) node["text"] = tree_.text(expr.span);
    if (expr.op != Operator::None) node["operator"] = name_of(expr.op);
    if (expr.kind == ExprKind::Member) node["selector"] = tree_.selector(expr);
    if (!expr.is_leaf()) add(node, "items", tree_.children(expr));
    return node;
  }

  [[nodiscard]] Json describe(const Variable& variable) const {
    Json node{{"kind", "Variable"},
              {"name", tree_.text(variable.name)},
              {"space", name_of(variable.space)},
              {"type", name_of(variable.type)}};
    if (variable.linkage != Linkage::Internal) node["linkage"] = name_of(variable.linkage);
    if (variable.vector_size > 1) node["vector"] = variable.vector_size;
    if (variable.alignment != kNone) node["align"] = variable.alignment;
    if (variable.bank != kNone) node["bank"] = variable.bank;
    if (variable.name_count != kNone) node["count"] = variable.name_count;
    if (variable.is_pointer) node["points_to"] = name_of(variable.pointee_space);
    if (variable.pointee_alignment != kNone) node["pointee_align"] = variable.pointee_alignment;
    if (variable.attributes.managed) node["managed"] = true;
    add(node, "unified", slice(tree_.exprs, variable.attributes.unified));
    add(node, "dimensions", slice(tree_.exprs, variable.dimensions));
    if (variable.initializer != kNone) node["initializer"] = describe(tree_.exprs[variable.initializer]);
    return node;
  }

  void add_function(Json& node, const Function& function) const {
    node["name"] = tree_.text(function.name);
    node["entry"] = function.is_entry;
    node["defined"] = function.has_body;
    if (function.linkage != Linkage::Internal) node["linkage"] = name_of(function.linkage);
    add(node, "unified", slice(tree_.exprs, function.attributes.unified));
    add(node, "results", slice(tree_.variables, function.results));
    add(node, "parameters", slice(tree_.variables, function.parameters));
    add(node, "directives", slice(tree_.function_directives, function.directives));
    add(node, "body", slice(tree_.statements, function.body));
  }

  template <typename Node>
  void add(Json& parent, const char* key, std::span<const Node> children) const {
    if (children.empty()) return;
    Json& list = parent[key];
    for (const Node& child : children) list.push_back(describe(child));
  }

  const Tree& tree_;
};

void outline(std::string& out, const Json& node, std::string_view role, std::size_t depth) {
  out += fmt::format("{:{}}{}{}{}", "", 2 * depth, role, role.empty() ? "" : ": ", node["kind"].get<std::string>());
  for (const auto& [key, value] : node.items()) {
    if (key == "kind" || value.is_structured()) continue;
    out += fmt::format(" {}={}", key, printable(value.is_string() ? value.get<std::string>() : value.dump()));
  }
  out += '\n';
  for (const auto& [key, value] : node.items()) {
    if (value.is_object()) outline(out, value, key, depth + 1);
    if (!value.is_array()) continue;
    const bool is_obvious = key == "body" || key == "items" || key == "operands" || key == "variables";
    for (const Json& child : value) outline(out, child, is_obvious ? std::string_view{} : key, depth + 1);
  }
}

}  // namespace

std::string dump_outline(const Tree& tree) {
  std::string out;
  for (const Statement& statement : tree.top_level) outline(out, Describer(tree).describe(statement), "", 0);
  return out;
}

std::string dump_json(const Tree& tree) {
  // One statement at a time: a whole library module as JSON objects would take gigabytes.
  std::string out = R"({"version": 1, "statements": [)";
  for (const Statement& statement : tree.top_level) {
    out += &statement == tree.top_level.data() ? "\n" : ",\n";
    out += Describer(tree).describe(statement).dump(-1, ' ', true, Json::error_handler_t::replace);
  }
  return out + "\n]}\n";
}

}  // namespace ptxkit::syntax
