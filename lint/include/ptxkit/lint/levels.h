#pragma once

#include <cstdint>
#include <string>

namespace ptxkit {

/// Forbid is Deny that nothing stronger can lower again.
enum class Level : std::uint8_t { Allow, Warn, Deny, Forbid };

/// `rule` is a rule's name, "warnings" for those that warn so far, or "all".
struct LevelSetting {
  std::string rule;
  Level level = Level::Warn;
};

}  // namespace ptxkit
