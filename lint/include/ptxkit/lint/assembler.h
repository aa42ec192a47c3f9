// The bridge to ptxas.
#pragma once

#include <map>

#include "ptxkit/lint/lint.h"

namespace ptxkit::lint {

/// What ptxas reports of one function. Sizes are in bytes.
struct Resources {
  std::string gpu;
  std::uint64_t registers = 0;  ///< Of a .func, only where it is compiled apart.
  std::uint64_t shared = 0;
  std::uint64_t frame = 0;
  std::uint64_t stack = 0;  ///< The frame, with those of the functions that it calls.
  std::uint64_t spill_stores = 0;
  std::uint64_t spill_loads = 0;
  std::string sass;
};

struct Assembly {
  enum class Outcome : std::uint8_t {
    Assembled,
    Rejected,  ///< The file is at fault.
    Failed,    ///< ptxas is.
  };

  struct Warning {
    Span span;
    const isa::Function* function = nullptr;
    std::string message;
  };

  Outcome outcome = Outcome::Assembled;
  bool is_too_old = false;   ///< Why it failed.
  bool is_unlinked = false;  ///< Each function was compiled apart, so a kernel's figures lack its callees'.
  std::vector<Diagnostic> diagnostics;
  std::vector<Warning> warnings;
  std::map<std::string, Resources, std::less<>> functions;
};

/// Those of `options`, or else the module's own target.
std::vector<isa::Target> gpus_for(const isa::Module& module, const Options& options);

/// Current toolkits compile older targets for sm_75, and know sm_101 as sm_110.
isa::Target compilable(isa::Target gpu);

/// Compiles a valid module with `options.ptxas`.
Assembly assemble(const isa::Module& module, isa::Target gpu, const Options& options, bool disassembles);

/// What a kernel of the assembly takes, with the functions that it calls.
Usage usage_of(const isa::Module& module, const isa::Function& kernel, const Assembly& assembly);

}  // namespace ptxkit::lint
