#pragma once

#include <string>
#include <string_view>

namespace ptxkit {

/// A `file:` URI for an absolute path, and a relative reference for any other.
std::string uri_of(std::string_view path);

/// The path of a `file:` URI. One of another scheme comes back as it is.
std::string path_of_uri(std::string_view uri);

}  // namespace ptxkit
