#pragma once

#include "word.h"

namespace ptxkit::preprocessor {

struct Node;

/// A register or label that the body of a macro or loop declares, which is local to each use.
struct OwnName {
  std::string_view name;
  bool is_range = false;   ///< As in `%v<4>`.
  bool is_braced = false;  ///< The author has given it a block already.
};

/// Those of loops within are the loops' own. A body of nothing but declarations makes them for its user.
std::vector<OwnName> own_names_in(const std::vector<Node>& body);

}  // namespace ptxkit::preprocessor
