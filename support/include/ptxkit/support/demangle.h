#pragma once

#include <string>
#include <string_view>

namespace ptxkit {

/// The C++ or Rust name behind a mangled one, without its parameters; any other name as it is.
std::string demangled(std::string_view name);

/// What tells its overloads apart, such as "(float*, int)". Empty if the name does not say.
std::string demangled_parameters(std::string_view name);

}  // namespace ptxkit
