// The resources that budgets limit and baselines record.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace ptxkit::lint {

/// What one kernel takes on one GPU.
struct Usage {
  std::string kernel;
  std::string gpu;
  std::uint64_t registers = 0;
  std::uint64_t stack = 0;
  std::uint64_t spills = 0;
  std::uint64_t shared = 0;
  bool is_estimate = false;
};

struct Measure {
  std::string_view key;  ///< In ptxlint.toml and in baselines.
  std::string_view unit;
  std::uint64_t Usage::*amount;

  /// Shared memory is declared, so it needs no guess.
  [[nodiscard]] bool is_guessed_in(const Usage& usage) const { return usage.is_estimate && amount != &Usage::shared; }
  /// A guess is not compared with what ptxas said.
  [[nodiscard]] bool differs(const Usage& a, const Usage& b) const {
    return is_guessed_in(a) == is_guessed_in(b) && a.*amount != b.*amount;
  }
};

inline constexpr std::array<Measure, 4> kMeasures{{
    {"registers", "registers", &Usage::registers},
    {"stack", "bytes of stack", &Usage::stack},
    {"spills", "bytes of spill stores", &Usage::spills},
    {"shared", "bytes of static shared memory", &Usage::shared},
}};

}  // namespace ptxkit::lint
