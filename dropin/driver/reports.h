// What the driver tells the user, on standard error, and what kernels print.
#pragma once

#include <string>
#include <vector>

#include "abi/results.h"
#include "ptxkit/support/error.h"

namespace ptxkit::dropin {

void complain(std::string_view message, const std::vector<std::string>& notes = {});
/// With its diagnostics, and the lines of source that they point to.
void complain(const Error& error, const std::vector<std::string>& notes = {});
/// Complains, and makes the call that is under way fail.
[[noreturn]] void refuse(Result result, std::string_view message, const std::vector<std::string>& notes = {});
/// Makes `ptxkit exec` fail even if the program does not.
void record_fault();

/// As on a GPU, what kernels print appears when the host next waits. Only `hold_output` needs no lock.
void hold_output(std::string_view text);
void release_output();

}  // namespace ptxkit::dropin
