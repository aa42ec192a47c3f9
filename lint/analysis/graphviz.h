#pragma once

#include <string>

namespace ptxkit::lint {

/// One line of text for a quoted Graphviz string.
std::string escaped_for_graphviz(std::string_view text);

}  // namespace ptxkit::lint
