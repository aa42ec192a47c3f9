#pragma once

#include <array>
#include <filesystem>
#include <string>

namespace ptxkit::dropin {

/// Where the program was when it called us. It is cheap to take, and looked up only for a report.
class Origin {
 public:
  static Origin here();

  /// "at test.cu:12, in 'main'", as far as the program's symbols and addr2line tell. It skips the toolkit's headers.
  [[nodiscard]] std::string text() const;
  /// The program or library that called ours.
  [[nodiscard]] std::filesystem::path caller() const;

 private:
  std::array<void*, 24> frames_{};
};

}  // namespace ptxkit::dropin
