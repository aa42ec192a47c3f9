#pragma once

#include <string>
#include <string_view>

namespace ptxkit {

/// The C++ or Rust name behind a mangled one, without its parameters; any other name as it is.
std::string demangled(std::string_view name);

}  // namespace ptxkit
