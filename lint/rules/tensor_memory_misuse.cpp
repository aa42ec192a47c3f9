#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

std::optional<Finding> describe(const FunctionContext& context, const Hazard& hazard) {
  switch (hazard.kind) {
    case Hazard::Kind::ColumnsLacking:
      return {{.message = fmt::format("this waits for ever for {} columns of tensor memory: {} are free", hazard.need,
                                      hazard.have),
               .help = "there are 512 in all; free some first"}};
    case Hazard::Kind::ColumnsKept:
      return {{.message = fmt::format("the block can exit with {} columns of tensor memory allocated", hazard.have),
               .help = "every path to the kernel's end needs a tcgen05.dealloc"}};
    case Hazard::Kind::ColumnsNotHeld:
      return {{.message = fmt::format("this frees {} columns of tensor memory, but the block holds {}", hazard.need,
                                      hazard.have),
               .help = "free each allocation once, by one warp, with the count that it was made with"}};
    case Hazard::Kind::ColumnsInUse:
      return {{.message = fmt::format("this frees tensor memory that {} may still use", hazard.other.thread),
               .help = "let all its users meet at a barrier first",
               .notes = {{context.span_of(hazard.other), "it is used here"}}}};
    default: return std::nullopt;
  }
}

void check_tensor_memory_misuse(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    if (std::optional<Finding> finding = describe(context, hazard)) context.report_hazard(hazard, std::move(*finding));
  }
}

}  // namespace

const Rule kTensorMemoryMisuse{
    .name = "tensor-memory-misuse",
    .summary = "tensor memory that is not freed, is freed in use, or passes 512 columns",
    .explanation =
        R"(Counts the columns that `tcgen05.alloc` and `tcgen05.dealloc` take and give back. It finds a block that exits with some,
asks for more than 512, frees what it does not hold, or frees its last ones while another warp may still use them.

Found:
```ptx
.visible .entry borrow() .reqntid 32 {
    .shared .u32 slot;
    .reg .u32 %columns;
    tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [slot], 32;
    ld.shared.u32 %columns, [slot];
}
```
Better:
```ptx
.visible .entry borrow() .reqntid 32 {
    .shared .u32 slot;
    .reg .u32 %columns;
    tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [slot], 32;
    ld.shared.u32 %columns, [slot];
    tcgen05.dealloc.cta_group::1.sync.aligned.b32 %columns, 32;
}
```
)",
    .check_function = check_tensor_memory_misuse,
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
