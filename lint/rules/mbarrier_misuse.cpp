#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

// With what to say of the hazard's other site.
std::optional<std::pair<Finding, std::string_view>> describe(const Hazard& hazard, const std::string& mbarrier) {
  switch (hazard.kind) {
    case Hazard::Kind::MbarrierUnset:
      return {{{.message = fmt::format(
                    "this uses {}, which {}", mbarrier,
                    hazard.other.instruction != nullptr ? "may not be initialised yet" : "is not initialised"),
                .help = "run mbarrier.init, and then a barrier of all the threads that use it"},
               "nothing orders this before it"}};
    case Hazard::Kind::MbarrierOverwritten:
      return {{{.message = fmt::format("{} overwrites {}", hazard.site.thread, mbarrier),
                .help = "move one of the two, or run mbarrier.inval before its bytes are used for something else"},
               "it is initialised here"}};
    case Hazard::Kind::MbarrierOverrun:
      return {{{.message = fmt::format("this may count towards a phase of {} that has all it expects", mbarrier),
                .help = fmt::format(
                    "a phase takes {}, and the bytes that those expect; check both, and that nobody runs a phase ahead",
                    counted(hazard.need, "arrival"))},
               "its count is set here"}};
    case Hazard::Kind::MbarrierStale:
      return {{{.message = fmt::format(
                    "this wait passes at once: its parity names a phase of {} that it has seen before", mbarrier),
                .help = "the parity must flip each time that this mbarrier is used again"},
               "so this comes a phase too soon"}};
    case Hazard::Kind::MbarrierOvertaken:
      return {
          {{.message = fmt::format("the next phase of {} may end before this wait has seen its own", mbarrier),
            .help =
                "a parity tells only two phases apart; check it, and make the other side wait until this one is done"},
           "this ends the next phase"}};
    case Hazard::Kind::MbarrierArrivals:
      return {
          {{.message = fmt::format("this wait never ends: its phase of {} gets {} of {}", mbarrier, hazard.have,
                                   counted(hazard.need, "arrival")),
            .help =
                "check the count and the parity; on a fresh mbarrier, a wait for parity 1 passes and one for 0 blocks"},
           "its count is set here"}};
    case Hazard::Kind::MbarrierBytes:
      return {{{.message =
                    fmt::format("this wait never ends: its phase of {} expects {}, and gets {}", mbarrier,
                                counted(hazard.need, "byte"), hazard.have < 0 ? "more" : std::to_string(hazard.have)),
                .help = "expect_tx must name the sum of the bytes of all the phase's copies"},
               "they are expected here"}};
    default: return std::nullopt;
  }
}

void check_mbarrier_misuse(FunctionContext& context) {
  for (const Hazard& hazard : context.hazards()) {
    auto found = describe(
        hazard, hazard.variable == kNone ? "an mbarrier" : "an mbarrier in " + context.name_of(hazard.variable));
    if (!found) continue;
    auto& [finding, of_other] = *found;
    if (hazard.other.instruction != nullptr)
      finding.notes.push_back({context.span_of(hazard.other), std::string(of_other)});
    context.report_hazard(hazard, std::move(finding));
  }
}

}  // namespace

const Rule kMbarrierMisuse{
    .name = "mbarrier-misuse",
    .summary = "arrivals, bytes or a parity that disagree with an mbarrier's phase",
    .explanation =
        R"(Follows the phases of each mbarrier through a kernel's roles. It finds a wait that never ends for lack of arrivals or
bytes, an arrival or a copy that may count towards the wrong phase, and a wait that the next phase may overtake. It also
finds an mbarrier that is used before every user can know of its `mbarrier.init`, or that a store overwrites.

The size of a tensor copy is in its map, so the bytes of a phase with such a copy are not checked.

Found:
```ptx
.visible .entry fetch(.param .u64 data) .reqntid 1 {
    .shared .align 16 .b8 tile[128];
    .shared .u64 full;
    .reg .u64 %from;
    .reg .pred %has_landed;
    ld.param.u64 %from, [data];
    mbarrier.init.shared.b64 [full], 1;
    mbarrier.arrive.expect_tx.shared.b64 _, [full], 256;
    cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%from], 128, [full];
wait:
    mbarrier.try_wait.parity.shared.b64 %has_landed, [full], 0;
    @!%has_landed bra wait;
}
```
Better:
```ptx
.visible .entry fetch(.param .u64 data) .reqntid 1 {
    .shared .align 16 .b8 tile[128];
    .shared .u64 full;
    .reg .u64 %from;
    .reg .pred %has_landed;
    ld.param.u64 %from, [data];
    mbarrier.init.shared.b64 [full], 1;
    mbarrier.arrive.expect_tx.shared.b64 _, [full], 128;
    cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%from], 128, [full];
wait:
    mbarrier.try_wait.parity.shared.b64 %has_landed, [full], 0;
    @!%has_landed bra wait;
}
```
)",
    .check_function = check_mbarrier_misuse,
    .prepare = prepare_hazards,
};

}  // namespace ptxkit::lint
