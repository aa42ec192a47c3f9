// What `ptxkit exec` tells our driver, in every process below it, through one variable of the environment.
#pragma once

#include <string>

#include "ptxkit/emulator/machine.h"

namespace ptxkit::dropin {

struct Settings {
  static constexpr const char* kVariable = "PTXKIT_EXEC_SETTINGS";

  CpuOptions cpu;
  unsigned multiprocessors = emulator::DriverSettings{}.multiprocessors;
  bool reports_leaks = false;
  std::string verdict_file;  ///< A process that finds a fault creates it.

  [[nodiscard]] std::string text() const;
  /// The defaults, if the variable is not set. Throws if it holds anything but a `text()`.
  static Settings from_environment();
};

}  // namespace ptxkit::dropin
