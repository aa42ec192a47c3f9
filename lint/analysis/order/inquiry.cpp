#include "analysis/order/inquiry.h"

namespace ptxkit::lint {
namespace {

// The work is quadratic in the different footprints that are pending together. This allows for thousands whose
// ranges overlap, and tens of thousands whose ranges do not.
constexpr std::int64_t kFreeWork = 1 << 25;
constexpr std::int64_t kWorkPerAccess = 1 << 15;
constexpr std::int64_t kMostInquiryWork = 1 << 29;

}  // namespace

Inquiry::Inquiry(Walk& walk)
    : walk(walk),
      is_directed(walk.scenario.guess.has_value()),
      events(walk),
      budget(std::min(kFreeWork + kWorkPerAccess * std::ssize(walk.accesses), kMostInquiryWork)),
      overlaps(walk, budget),
      witness(walk, budget) {}

bool Inquiry::is_in_shared(const MemoryAccess& access) const {
  return access.address.space == Space::Shared && access.address.variable != kNone && access.bytes > 0 &&
         access.mode != isa::Access::None && (access.origins & kFromGuess) == 0 &&
         walk.instruction_at(access.step).role_of(*access.operand) != isa::Role::Mbarrier;
}

bool Inquiry::is_in_global(const MemoryAccess& access) const {
  const Value& address = access.address;
  return (access.space == Space::Global || (access.space == Space::Generic && address.space == Space::Global)) &&
         address.dependence == ThreadDependence::Tabulated && access.bytes > 0 && access.mode != isa::Access::None &&
         (access.origins & kFromGuess) == 0;
}

Site Inquiry::site_of(const MemoryAccess& access, std::uint32_t thread) const {
  Site site = Site::of(walk, access.step, access.operand);
  site.mode = access.mode;
  site.thread = describe_thread(walk, access.block, thread);
  return site;
}

Hazard& Inquiry::report(Hazard::Kind kind, const MemoryAccess& access, const MemoryAccess& other, ThreadPair threads) {
  reported.insert(&walk.instruction_at(access.step));
  Hazard& hazard = hazards.emplace_back(Hazard{kind, site_of(access, threads.second), site_of(other, threads.first)});
  hazard.variable = access.address.variable;
  hazard.is_across_blocks = access.block != other.block;
  hazard.last_thread = std::max(threads.first, threads.second);
  return hazard;
}

}  // namespace ptxkit::lint
