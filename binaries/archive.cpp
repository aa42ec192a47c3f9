#include "archive.h"

#include <ar.h>

#include <charconv>

#include "bytes.h"
#include "ptxkit/binaries/binary.h"
#include "ptxkit/diagnostics/limit.h"

namespace ptxkit::binaries {
namespace {

constexpr std::string_view kDamagedMember = "the header of an archive member is damaged";

std::string_view without_padding(std::string_view field) { return field.substr(0, field.find_last_not_of(' ') + 1); }

std::uint64_t decimal(std::string_view digits) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc{} || end != digits.end()) throw Unreadable(std::string(kDamagedMember));
  return number;
}

// GNU writes a long name as "/N", for the line at offset N of a table.
std::string_view long_name(std::string_view table, std::string_view offset) {
  if (offset.find(':') != std::string_view::npos)
    throw Unreadable("it is a thin archive that refers into another archive; name that one instead");
  const std::uint64_t start = decimal(offset);
  if (start >= table.size()) throw Unreadable(std::string(kDamagedMember));
  return table.substr(start, table.find('\n', start) - start);
}

}  // namespace

void for_each_member(std::string_view archive, const std::function<void(const Member&)>& visit) {
  const bool is_thin = archive.starts_with(kThinArchiveMagic);
  std::string_view long_names;
  for (std::uint64_t at = kArchiveMagic.size(); at < archive.size(); at += at % 2) {
    const std::string_view header = bytes_at(archive, at, sizeof(ar_hdr), "the archive");
    if (!header.ends_with(ARFMAG)) throw Unreadable(std::string(kDamagedMember));
    at += header.size();
    Member member{without_padding(header.substr(0, sizeof(ar_hdr::ar_name)))};
    const bool is_table = member.name == "/" || member.name == "//" || member.name == "/SYM64/";
    if (is_table || !is_thin) {
      const std::string_view size = header.substr(offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size));
      std::string_view bytes = bytes_at(archive, at, decimal(without_padding(size)), "the archive");
      at += bytes.size();
      if (member.name == "//") long_names = bytes;
      // BSD writes a long name as "#1/N", and puts it in the member's first N bytes.
      if (member.name.starts_with("#1/")) {
        const std::string_view name = bytes_at(bytes, 0, decimal(member.name.substr(3)), "an archive member");
        bytes.remove_prefix(name.size());
        member.name = up_to_nul(name);
      }
      member.bytes = bytes;
    }
    if (is_table || member.name.starts_with("__.SYMDEF")) continue;
    // ar leaves the slash of a name that filled the field in place when it moves that name to the table.
    if (member.name.starts_with('/'))
      member.name = long_name(long_names, member.name.substr(1, member.name.find_first_of(" /", 1) - 1));
    if (member.name.ends_with('/')) member.name.remove_suffix(1);
    if (member.name.size() > kMaxNameBytes)
      throw LimitExceeded(fmt::format("it has a member whose name is over {} KiB", kMaxNameBytes >> 10));
    visit(member);
  }
}

}  // namespace ptxkit::binaries
