#pragma once

#include <string>

#include "ptxkit/parser/tree.h"

namespace ptxkit::syntax {

/// PTX in a standard layout, without comments. It assembles to the same code as the tree's source.
std::string print_ptx(const Tree& tree);
std::string print_ptx(const Tree& tree, const Function& function);

/// The tree's nodes as an indented outline, and as JSON.
std::string dump_outline(const Tree& tree);
std::string dump_json(const Tree& tree);

}  // namespace ptxkit::syntax
