// The three parts of the analysis of ordering, each alone: the walk, the graph and the filter.
#include <fmt/format.h>

#include "analysis/order/inquiry.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

using lint::Event;
using lint::Scenario;

struct Walked {
  Walked(std::string_view body, const Scenario& scenario, std::string_view before = "")
      : file(SourceFile("t", module_with(fmt::format(R"({} .entry k(.param .u32 n) .reqntid 64 {{
          .shared .align 8 .b8 cells[1024], barriers[16];
          .reg .u32 %t, %n, %i, %at, %x; .reg .pred %p;
          ld.param.u32 %n, [n]; mov.u32 %t, %tid.x;
          {} }})",
                                                     before, body),
                                         "sm_90a", "8.0"))) {
    REQUIRE(file.errors.empty());
    effects = lint::find_callee_effects(file.module);
    walk.emplace(outlines, file.module.functions.back(), scenario, cutoffs);
    std::erase_if(walk->accesses, [](const lint::MemoryAccess& access) { return access.space != Space::Shared; });
  }

  lint::CheckedFile file;
  lint::CalleeEffects effects;
  lint::Outlines outlines{file.module, effects};
  lint::Cutoffs cutoffs;
  std::optional<lint::Walk> walk;
};

}  // namespace

TEST_CASE("a directed walk gives a ring's stage and parity on every trip", "[lint]") {
  const Walked walked(R"(
      mov.u32 %i, 0;
    next:
      and.b32 %x, %i, 1; mov.u32 %at, barriers; mad.lo.u32 %at, %x, 8, %at; bfe.u32 %x, %i, 1, 1;
    poll:
      mbarrier.try_wait.parity.shared.b64 %p, [%at], %x; @!%p bra poll;
      mbarrier.arrive.shared.b64 _, [%at];
      add.u32 %i, %i, 1; setp.lt.u32 %p, %i, %n; @%p bra next;)",
                      {.guess = 5});
  std::vector<std::pair<std::int64_t, std::int64_t>> waits;
  for (const Event& event : lint::Events(*walked.walk).list) {
    if (event.kind == Event::Kind::MbarrierWait)
      waits.emplace_back(event.signal->address.offset % 16, event.signal->parity.offset);
  }
  CHECK(waits == decltype(waits){{0, 0}, {8, 0}, {0, 1}, {8, 1}, {0, 0}});
}

TEST_CASE("the walk takes arguments into a callee", "[lint]") {
  const Walked walked("mov.u32 %at, cells; mad.lo.u32 %at, %t, 4, %at; call put, (%at);", {},
                      ".func put(.reg .u32 %to) { st.shared.u32 [%to+8], 1; }");
  REQUIRE(walked.walk->accesses.size() == 1);
  CHECK(walked.walk->steps[walked.walk->accesses[0].step].is_in_callee());
  CHECK(walked.walk->offset_for(walked.walk->accesses[0].address, 5) == 28);
}

TEST_CASE("an arrival at a named barrier orders one way only", "[lint]") {
  Walked walked(R"(
      setp.lt.u32 %p, %t, 32;
      @%p st.shared.u32 [cells], 1; @!%p st.shared.u32 [cells+4], 1;
      @%p barrier.arrive 1, 64; @!%p barrier.sync 1, 64;
      @%p ld.shared.u32 %x, [cells+4]; @!%p ld.shared.u32 %x, [cells];)",
                {.guess = 0});
  lint::Inquiry inquiry(*walked.walk);
  const auto moment = [&](std::size_t access) {
    const lint::StepId step = walked.walk->accesses.at(access).step;
    return lint::Moment{inquiry.agents().of_thread(0, walked.walk->threads_at(step).first()), step};
  };
  CHECK(inquiry.graph().is_complete());
  CHECK(inquiry.graph().orders(moment(0), moment(3)));
  CHECK(!inquiry.graph().orders(moment(1), moment(2)));
}

TEST_CASE("a witness stays within a check, or else within the layout", "[lint]") {
  const auto [check, lanes] = GENERATE(table<std::string, std::uint32_t>(
      {{"", 12}, {"min.u32 %n, %n, 16;", 16}, {"and.b32 %n, %n, 7;", 7}, {"setp.gt.u32 %p, %n, 20; @%p ret;", 20}}));
  Walked walked(check + R"(
      and.b32 %i, %t, 31; shr.u32 %x, %t, 5; mad.lo.u32 %x, %x, 12, %i; mov.u32 %at, cells; mad.lo.u32 %at, %x, 4, %at;
      setp.lt.u32 %p, %i, %n; @%p st.shared.u32 [%at], %t;)",
                {});
  lint::Inquiry inquiry(*walked.walk);
  CHECK(inquiry.witness.admits(walked.walk->accesses.at(0), lanes - 1));
  CHECK(!inquiry.witness.admits(walked.walk->accesses.at(0), lanes));
}

}  // namespace ptxkit::test
