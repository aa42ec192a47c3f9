// What can only be judged once the whole module is known: missing definitions, and the sizes of memories.
#include <algorithm>

#include "check/checker.h"

namespace ptxkit::isa {
namespace {

constexpr std::uint64_t kKiB = 1024;
constexpr std::uint64_t kConstantBytes = 64 * kKiB;
constexpr std::uint64_t kPortableSharedBytes = 48 * kKiB;

// Only code tied to one GPU, or one family, may declare all the shared memory that the GPU has.
std::uint64_t static_shared_limit(Target gpu) {
  if (gpu.reach == Target::Reach::Onward) return kPortableSharedBytes;
  return gpu.sm >= 120 ? 99 * kKiB : 227 * kKiB;
}

std::uint64_t aligned(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace

void Checker::check_limits(std::span<const Target> gpus) {
  std::uint64_t shared_limit = gpus.empty() ? static_shared_limit(platform_.target) : UINT64_MAX;
  for (const Target gpu : gpus) {
    shared_limit = std::min(shared_limit, static_shared_limit({gpu.sm, std::max(gpu.reach, platform_.target.reach)}));
  }

  std::uint64_t constant_bytes = 0;
  std::uint64_t all_shared_bytes = 0;
  for (const Variable& variable : module_.variables) {
    if (!variable.is_defined) continue;
    if (variable.space == Space::Shared) all_shared_bytes += variable.size + variable.alignment;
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

  for (const Function& function : module_.functions) {
    reporter_.set_function(function.name);
    const syntax::Function& written = module_.syntax_of(function);
    attempt([&] {
      const bool has_code =
          function.is_defined || (function.alias_of != kNone && module_.functions[function.alias_of].is_defined);
      if (!has_code && written.linkage != Linkage::Extern && tree_.skipped.empty()) {
        throw Problem(written.name, "{} is declared but never defined", quote(function.name))
            .with_help("define it, or declare it .extern if another module does");
      }
      if (!function.is_entry || !function.is_defined) return;
      check_parameter_bytes(function);
      if (all_shared_bytes <= shared_limit) return;
      const std::uint64_t bytes = module_.reachable_bytes(function, Space::Shared);
      if (bytes <= shared_limit) return;
      throw Problem(written.name, "this kernel uses {} bytes of static shared memory; the limit is {}", bytes,
                    shared_limit)
          .with_help("declare '.extern .shared .b8 name[];' and pass its size at launch");
    });
  }
  reporter_.set_function({});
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
