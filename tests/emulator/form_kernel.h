// A kernel that runs one generated instruction on operands from memory.
#pragma once

#include "isa/differential/generator.h"
#include "ptxkit/ptxkit.h"

namespace ptxkit::test {

class FormKernel {
 public:
  /// What is left out has no result of its own to compare, or one that the manual leaves open. The test blocks and the
  /// compiled kernels cover those: control flow, barriers, asynchronous copies, wmma fragments and addresses.
  static bool can_run(const isa::Signature& signature);

  explicit FormKernel(const differential::Sample& sample);

  /// Returns all threads' cells.
  [[nodiscard]] std::vector<std::uint64_t> run(const Device& device) const;
  /// The same by the manual, if the reference has the instruction.
  [[nodiscard]] std::optional<std::vector<std::uint64_t>> expected() const;
  /// The first result that differs by more than the manual allows, with its operands, or nothing.
  [[nodiscard]] std::string difference(std::span<const std::uint64_t> left, std::span<const std::uint64_t> right) const;

 private:
  struct Place {
    std::size_t first_cell = 0;
    std::size_t count = 0;  // 0 for a constant.
  };

  void vary_selectors_and_signs();
  void add_carry();
  [[nodiscard]] std::vector<std::uint64_t> initial_cells() const;
  std::string add_register(Type type, Type register_type, isa::Access access);
  std::string add_value(const isa::OperandRule& rule, const std::string& written);
  std::string add_address(const isa::OperandRule& rule);
  [[nodiscard]] std::uint64_t operand_for(std::size_t thread, std::size_t cell) const;
  [[nodiscard]] bool agree(Type type, std::uint64_t left, std::uint64_t right) const;

  differential::Sample sample_;
  std::vector<Type> cells_;    // Each thread has one 64-bit cell for each register, and some for its memory.
  std::vector<Place> places_;  // By operand, and then the carry flag.
  std::string before_;
  std::string after_;
};

}  // namespace ptxkit::test
