// The observer that holds a launch to the manual's memory model.
#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

/// Makes one for each cluster. They share the past of global memory, which it holds.
class SanitizerFactory {
 public:
  explicit SanitizerFactory(const Launch& launch);
  ~SanitizerFactory();

  /// Null for a launch without the sanitizer.
  [[nodiscard]] std::unique_ptr<Observer> make() const;

  struct Shared;

 private:
  const Launch& launch_;
  std::unique_ptr<Shared> shared_;
};

}  // namespace ptxkit::emulator
