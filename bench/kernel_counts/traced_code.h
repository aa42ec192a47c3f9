// How often each machine instruction runs, from how often the emulator ran the PTX that it came from.
#pragma once

#include "ptxkit/loader/device.h"

namespace ptxkit::counts {

class TracedCode {
 public:
  /// Assembles a module of one kernel, with one statement a line, for an H100.
  explicit TracedCode(const VerifiedModule& module);

  struct Issued {
    double all = 0;
    double special = 0;  ///< For the special function units.
  };
  /// In warp instructions.
  [[nodiscard]] Issued issued(const Counters& counters) const;

 private:
  struct BasicBlock {
    std::vector<std::uint32_t> lines;  ///< Of the PTX, one for each instruction.
    unsigned special = 0;
  };

  std::vector<BasicBlock> blocks_;
};

}  // namespace ptxkit::counts
