// Most registers hold data that no address or branch depends on. The walk saves most of its time by leaving them out.
#pragma once

#include "analysis/ids.h"

namespace ptxkit::lint {

enum class Relevance : std::uint8_t {
  None,
  Stored,            ///< To shared memory, or given to a callee. It is followed back through integers only.
  AddressOrControl,  ///< An address, a guard or a barrier's operand.
};

IdVector<RegisterId, Relevance> find_relevance(const isa::Module& module, const isa::Function& function);

}  // namespace ptxkit::lint
