// The directives that carry no code: .file, .loc, .language, .pragma and .section.
#include <algorithm>
#include <cctype>

#include "check/checker.h"

namespace ptxkit::isa {

void Checker::file(const Statement& directive) {
  const std::span<const Expr> arguments = tree_.arguments(directive);
  if (arguments.size() > 2) require("3.2", arguments[2].span, "a time stamp in .file");
  const std::uint64_t index = arguments[0].value();
  if (!module_.source_files.emplace(index, tree_.contents(arguments[1])).second) {
    throw Problem(arguments[0].span, "duplicate .file index {}", index);
  }
}

void Checker::loc(const Statement& directive) {
  const std::span<const Expr> arguments = tree_.arguments(directive);
  const auto position = [](const Expr* first) {
    return std::array{first[0].value(), first[1].value(), first[2].value()};
  };
  positions_.push_back(arguments.data());
  if (arguments.size() == 3) return;

  if (platform_.version < Version{7, 2}) require("7.2", directive.span, "inlined_at");
  for (const Expr* earlier : positions_) known_positions_.insert(position(earlier));
  positions_.clear();
  if (known_positions_.contains(position(&arguments[4]))) return;
  throw Problem({arguments[4].span.begin, directive.span.end}, "inlined_at must name the position of an earlier .loc");
}

void Checker::language(const Statement& directive) {
  constexpr std::uint64_t kLastNumber = 10;
  static const std::vector<std::string_view> names =
      split("unknown,ptx,nvvm,cuda c++,cuda c++ tile,tile ir,python-cutile,fortran,optix", ",");
  for (const Expr& value : tree_.arguments(directive)) {
    const auto is_written = [&](std::string_view name) {
      return std::ranges::equal(name, tree_.contents(value), {}, {}, [](unsigned char c) { return std::tolower(c); });
    };
    if (value.kind == ExprKind::String ? std::ranges::any_of(names, is_written) : value.value() <= kLastNumber)
      continue;
    if (platform_.version <= kNewestVersion) throw Problem(value.span, "unknown language {}", quote(text(value.span)));
    module_.unknown_words.push_back(value.span);
  }
}

void Checker::pragma(const Statement& directive) {
  require("2.0", directive.head, ".pragma");
  if (function_ != kNone) return;
  for (const Expr& string : tree_.arguments(directive)) {
    for (const std::string_view local :
         {"used_bytes_mask", "enable_smem_spilling", "frequency", "mma_throughput", "unroll"}) {
      if (tree_.contents(string).starts_with(local))
        throw Problem(string.span, "this pragma cannot stand outside a function");
    }
  }
}

void Checker::section(const Statement& directive) {
  has_sections_ = true;
  require("2.0", directive.head, ".section");
  for (const Statement& line : slice(tree_.statements, directive.items)) {
    if (line.kind == StatementKind::Broken) continue;
    attempt([&] {
      if (line.kind == StatementKind::Data) {
        const Type type = type_named(text(line.head).substr(1));
        for (const Expr& value : tree_.arguments(line)) section_value(value, type);
        return;
      }
      if (platform_.version < Version{7, 2}) require("7.2", line.head, "a label in a section");
      if (!section_labels_.insert(text(line.head)).second)
        throw Problem(line.head, "duplicate label {}", quote(text(line.head)));
    });
  }
}

void Checker::section_value(const Expr& value, Type type) const {
  const bool is_negative = value.op == syntax::Operator::Negate;
  if (is_negative) require("7.5", value.span, "a negative number in a section");
  if (value.op == syntax::Operator::Subtract) require("7.5", value.span, "a difference of labels");
  const unsigned bits = bits_of(type);
  if (bits >= 32) return;
  const Expr& number = is_negative ? tree_.children(value).front() : value;
  if (number.kind != ExprKind::Integer) throw Problem(value.span, "a label needs .b32 or .b64");
  if (number.value() > (is_negative ? 1U << (bits - 1) : (1U << bits) - 1)) {
    throw Problem(value.span, "this number does not fit in .{}", name_of(type));
  }
}

void Checker::check_debug_data() {
  if (platform_.debug && !has_sections_ && !tree_.has_broken_statements) {
    reporter_.error(target_span_, "'.target debug' needs debug sections, and the module has none");
  }
}

}  // namespace ptxkit::isa
