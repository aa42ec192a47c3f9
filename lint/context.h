// What a rule is given: the module, analyses computed on first use, and a way to report.
#pragma once

#include <fmt/format.h>

#include <map>
#include <optional>

#include "analysis/call_graph.h"
#include "analysis/definitions.h"
#include "analysis/frame.h"
#include "analysis/order/overlap.h"
#include "analysis/pressure.h"
#include "analysis/scenarios.h"
#include "analysis/uninitialized.h"
#include "ptxkit/isa/control_flow.h"
#include "ptxkit/isa/footprint.h"
#include "ptxkit/lint/assembler.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"
#include "settings/level_map.h"

namespace ptxkit::lint {

struct Finding {
  struct Evidence {
    Span span;
    std::string message;
  };

  Span span;
  std::string message;
  std::string help;
  std::vector<Evidence> notes;
  const isa::Instruction* instruction = nullptr;  ///< Gives the source line, where there is `.loc` data.
  bool is_estimate = false;
  Level highest_level = Level::Forbid;
  std::optional<detail::Identity> identity;  ///< By default, that of the instruction.
};

class ModuleContext {
 public:
  ModuleContext(const isa::Module& module, LevelMap& levels, const Options& options,
                std::span<const Assembly> assemblies, std::vector<Diagnostic>& diagnostics)
      : module(module),
        options(options),
        levels(levels),
        assemblies(assemblies),
        callee_effects(find_callee_effects(module)),
        diagnostics_(diagnostics) {}

  const CallGraph& call_graph();
  const isa::Function& function_of(const isa::Instruction& instruction);
  /// By the `[[launch]]` tables.
  KnownLaunch launch_of(const isa::Function& function);
  /// A call by which the function comes to need a stack frame, or null.
  const isa::Instruction* call_to_frame(const isa::Function& function);
  /// What the variables of a space take, over a function and all that it refers to.
  std::uint64_t reachable_bytes(const isa::Function& function, Space space) {
    return footprints_.try_emplace(space, module, space).first->second.of(function);
  }

  [[nodiscard]] bool is_enabled(const Rule& rule) const;
  [[nodiscard]] bool is_on(const Rule& rule, Span span) const {
    return levels.level_of(rule, span.begin) != Level::Allow;
  }

  /// These speak of the rule being run. Ask only where there is something to report: it puts a comment to use.
  [[nodiscard]] Level level_at(Span span) const;
  [[nodiscard]] bool is_allowed(Span span) const { return level_at(span) == Level::Allow; }
  void report(Finding finding, const isa::Function* function = nullptr);
  void set_rule(const Rule& rule) { rule_ = &rule; }
  [[nodiscard]] const Rule& rule() const { return *rule_; }

  const isa::Module& module;
  const Options& options;
  LevelMap& levels;
  const std::span<const Assembly> assemblies;  ///< One for each GPU that ptxas compiled for; empty without it.
  const CalleeEffects callee_effects;
  /// A callee's instruction may be found at fault in the callee, and in each of its callers.
  std::set<std::pair<const Rule*, const isa::Instruction*>> reported_instructions;

 private:
  std::vector<Diagnostic>& diagnostics_;
  const Rule* rule_ = nullptr;
  std::optional<CallGraph> call_graph_;
  std::map<const isa::Instruction*, const isa::Function*> functions_by_end_;
  IdVector<FunctionId, const isa::Instruction*> calls_to_frames_;
  std::map<Space, isa::Footprint> footprints_;
  std::size_t reported_bytes_ = 0;
  std::map<std::tuple<const Rule*, const isa::Function*, std::uint64_t>, std::uint32_t> first_copies_;
};

/// Its analyses use nothing of the ModuleContext that changes, and so may run on any thread.
class FunctionContext {
 public:
  FunctionContext(ModuleContext& file, const isa::Function& function, const KnownLaunch& launch)
      : file(file),
        module(file.module),
        function(function),
        body(module.body(function)),
        launch_(launch),
        outlines_(module, file.callee_effects) {}

  const isa::ControlFlow& control_flow() { return outlines_.of(function).flow; }
  const isa::Loops& loops() { return outlines_.of(function).loops(); }
  const Definitions& definitions();
  Walk& walk();
  const std::vector<UninitializedUse>& uninitialized_uses();
  const std::vector<Hazard>& hazards();
  const Pressure& pressure();
  bool will_likely_spill();
  /// Why the function's local variables cannot all become registers, if they cannot.
  const std::optional<FrameCause>& frame_cause();

  /// What ptxas says, for the GPU on which `measure` is largest. Null if it gave no figures for this function.
  [[nodiscard]] const Resources* resources(std::uint64_t Resources::*measure) const;

  /// A kernel's resources on each GPU.
  std::vector<Usage> usage();

  void report(Finding finding) { file.report(std::move(finding), &function); }
  /// Reports at a step of the walk: once for an instruction, and for a rule only a few times in one function.
  void report_step(StepId step, Finding finding) {
    report_at(body[walk().steps[step].instruction()], std::move(finding));
  }
  /// Likewise, with notes on the calls that lead to it and on what it assumes.
  void report_hazard(const Hazard& hazard, Finding finding);

  [[nodiscard]] Span span_of(const isa::Instruction& instruction) const { return module.syntax_of(instruction).span; }
  [[nodiscard]] Span span_of(const Site& site) const {
    return site.operand != nullptr ? site.operand->span : span_of(*site.instruction);
  }
  [[nodiscard]] Span span_of_step(StepId step) { return span_of(body[walk().steps[step].instruction()]); }
  [[nodiscard]] std::vector<Finding::Evidence> evidence_for(std::span<const InstructionId> branches,
                                                            std::string_view message) const;
  /// The branches and guards that lead to `condition` but not to `reference`, the outermost first.
  std::vector<Finding::Evidence> evidence_for(ConditionId condition, ConditionId reference, std::string_view message) {
    return evidence_for(walk().branches_to(condition, reference), message);
  }
  /// Adds a note, unless the assumption is empty.
  void note_assumption(Finding& finding, std::string_view assumption) const;
  [[nodiscard]] Span name_span() const { return module.syntax_of(function).name; }
  /// The function's name for people, in quotes.
  [[nodiscard]] std::string name() const { return quote(demangled(function.name)); }
  /// Likewise that of a register, and that of the variable which an address points into.
  [[nodiscard]] std::string name_of(const isa::Operand& operand) const {
    return quote(split(module.tree->text(operand.span), "[]+-!| \t\r\n").front());
  }
  [[nodiscard]] std::string name_of(VariableId variable) const {
    return quote(demangled(module.name_of(module.variables[variable])));
  }
  [[nodiscard]] std::string name_of(const Value& address) const { return name_of(address.variable); }
  /// The variable, the register or "global memory".
  [[nodiscard]] std::string data_of(const Hazard& hazard) const;

  ModuleContext& file;

  const isa::Module& module;
  const isa::Function& function;
  const std::span<const isa::Instruction> body;

  Cutoffs cutoffs;  ///< Of the analyses that the rules have asked for so far.
  std::set<std::string_view> rules_with_more_findings;

 private:
  void report_at(const isa::Instruction& instruction, Finding finding);

  const KnownLaunch launch_;
  Outlines outlines_;
  std::optional<Definitions> definitions_;
  std::optional<bool> will_likely_spill_;
  std::optional<Walk> walk_;
  std::optional<std::vector<UninitializedUse>> uninitialized_uses_;
  std::optional<std::vector<Hazard>> hazards_;
  std::map<std::pair<const Rule*, Level>, std::set<std::uint64_t>> reported_;  // By SourceFile::origin_of.
  std::optional<Pressure> pressure_;
  std::optional<std::optional<FrameCause>> frame_cause_;
};

/// A Rule's `prepare`, for those that report hazards.
inline void prepare_hazards(FunctionContext& context) { context.hazards(); }

}  // namespace ptxkit::lint
