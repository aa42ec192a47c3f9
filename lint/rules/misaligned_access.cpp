#include <algorithm>
#include <bit>

#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// A variable may be sure to lie better than it declares.
std::uint64_t sure_alignment(const FunctionContext& context, const isa::Variable& variable) {
  constexpr std::uint64_t kGlobal = 256;  // CUDA promises it.
  constexpr std::uint64_t kSharedWindow = 1024;
  constexpr std::uint64_t kDynamicShared = 16;
  if (variable.space != Space::Shared) return variable.space == Space::Global ? kGlobal : 1;
  // C++ casts its shared arrays freely. That works while no array before them can have an awkward size.
  if (variable.is_defined && !context.module.name_of(variable).starts_with("_Z")) return 1;
  std::uint64_t offsets = kSharedWindow;
  for (const isa::Operand& each : slice(context.module.references, context.function.references)) {
    const isa::Variable* other =
        each.kind == isa::OperandKind::Variable ? &context.module.variables[each.id] : &variable;
    if (other != &variable && other->space == Space::Shared) offsets |= other->size;
  }
  return std::max(offsets & -offsets, variable.is_defined ? 1 : kDynamicShared);
}

void check_alignment(FunctionContext& context, const MemoryAccess& access) {
  const Walk& walk = context.walk();
  const Value& address = access.address;
  const std::uint32_t size = access.alignment;
  const std::string what = fmt::format("this access needs an address that is a multiple of {}", size);
  const ThreadSet& active = walk.threads_at(access.step);
  const bool is_tabulated = address.dependence == ThreadDependence::Tabulated;
  const bool has_all_threads = walk.conditions[walk.steps[access.step].condition].worst <= Uniformity::Bound;
  const bool varies = is_tabulated && walk.threads[address.table].trailing_zeros < std::countr_zero(size);
  const auto remainder = [&](std::uint32_t thread) {
    return (is_tabulated ? walk.offset_for(address, thread) : address.offset) & (size - 1);
  };
  const auto find_thread = [&](std::int64_t expected) {
    for (std::uint32_t thread = 0; thread < walk.threads.count; ++thread) {
      if (active[thread] && remainder(thread) != expected) return thread;
    }
    return kNone;
  };
  if (varies && !has_all_threads) return;
  Finding finding{.span = access.operand->span,
                  .help = "the kernel stops with a misaligned address; fix the offset, or use narrower accesses"};

  if (address.trailing_zeros < std::countr_zero(size)) {
    // Whatever the unknown base is, it cannot be right for two threads that disagree.
    const std::uint32_t first = varies ? active.first() : kNone;
    const std::uint32_t other = varies ? find_thread(remainder(first)) : kNone;
    if (other == kNone || walk.conditions[walk.steps[access.step].condition].varying_facts > 1) return;
    finding.message =
        fmt::format("{}, but those of {} and {} are {} bytes apart", what, walk.threads.describe(first),
                    walk.threads.describe(other), walk.offset_for(address, other) - walk.offset_for(address, first));
    return context.report_step(access.step, std::move(finding));
  }
  const isa::Variable* variable = address.variable == kNone ? nullptr : &context.module.variables[address.variable];
  if (variable != nullptr)
    finding.notes.push_back(
        {context.module.syntax_of(*variable).name, fmt::format("aligned to {}", counted(variable->alignment, "byte"))});
  if (const std::uint32_t thread = varies || (address.offset & (size - 1)) != 0 ? find_thread(0) : kNone;
      thread != kNone) {
    finding.message = fmt::format("{}, but {} is {} past one", what,
                                  varies ? fmt::format("that of {}", walk.threads.describe(thread)) : "this",
                                  counted(remainder(thread), "byte"));
  } else if (variable != nullptr && variable->alignment < size && sure_alignment(context, *variable) < size) {
    finding.message = fmt::format("{}, but {} is declared with less alignment", what, context.name_of(address));
    finding.help = fmt::format("it works only while the array happens to lie well; declare it with .align {}", size);
  } else {
    return;
  }
  context.report_step(access.step, std::move(finding));
}

void check_misaligned_access(FunctionContext& context) {
  const Walk& walk = context.walk();
  for (const MemoryAccess& access : walk.accesses) {
    if (access.alignment <= 1 || access.space == Space::Param || walk.steps[access.step].is_in_callee()) continue;
    const Value& address = access.address;
    const int needed = std::countr_zero(access.alignment);
    const bool varies =
        address.dependence == ThreadDependence::Tabulated && walk.threads[address.table].trailing_zeros < needed;
    const bool may_be_off =
        address.trailing_zeros >= needed &&
        ((address.offset & (access.alignment - 1)) != 0 ||
         (address.variable != kNone && context.module.variables[address.variable].alignment < access.alignment));
    if (varies || may_be_off) check_alignment(context, access);
  }
}

}  // namespace

const Rule kMisalignedAccess{
    .name = "misaligned-access",
    .summary = "an address that is no multiple of its access's size",
    .explanation =
        R"(Finds an access whose address is wrong for its size: by its offset, by the distance between two threads' addresses, or
because its array is declared with less alignment than the access needs. A pointer parameter is judged only if it says
`.ptr .align`.

A shared array from CUDA C++ is not held to its declaration while the sizes of the kernel's other arrays keep it aligned.

Found:
```ptx
.visible .entry clear() {
    .shared .align 4 .f32 tile[4];
    st.shared.v4.f32 [tile], {0.0, 0.0, 0.0, 0.0};
}
```
Better:
```ptx
.visible .entry clear() {
    .shared .align 16 .f32 tile[4];
    st.shared.v4.f32 [tile], {0.0, 0.0, 0.0, 0.0};
}
```
)",
    .check_function = check_misaligned_access,
};

}  // namespace ptxkit::lint
