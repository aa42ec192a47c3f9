// What can only be judged once the whole module is known: missing definitions, and the sizes of memories.
#include <algorithm>

#include "check/checker.h"
#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/isa/footprint.h"

namespace ptxkit::isa {
namespace {

constexpr std::uint64_t kKiB = 1024;
constexpr std::uint64_t kConstantBytes = 64 * kKiB;
constexpr std::uint64_t kPortableSharedBytes = 48 * kKiB;
constexpr std::uint64_t kMaxIndirectTargets = 1 << 20;

// Only code tied to one GPU, or one family, may declare all the shared memory that the GPU has.
std::uint64_t static_shared_limit(Target gpu) {
  if (!gpu.is_known()) return UINT64_MAX;
  if (gpu.reach == Target::Reach::Onward) return kPortableSharedBytes;
  return gpu.sm >= 120 ? 99 * kKiB : 227 * kKiB;
}

std::uint64_t aligned(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

// 1 or 2 for a tcgen05 instruction with a .cta_group, else 0.
int cta_group_of(const Signature& signature) {
  if (!signature.mnemonic.starts_with("tcgen05")) return 0;
  const auto word =
      std::ranges::find_if(signature.words, [](std::string_view each) { return each.starts_with("cta_group::"); });
  return word == signature.words.end() ? 0 : word->back() - '0';
}

}  // namespace

// Each is an edge in a graph, and many jumps through one long list would make those quadratic in number.
void Checker::count_indirect_targets(Span span, std::size_t count) {
  indirect_targets_ += count;
  if (indirect_targets_ <= kMaxIndirectTargets) return;
  reporter_.limit_exceeded(
      span, fmt::format("indirect branches and calls have more than {} targets in all", kMaxIndirectTargets));
}

void Checker::check_limits(std::span<const Target> gpus) {
  std::uint64_t shared_limit = gpus.empty() ? static_shared_limit(platform_.target) : UINT64_MAX;
  for (const Target gpu : gpus) {
    shared_limit = std::min(shared_limit, static_shared_limit({gpu.sm, std::max(gpu.reach, platform_.target.reach)}));
  }

  std::uint64_t constant_bytes = 0;
  for (const Variable& variable : module_.variables) {
    if (!variable.is_defined) continue;
    if (variable.space != Space::Const || constant_bytes > kConstantBytes || module_.syntax_of(variable).bank != kNone)
      continue;
    constant_bytes = aligned(constant_bytes, variable.alignment) + variable.size;
    if (constant_bytes <= kConstantBytes) continue;
    reporter_
        .error(module_.syntax_of(variable).name,
               fmt::format("this takes the module's constant memory to {} bytes; the limit is {}", constant_bytes,
                           kConstantBytes))
        .help("move large tables to .global, and read them with ld.global.nc");
  }

  // One function with several results makes ptxas give up the ABI for the whole module.
  const bool uses_abi =
      platform_.version >= Version{3, 0} &&
      std::ranges::none_of(tree_.functions, [](const syntax::Function& each) { return each.results.count > 1; });
  const bool has_tensor_memory =
      std::ranges::any_of(module_.signatures, [](const Signature& each) { return cta_group_of(each) != 0; });
  Footprint shared(module_, Space::Shared);
  const auto shared_bytes = [&](const Function& kernel) -> std::uint64_t {
    try {
      return shared.of(kernel);
    } catch (const LimitExceeded& limit) {
      reporter_.limit_exceeded(module_.syntax_of(kernel).name, limit.reason());
      return 0;
    }
  };
  for (const Function& function : module_.functions) {
    if (reporter_.stopped()) break;
    reporter_.set_function(function.name);
    const syntax::Function& written = module_.syntax_of(function);
    attempt([&] {
      const bool has_code =
          function.is_defined || (function.alias_of != kNone && module_.functions[function.alias_of].is_defined);
      if (!has_code && written.linkage != Linkage::Extern && !tree_.has_broken_statements) {
        throw Problem(written.name, "{} is declared but never defined", quote(function.name))
            .with_help("define it, or declare it .extern if another module does");
      }
      if (!function.is_defined) return;
      if (has_tensor_memory) check_cta_groups(function);
      // ptxas drops an unused function before it looks at this.
      const auto id = static_cast<std::size_t>(&function - module_.functions.data());
      const bool is_used = id < function_mentioned_in_.size() && function_mentioned_in_[id] != kNone;
      if (!function.is_entry) return uses_abi && is_used ? check_abi(function) : void();
      check_parameter_bytes(function);
      const std::uint64_t bytes = shared_bytes(function);
      if (bytes <= shared_limit) return;
      throw Problem(written.name, "this kernel uses {} bytes of static shared memory; the limit is {}", bytes,
                    shared_limit)
          .with_help("declare '.extern .shared .b8 name[];' and pass its size at launch");
    });
  }
  reporter_.set_function({});
}

void Checker::check_abi(const Function& function) const {
  const syntax::Function& written = module_.syntax_of(function);
  for (const Range formals : {written.results, written.parameters}) {
    for (const syntax::Variable& formal : slice(tree_.variables, formals)) {
      const bool is_narrow = formal.type == Type::Pred || (is_integer(formal.type) && bits_of(formal.type) < 32);
      if (!is_narrow || formal.dimensions.count > 0 || formal.vector_size > 1) continue;
      throw Problem(formal.name, "a function cannot take or return a .{}", name_of(formal.type))
          .with_help("widen it to 32 bits");
    }
  }
}

void Checker::check_cta_groups(const Function& function) const {
  const Instruction* first = nullptr;
  for (const Instruction& instruction : module_.body(function)) {
    const int group = cta_group_of(*instruction.signature);
    if (group != 0 && first == nullptr) first = &instruction;
    if (group == 0 || group == cta_group_of(*first->signature)) continue;
    throw Problem(module_.syntax_of(instruction).head, "a function cannot mix .cta_group::1 and .cta_group::2")
        .with_note(module_.syntax_of(*first).head, "the other is used here");
  }
}

void Checker::check_parameter_bytes(const Function& kernel) const {
  constexpr std::uint64_t kSmallLimit = 4352;
  constexpr std::uint64_t kLargeLimit = 32764;
  std::uint64_t bytes = 0;
  for (const Operand& parameter : slice(module_.operands, kernel.parameters)) {
    if (parameter.kind != OperandKind::Variable) continue;
    const Variable& variable = module_.variables[parameter.id];
    bytes = aligned(bytes, variable.alignment) + variable.size;
  }
  const Span name = module_.syntax_of(kernel).name;
  if (bytes > kLargeLimit) throw Problem(name, "the parameters take {} bytes; the limit is {}", bytes, kLargeLimit);
  if (bytes > kSmallLimit) require("8.1/70", name, fmt::format("a kernel with {} bytes of parameters", bytes));
}

}  // namespace ptxkit::isa
