// The wording that the two rules for races share.
#pragma once

#include "context.h"

namespace ptxkit::lint {

inline void report_race(FunctionContext& context, const Hazard& race) {
  const Site &site = race.site, &other = race.other;
  const bool is_one_access = site.operand == other.operand && !race.is_from_earlier_trip && !race.is_across_blocks;
  const bool is_shared = race.kind == Hazard::Kind::SharedRace;
  Finding finding{
      .message = fmt::format("{} {} bytes of {} that {} {}, with no {} between{}", site.thread, site.verb(),
                             context.data_of(race), other.thread, other.verb(),
                             race.is_across_blocks && !is_shared ? "release and acquire" : "barrier",
                             race.is_within_warps && !is_one_access ? "; only lanes of one warp race here" : ""),
      .help = is_one_access          ? "which value stays is left to chance; let one thread write, or use an atomic"
              : race.is_within_warps ? "the lanes of a warp need not run in step; put bar.warp.sync between the two"
              : !race.is_across_blocks
                  ? "put bar.sync between the two, or let one arrive at an mbarrier that the other waits for"
              : is_shared
                  ? "put barrier.cluster between the two, or let one arrive at an mbarrier that the other waits for"
                  : "the writers must meet at a barrier before one of them releases the flag, and the reader must "
                    "acquire it, both at .gpu scope",
      .notes = context.evidence_for(race.branches, "the path that this opens has no barrier")};
  if (!is_one_access)
    finding.notes.push_back(
        {context.span_of(other), fmt::format("{} {} them here{}", other.thread, other.verb(),
                                             race.is_from_earlier_trip ? ", on an earlier trip" : "")});
  context.report_hazard(race, std::move(finding));
}

}  // namespace ptxkit::lint
