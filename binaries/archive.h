// `ar` archives. libelf reads them too, but not thin ones.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace ptxkit::binaries {

inline constexpr std::string_view kArchiveMagic = "!<arch>\n";
inline constexpr std::string_view kThinArchiveMagic = "!<thin>\n";

struct Member {
  std::string_view name;
  std::optional<std::string_view> bytes;  ///< None in a thin archive, where `name` is a path from the archive's folder.
};

/// Leaves out the tables of symbols and names. Throws Unreadable or LimitExceeded.
void for_each_member(std::string_view archive, const std::function<void(const Member&)>& visit);

}  // namespace ptxkit::binaries
