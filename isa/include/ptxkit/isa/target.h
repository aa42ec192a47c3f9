// PTX versions and GPU targets, and what a feature needs of them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ptxkit::isa {

/// A `.version`.
struct Version {
  int major_number = 0;
  int minor_number = 0;

  static std::optional<Version> parse(std::string_view text);
  [[nodiscard]] bool exists() const;
  [[nodiscard]] std::string name() const;
  auto operator<=>(const Version&) const = default;  // NOLINT(modernize-use-nullptr): it compares with a literal 0.
};

inline constexpr Version kNewestVersion{9, 2};

/// `sm_90`, `sm_90a` or `sm_100f`: a `.target`, or a GPU to compile for.
struct Target {
  enum class Reach : std::uint8_t { Onward, Family, Exact };

  int sm = 0;
  Reach reach = Reach::Onward;

  /// Takes only targets that exist.
  static std::optional<Target> parse(std::string_view text);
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
};

/// What a feature needs, written `VERSION/TARGETS` with either part left out: "7.8/90", "8.4", "/20".
/// "90" is that target and later ones, "90a" exactly that, and "100f" any `a` or `f` target of that family from there
/// on; "," joins targets, and ";" joins whole alternatives.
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
