#pragma once

#include <optional>

#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// The bytes that the variables of one space take, over a function and those but kernels that it names, directly or
/// through others. One object serves all of a module's functions, and shares work between them.
class Footprint {
 public:
  /// How many references it follows in all. Where each function of a chain has variables, the work is quadratic.
  static constexpr std::uint64_t kMaxSteps = 100'000'000;

  Footprint(const Module& module, Space space);

  /// Throws LimitExceeded.
  std::uint64_t of(const Function& function);
  /// The same, in a time that does not depend on the rest of the module.
  static std::uint64_t of_one(const Module& module, Space space, const Function& function);

 private:
  [[nodiscard]] std::span<const Operand> references_of(std::uint32_t function) const {
    return slice(module_.references, module_.functions[function].references);
  }
  [[nodiscard]] bool is_counted(const Operand& reference) const;
  [[nodiscard]] bool is_callee(const Operand& reference) const;
  std::vector<std::uint32_t> variables_reached(std::uint32_t function);

  const Module& module_;
  Space space_;
  /// By function: one that reaches the same variables, as far down a chain as can be, or kNone if it reaches none.
  std::vector<std::uint32_t> stand_in_;
  std::vector<std::optional<std::uint64_t>> bytes_;
  std::vector<std::uint32_t> visitor_;  // By function: the last one whose search came by.
  std::uint64_t steps_ = 0;
};

}  // namespace ptxkit::isa
