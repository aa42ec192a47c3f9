// PTX versions and GPU targets, and what a feature needs of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ptxkit/parser/version.h"

namespace ptxkit::isa {

using syntax::kNewestVersion;
using syntax::Version;

/// `sm_90`, `sm_90a` or `sm_100f`: a `.target`, or a GPU to compile for.
struct Target {
  enum class Reach : std::uint8_t { Onward, Family, Exact };

  int sm = 0;
  Reach reach = Reach::Onward;

  /// Those that exist, from the oldest.
  static std::vector<Target> all();
  /// Takes only targets that exist.
  static std::optional<Target> parse(std::string_view text);
  /// Also takes those that may exist one day: any above the highest known, and in a newer `version` any from sm_100 on.
  static std::optional<Target> parse_newer(std::string_view text, Version version = {});
  [[nodiscard]] bool is_known() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] Version least_version() const;
  /// Whether code for this target can be compiled for a GPU.
  [[nodiscard]] bool runs_on(Target gpu) const;
  bool operator==(const Target&) const = default;
};

/// What a module's header says.
struct Platform {
  Version version = kNewestVersion;
  Target target{75};
  bool independent_textures = false;
  bool debug = false;

  /// Whether the version or the target is beyond those that ptxkit knows.
  [[nodiscard]] bool is_newer() const { return version > kNewestVersion || !target.is_known(); }
};

/// What a feature needs, written `VERSION/TARGETS` with either part left out: "7.8/90", "8.4", "/20".
/// "90" is that target and later ones, "90a" exactly that, and "100f" any `a` or `f` target of that family from there
/// on; "," joins targets, and ";" joins whole alternatives. A target that ptxkit does not know has every feature.
class Gate {
 public:
  constexpr Gate() = default;
  constexpr Gate(const char* text) : text_(text) {}
  constexpr Gate(std::string_view text) : text_(text) {}

  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] bool admits(const Platform& platform) const;
  /// "needs .version 7.8 or later, but this file has 7.0".
  [[nodiscard]] std::string complaint(const Platform& platform) const;

 private:
  std::string_view text_;
};

}  // namespace ptxkit::isa
