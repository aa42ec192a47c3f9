#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace ptxkit::syntax {

/// A `.version`.
struct Version {
  int major_number = 0;
  int minor_number = 0;

  static std::optional<Version> parse(std::string_view text);
  [[nodiscard]] bool exists() const;
  [[nodiscard]] std::string name() const;
  auto operator<=>(const Version&) const = default;  // NOLINT(modernize-use-nullptr): it compares with a literal 0.
};

/// In a file that is newer than this, what ptxkit does not know is no error.
inline constexpr Version kNewestVersion{9, 5};

}  // namespace ptxkit::syntax
