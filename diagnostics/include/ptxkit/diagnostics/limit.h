#pragma once

#include "ptxkit/diagnostics/diagnostic.h"

namespace ptxkit {

/// Input past a stated limit, found where there is no line to point at. `what()` starts with the rule's name.
class LimitExceeded : public Error {
 public:
  explicit LimitExceeded(const std::string& reason) : Error(std::string(kLimitExceeded) + ": " + reason) {}
  /// What a std::bad_alloc means to a user.
  static LimitExceeded out_of_memory() { return LimitExceeded("there is not enough memory"); }

  [[nodiscard]] std::string reason() const { return what() + kLimitExceeded.size() + 2; }
};

}  // namespace ptxkit
