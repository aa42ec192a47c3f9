// Verdicts on many instructions at once, from ptxkit and from ptxas.
#pragma once

#include <filesystem>
#include <span>

#include "generator.h"

namespace ptxkit::differential {

/// For each line, why it is rejected; empty if it is accepted.
using Verdicts = std::vector<std::string>;

Verdicts ask_ptxkit(const isa::Platform& platform, std::span<const std::string> lines);

class Ptxas {
 public:
  /// Some faults show only when ptxas goes on to generate code, which is much slower.
  enum class Depth : std::uint8_t { Parse, Assemble };

  explicit Ptxas(std::filesystem::path program) : program_(std::move(program)) {}

  [[nodiscard]] isa::Version newest_version() const;
  [[nodiscard]] Verdicts ask(const isa::Platform& platform, std::span<const std::string> lines, Depth depth) const;

 private:
  std::filesystem::path program_;
};

}  // namespace ptxkit::differential
