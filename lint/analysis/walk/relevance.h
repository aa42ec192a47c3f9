// Most registers hold data that no address or branch depends on. The walk saves most of its time by leaving them out.
#pragma once

#include "ptxkit/isa/module.h"

namespace ptxkit::lint {

enum class Relevance : std::uint8_t {
  None,
  Stored,    ///< To shared memory. It is followed back through integers only.
  Steering,  ///< An address, a guard or a barrier's operand.
};

/// For each register.
std::vector<Relevance> find_relevance(const isa::Module& module, const isa::Function& function);

}  // namespace ptxkit::lint
