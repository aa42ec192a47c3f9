#pragma once

#include "fatbin.h"

namespace ptxkit::binaries {

/// Fills a binary's Contents from its objects, within the limits. Its functions throw Unreadable or LimitExceeded.
class Collector {
 public:
  explicit Collector(Contents& contents) : contents_(contents) {}

  /// `member` is its name in an archive, or empty.
  void add_elf(std::string_view bytes, std::string_view member);
  void add_fatbins(std::string_view bytes, std::string_view member);
  void add_unread(std::string_view what, std::string_view member);

 private:
  void add_fatbin(std::vector<Entry> entries, std::string_view member);
  void add_module(Module module, std::string_view member);

  Contents& contents_;
  std::set<std::string_view> members_with_more_;  // Than machine code.
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace ptxkit::binaries
