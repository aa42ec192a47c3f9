#include "analysis/graphviz.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptxkit/isa/control_flow.h"
#include "ptxkit/lint/lint.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {

std::string escaped_for_graphviz(std::string_view text) {
  std::string result;
  for (const char letter : printable(fmt::format("{}", fmt::join(split(text, " \t\r\n"), " ")))) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result;
}

std::string control_flow_graphviz(const isa::Module& module) {
  std::string out = "digraph module {\n  node [shape=box, fontname=monospace];\n";
  for (std::size_t id = 0; id < module.functions.size(); ++id) {
    const isa::Function& function = module.functions[id];
    if (!function.is_defined) continue;
    const isa::ControlFlow flow(module, function);
    out += fmt::format("  subgraph cluster_{} {{\n    label=\"{}\";\n", id,
                       escaped_for_graphviz(demangled(function.name)));
    for (std::size_t block = 0; block < flow.blocks.size(); ++block) {
      const Range range = flow.blocks[block];
      if (range.count == 0 && block > 0 && flow.predecessors[block].empty()) continue;
      std::string label = range.count == 0 ? "(end)" : "";
      for (const isa::Instruction& instruction : module.body(function).subspan(range.first, range.count)) {
        const Span span = module.syntax_of(instruction).span;
        label += fmt::format("{}: {}\\l", module.tree->source->written_line_of(span.begin),
                             escaped_for_graphviz(module.tree->text(span)));
      }
      out += fmt::format("    f{}b{} [label=\"{}\"];\n", id, block, label);
      for (const std::uint32_t next : flow.successors[block])
        out += fmt::format("    f{0}b{1} -> f{0}b{2};\n", id, block, next);
    }
    out += "  }\n";
  }
  return out + "}\n";
}

}  // namespace ptxkit::lint
