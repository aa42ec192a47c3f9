// The analyses bound their work, so that time stays proportional to the input. Whichever reaches a bound records it
// here, and `incomplete-analysis` tells the user.
#pragma once

#include <map>

#include "analysis/ids.h"

namespace ptxkit::lint {

enum class Cutoff : std::uint8_t {
  WalkLength,
  LoopTrips,
  ThreadTables,
  NestedConditions,
  Conjunction,
  PartialArrivals,
  SharedAccesses,
  PendingWgmmas,
  ConditionalWrites,
  GuardInputs,
  Liveness,
  LoopNest,
  Calls,
  UnknownSynchronization,
  UnknownShape,
  Agents,
};

/// Those of one function.
class Cutoffs {
 public:
  void record(Cutoff cutoff, InstructionId where = {}) { first_places_.try_emplace(cutoff, where); }

  /// Where each first happened; kNone if at no one instruction.
  [[nodiscard]] const std::map<Cutoff, InstructionId>& first_places() const { return first_places_; }

 private:
  std::map<Cutoff, InstructionId> first_places_;
};

/// In units of about one comparison.
class WorkBudget {
 public:
  explicit WorkBudget(std::int64_t units) : left_(units) {}

  void spend(std::size_t units) { left_ -= static_cast<std::int64_t>(units); }
  [[nodiscard]] bool is_spent() const { return left_ < 0; }

 private:
  std::int64_t left_;
};

}  // namespace ptxkit::lint
