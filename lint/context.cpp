#include "context.h"

#include <algorithm>

#include "identity.h"
#include "ptxkit/diagnostics/limit.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

bool is_forced(const Rule& rule, const Options& options) {
  return options.must_stand_alone && &rule == &kUnresolvedExtern;
}

// Each finding has its own copy of names, which a file can make as long as it likes.
std::size_t text_bytes_of(const Diagnostic& finding) {
  std::size_t bytes = finding.message.size() + finding.function.size();
  for (const Note& note : finding.notes) bytes += note.source ? note.source->file.size() : 0;
  if (!finding.source) return bytes;
  for (const SourcePosition& call : finding.source->inlined_at) bytes += sizeof call + call.file.size();
  return bytes + finding.source->file.size();
}

}  // namespace

const CallGraph& ModuleContext::call_graph() { return call_graph_ ? *call_graph_ : call_graph_.emplace(module); }

const isa::Function& ModuleContext::function_of(const isa::Instruction& instruction) {
  if (functions_by_end_.empty()) {
    for (const isa::Function& function : module.functions) {
      if (!module.body(function).empty()) functions_by_end_.emplace(&module.body(function).back(), &function);
    }
  }
  return *functions_by_end_.lower_bound(&instruction)->second;
}

KnownLaunch ModuleContext::launch_of(const isa::Function& function) {
  KnownLaunch known;
  for (const Launch& launch : options.config->launches) {
    if (!function.is_entry || !levels.is_in(launch.scope, module.syntax_of(function).name.begin)) continue;
    levels.used_tables.insert(launch.scope.line);
    // The driver would refuse a launch that goes against the kernel's own directives.
    if (launch.block && !function.bounds.required_block) known.block = launch.block;
    if (launch.cluster && !function.bounds.required_cluster) known.cluster = launch.cluster;
    if (launch.shared_bytes) known.shared_bytes = launch.shared_bytes;
  }
  return known;
}

const isa::Instruction* ModuleContext::call_to_frame(const isa::Function& function) {
  if (calls_to_frames_.empty()) calls_to_frames_ = find_calls_to_frames(module, call_graph());
  return calls_to_frames_[id_of(module, function)];
}

bool ModuleContext::is_enabled(const Rule& rule) const { return is_forced(rule, options) || levels.is_enabled(rule); }

Level ModuleContext::level_at(Span span) const {
  return is_forced(*rule_, options) ? Level::Deny : levels.claim(*rule_, span.begin);
}

void ModuleContext::report(Finding finding, const isa::Function* function) {
  const Level level = std::min(level_at(finding.span), finding.highest_level);
  if (level == Level::Allow) return;
  const SourceFile& source = *module.tree->source;
  // The trips of a #for make one finding.
  if (source.map() != nullptr && !rule_->is_informational) {
    const auto first =
        first_copies_.try_emplace({rule_, function, source.origin_of(finding.span.begin)}, finding.span.begin).first;
    if (first->second != finding.span.begin) return;
  }
  Diagnostic diagnostic{.severity = level > Level::Warn       ? Severity::Error
                                    : rule_->is_informational ? Severity::Note
                                                              : Severity::Warning,
                        .rule = std::string(rule_->name),
                        .message = std::move(finding.message),
                        .file = source.name_at(finding.span),
                        .place = source.place(finding.span),
                        .help = std::move(finding.help),
                        .estimate = finding.is_estimate};
  const isa::SourceLines& lines = levels.source_lines();
  for (Finding::Evidence& note : finding.notes)
    diagnostic.notes.push_back({source.place(note.span), std::move(note.message), lines.at(note.span.begin)});
  const isa::Instruction* instruction = function != nullptr ? finding.instruction : nullptr;
  if (function != nullptr) diagnostic.function = function->name;
  diagnostic.source = lines.at((instruction != nullptr ? module.syntax_of(*instruction).span : finding.span).begin);
  if (finding.identity) {
    diagnostic.identity = std::move(*finding.identity);
  } else if (instruction != nullptr && !rule_->is_once_a_function) {
    diagnostic.identity = identity_of(module, *function, *instruction);
  }
  constexpr std::size_t kMaxReportedBytes = std::size_t{128} << 20;
  reported_bytes_ += text_bytes_of(diagnostic);
  if (reported_bytes_ > kMaxReportedBytes + 2 * source.text().size())
    throw LimitExceeded(fmt::format("the findings hold more than {} MiB of text", kMaxReportedBytes >> 20));
  diagnostics_.push_back(std::move(diagnostic));
}

Walk& FunctionContext::walk() {
  return walk_ ? *walk_ : walk_.emplace(outlines_, function, undirected(launch_), cutoffs);
}

const std::vector<UninitializedUse>& FunctionContext::uninitialized_uses() {
  return uninitialized_uses_
             ? *uninitialized_uses_
             : uninitialized_uses_.emplace(find_uninitialized_uses(module, function, control_flow(), loops(), walk()));
}

const std::vector<Hazard>& FunctionContext::hazards() {
  return hazards_ ? *hazards_ : hazards_.emplace(find_hazards(outlines_, walk(), launch_));
}

void FunctionContext::report_at(const isa::Instruction& instruction, Finding finding) {
  finding.instruction = &instruction;
  if (finding.span.empty()) finding.span = span_of(*finding.instruction);
  // Each level has its own count, so that warnings cannot crowd out an error.
  const Level level = file.level_at(finding.span);
  std::set<std::uint64_t>& reported = reported_[{&file.rule(), level}];
  const std::uint64_t origin = module.tree->source->origin_of(span_of(*finding.instruction).begin);
  if (level == Level::Allow || reported.contains(origin) ||
      file.reported_instructions.contains({&file.rule(), &instruction}))
    return;
  if (reported.size() >= file.options.most_findings) {
    rules_with_more_findings.insert(file.rule().name);
    return;
  }
  reported.insert(origin);
  file.reported_instructions.emplace(&file.rule(), &instruction);
  file.report(std::move(finding), &file.function_of(instruction));
}

void FunctionContext::report_hazard(const Hazard& hazard, Finding finding) {
  finding.span = span_of(hazard.site);
  if (hazard.is_doubtful) {
    std::ignore = file.level_at(finding.span);
    return;
  }
  if (hazard.site.call != nullptr) {
    if (file.is_allowed(span_of(*hazard.site.call))) return;
    finding.notes.push_back({span_of(*hazard.site.call), fmt::format("when it is called from here, in {}", name())});
  }
  note_assumption(finding, hazard.assumption);
  report_at(*hazard.site.instruction, std::move(finding));
}

void FunctionContext::note_assumption(Finding& finding, std::string_view assumption) const {
  if (assumption.empty()) return;
  finding.notes.push_back(
      {name_span(), fmt::format("this assumes {}{}", assumption,
                                function.is_entry ? "; a [[launch]] in ptxlint.toml gives the real shape" : "")});
}

std::vector<Finding::Evidence> FunctionContext::evidence_for(std::span<const InstructionId> branches,
                                                             std::string_view message) const {
  std::vector<Finding::Evidence> notes;
  for (const InstructionId branch : branches) notes.push_back({span_of(body[branch]), std::string(message)});
  return notes;
}

std::string FunctionContext::data_of(const Hazard& hazard) const {
  if (hazard.variable != kNone) return name_of(hazard.variable);
  return hazard.site.thread.empty() ? name_of(*hazard.site.operand) : "global memory";
}

const Definitions& FunctionContext::definitions() {
  return definitions_ ? *definitions_ : definitions_.emplace(module, function);
}

const Pressure& FunctionContext::pressure() {
  return pressure_ ? *pressure_ : pressure_.emplace(measure_pressure(module, function, control_flow(), cutoffs));
}

bool FunctionContext::will_likely_spill() {
  if (will_likely_spill_) return *will_likely_spill_;
  const std::uint32_t budget = raised_register_budget(module, function);
  will_likely_spill_ = may_need_more_than(module, function, budget) && pressure().needed > budget;
  return *will_likely_spill_;
}

const std::optional<FrameCause>& FunctionContext::frame_cause() {
  if (frame_cause_) return *frame_cause_;
  return frame_cause_.emplace(
      may_have_frame(module, function) ? find_frame_cause(module, function, control_flow(), cutoffs) : std::nullopt);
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

std::vector<Usage> FunctionContext::usage() {
  const std::string kernel(function.name);
  std::vector<Usage> all;
  for (const Assembly& assembly : file.assemblies) {
    if (assembly.functions.contains(kernel)) all.push_back(usage_of(module, function, assembly));
  }
  if (!all.empty()) return all;

  constexpr std::uint64_t kRegisterBytes = 4;
  constexpr std::uint32_t kOfEmptyKernel = 4;
  const std::uint32_t budget = raised_register_budget(module, function);
  const std::uint32_t registers = std::min(pressure().needed + kOfEmptyKernel, budget);
  const std::uint64_t spills = kRegisterBytes * (std::max(pressure().needed, budget) - budget);
  const bool has_frame = frame_cause() || file.call_to_frame(function) != nullptr;
  const std::uint64_t stack = spills + (has_frame ? file.reachable_bytes(function, Space::Local) : 0);
  const std::uint64_t shared = file.reachable_bytes(function, Space::Shared);
  for (const isa::Target gpu : gpus_for(module, file.options))
    all.push_back({kernel, compilable(gpu).name(), registers, stack, spills, shared, true});
  return all;
}

}  // namespace ptxkit::lint
