#include <algorithm>

#include <fmt/ranges.h>

#include "context.h"
#include "ptxkit/support/demangle.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

constexpr std::string_view kConsequence =
    "the driver cannot size the stack, and an overflow corrupts memory silently; ";

std::string describe_chain(const isa::Module& module, std::span<const FunctionId> chain) {
  constexpr std::size_t kShownAtEachEnd = CallGraph::kKeptAtEachEnd - 1;  // So that a gap always shows.
  std::vector<std::string> names;
  for (std::size_t at = 0; at < chain.size(); ++at) {
    if (at == kShownAtEachEnd && chain.size() > 2 * kShownAtEachEnd) {
      names.emplace_back("...");
      at = chain.size() - kShownAtEachEnd;
    }
    names.push_back(demangled(module.functions[chain[at]].name));
  }
  return fmt::format("call chain: {}", fmt::join(names, " -> "));
}

// A cycle is reported once, at a call that its first function makes.
void check_calls(FunctionContext& context, FunctionId id) {
  const CallGraph& graph = context.file.call_graph();
  bool reported_recursion = graph.scc_root(id) != id;
  bool reported_indirect = false;
  for (const CallGraph::Call& call : graph.calls_of(id)) {
    const bool is_indirect = call.callee == kNone;
    bool& reported = is_indirect ? reported_indirect : reported_recursion;
    if (reported || (!is_indirect && graph.scc_root(call.callee) != id)) continue;
    const Span span = context.module.operands_at(*call.instruction, isa::Operand::kCallee).front().span;
    if (context.file.is_allowed(span)) continue;
    reported = true;

    std::vector<FunctionId> chain = graph.chain_to(id);
    if (!is_indirect) std::ranges::copy(graph.chain_within_cycle(call.callee, id), std::back_inserter(chain));
    context.report({.span = span,
                    .message = fmt::format("{} {}, so its stack has no bound; {}", context.name(),
                                           is_indirect ? "makes an indirect call" : "is recursive",
                                           describe_chain(context.module, chain)),
                    .help = fmt::format("{}{}", kConsequence,
                                        is_indirect ? "call directly, or list the callees with .calltargets"
                                                    : "use a loop, or raise the limit with cuCtxSetLimit"),
                    .instruction = call.instruction});
  }
}

void check_allocas(FunctionContext& context, FunctionId id) {
  for (const isa::Instruction& instruction : context.body) {
    if (instruction.op != isa::Op::Alloca) continue;
    const isa::Operand& size = context.module.operand_of(instruction, isa::Role::ByteCount);
    if (context.definitions().source_of(size).kind == isa::OperandKind::Constant || context.file.is_allowed(size.span))
      continue;
    return context.report(
        {.span = size.span,
         .message = fmt::format("{} calls alloca with a run-time size, so its stack has no bound; {}", context.name(),
                                describe_chain(context.module, context.file.call_graph().chain_to(id))),
         .help = fmt::format("{}allocate the largest size that is needed", kConsequence),
         .instruction = &instruction});
  }
}

void check_dynamic_stack_size(FunctionContext& context) {
  const FunctionId id = id_of(context.module, context.function);
  check_calls(context, id);
  check_allocas(context, id);
}

}  // namespace

const Rule kDynamicStackSize{
    .name = "dynamic-stack-size",
    .summary = "recursion, indirect calls, alloca of a run-time size",
    .explanation =
        R"(Finds what gives a stack no static bound: recursion, a call through a `.callprototype`, and `alloca` of a
run-time size. The finding shows the chain of calls from a kernel. A call through `.calltargets` is followed like a
direct one.

The driver then gives each thread a default stack (1 KiB), and nothing checks for overflow.

Found:
```ptx
.func count_down(.reg .u32 %n) {
    .reg .pred %more;
    .reg .u32 %next;
    sub.u32     %next, %n, 1;
    setp.ne.u32 %more, %next, 0;
    @%more call count_down, (%next);
}
```
Better:
```ptx
.func count_down(.reg .u32 %n) {
    .reg .pred %more;
again:
    sub.u32     %n, %n, 1;
    setp.ne.u32 %more, %n, 0;
    @%more bra  again;
}
```
)",
    .check_function = check_dynamic_stack_size,
};

}  // namespace ptxkit::lint
