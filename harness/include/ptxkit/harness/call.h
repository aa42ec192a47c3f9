// Launches a kernel whose arguments are known only at run time.
#pragma once

#include <functional>

#include "ptxkit/harness/value.h"
#include "ptxkit/lint/lint.h"
#include "ptxkit/loader/device.h"

namespace ptxkit::harness {

struct Call {
  const isa::Function* kernel = nullptr;  ///< In the file of the module that is run.
  LaunchConfig config;
  std::vector<Value> arguments;
  std::function<void(const Diagnostic&)> on_warning;  ///< Of the arguments, before the launch.
};

/// Fills the arguments. Throws LimitExceeded, before taking the memory, if they are too large for the device together.
void fill_arguments(Call& call, bool is_for_emulator);

/// The kernel of that name or, for no name, the only one. Throws an Error.
const isa::Function& choose_kernel(const lint::CheckedFile& file, std::string_view name);

/// Checks the filled arguments against the `.param` list, runs the kernel to its end, and reads the arrays back.
void run_call(const Device& device, const VerifiedModule& module, Call& call);

/// "4" or "4,2,1". Throws an Error.
Dim3 parse_extent(std::string_view text);

/// The totals and the worst lines, as a table.
std::string render_counters(const Counters& counters);

}  // namespace ptxkit::harness
