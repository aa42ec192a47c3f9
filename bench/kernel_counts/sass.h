// What can be read off one kernel's disassembly.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ptxkit::counts {

class Sass {
 public:
  /// It keeps views of the text.
  explicit Sass(std::string_view text);

  /// The instructions with this part in their opcode.
  [[nodiscard]] std::size_t count(std::string_view part) const;
  [[nodiscard]] bool has_call() const;
  [[nodiscard]] bool has_f64() const;

  struct InFlight {
    std::uint64_t loads = 0;
    std::uint64_t bytes = 0;
  };
  /// The most that one thread has asked for and not yet used: in the main loop if there is one, and else anywhere.
  [[nodiscard]] InFlight most_in_flight() const;

  /// The instructions of the main loop, as if no branch skipped any and each loop within it made `inner_trips`.
  [[nodiscard]] std::uint64_t main_loop_length(std::uint64_t inner_trips) const;

 private:
  struct Instruction {
    std::string_view opcode;
    std::vector<std::string_view> operands;
  };
  struct Loop {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  /// The longest loop with a matrix product or an asynchronous copy, or else all the code.
  [[nodiscard]] Loop main_loop() const;
  [[nodiscard]] InFlight copies_in_flight() const;

  std::vector<Instruction> code_;
  std::vector<Loop> loops_;
};

}  // namespace ptxkit::counts
