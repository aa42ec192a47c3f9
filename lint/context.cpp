#include "context.h"

#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

bool is_forced(const Rule& rule, const Options& options) {
  return options.must_stand_alone && &rule == &kUnresolvedExtern;
}

}  // namespace

const CallGraph& ModuleContext::call_graph() { return call_graph_ ? *call_graph_ : call_graph_.emplace(module); }

bool ModuleContext::is_enabled(const Rule& rule) const { return is_forced(rule, options) || levels_.is_enabled(rule); }

Level ModuleContext::level_at(Span span) const {
  return is_forced(*rule_, options) ? Level::Deny : levels_.at(*rule_, span.begin);
}

void ModuleContext::report(Finding finding, const isa::Function* function) {
  const Level level = level_at(finding.span);
  if (level == Level::Allow) return;
  const SourceFile& source = *module.tree->source;
  Diagnostic diagnostic{.severity = level > Level::Warn       ? Severity::Error
                                    : rule_->is_informational ? Severity::Note
                                                              : Severity::Warning,
                        .rule = std::string(rule_->name),
                        .message = std::move(finding.message),
                        .file = source.name(),
                        .place = source.place(finding.span),
                        .help = std::move(finding.help),
                        .estimate = finding.is_estimate};
  for (Finding::Evidence& note : finding.notes)
    diagnostic.notes.push_back({source.place(note.span), std::move(note.message)});
  if (function != nullptr) diagnostic.function = function->name;
  if (function != nullptr && finding.instruction != nullptr)
    diagnostic.source = module.origin_of(*function, *finding.instruction);
  diagnostics_.push_back(std::move(diagnostic));
}

const isa::ControlFlow& FunctionContext::control_flow() {
  return control_flow_ ? *control_flow_ : control_flow_.emplace(module, function);
}

const Definitions& FunctionContext::definitions() {
  return definitions_ ? *definitions_ : definitions_.emplace(module, function);
}

const Pressure& FunctionContext::pressure() {
  return pressure_ ? *pressure_ : pressure_.emplace(measure_pressure(module, function, control_flow()));
}

const std::optional<FrameCause>& FunctionContext::frame_cause() {
  if (frame_cause_) return *frame_cause_;
  return frame_cause_.emplace(may_have_frame(module, function) ? find_frame_cause(module, function, control_flow())
                                                               : std::nullopt);
}

const Resources* FunctionContext::resources(std::uint64_t Resources::*measure) const {
  const Resources* worst = nullptr;
  for (const Assembly& assembly : file.assemblies) {
    const auto found = assembly.functions.find(function.name);
    if (found != assembly.functions.end() && (worst == nullptr || found->second.*measure > worst->*measure))
      worst = &found->second;
  }
  return worst;
}

}  // namespace ptxkit::lint
