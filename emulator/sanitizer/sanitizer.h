// The observer that holds a launch to the manual's memory model.
#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

class GlobalShadow;

/// Makes one for each cluster. They share the past of global memory, which it clears at its end.
class SanitizerFactory {
 public:
  SanitizerFactory(const Launch& launch, GlobalShadow& shadow);
  ~SanitizerFactory();

  /// Null for a launch without the sanitizer.
  [[nodiscard]] std::unique_ptr<Observer> make() const;

  struct Shared;

 private:
  const Launch& launch_;
  std::unique_ptr<Shared> shared_;
};

}  // namespace ptxkit::emulator
