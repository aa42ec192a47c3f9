#include "ptxkit/parser/version.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

namespace ptxkit::syntax {

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  const auto major_end = std::from_chars(text.begin(), text.end(), version.major_number);
  if (major_end.ec != std::errc{} || major_end.ptr == text.end() || *major_end.ptr != '.') return std::nullopt;
  const auto minor_end = std::from_chars(major_end.ptr + 1, text.end(), version.minor_number);
  return minor_end.ec == std::errc{} && minor_end.ptr == text.end() ? std::optional(version) : std::nullopt;
}

bool Version::exists() const {
  // The last minor number of PTX ISA 1, 2, ...
  constexpr std::array kLastMinor{5, 3, 2, 3, 1, 5, 8, 8, kNewestVersion.minor_number};
  return major_number >= 1 && major_number <= std::ssize(kLastMinor) && minor_number <= kLastMinor[major_number - 1];
}

std::string Version::name() const { return fmt::format("{}.{}", major_number, minor_number); }

}  // namespace ptxkit::syntax
