#include "sass.h"

#include <algorithm>
#include <charconv>
#include <deque>
#include <map>
#include <span>

#include "ptxkit/support/text.h"

namespace ptxkit::counts {
namespace {

bool has_part(std::string_view opcode, std::string_view part) {
  return std::ranges::count(split(opcode, "."), part) > 0;
}

std::uint64_t bytes_moved(std::string_view opcode) {
  return has_part(opcode, "128") ? 16 : has_part(opcode, "64") ? 8 : has_part(opcode, "U16") ? 2 : 4;
}

// The number after a prefix, as in R12 or 0x2, or -1.
int number_after(std::string_view prefix, std::string_view word) {
  int number = -1;
  if (word.starts_with(prefix)) std::from_chars(word.data() + prefix.size(), word.data() + word.size(), number);
  return number;
}

}  // namespace

Sass::Sass(std::string_view text) {
  std::map<std::string_view, std::size_t> labels;
  for (const std::string_view line : split(text, "\n")) {
    std::vector<std::string_view> words = split(line, " \t,;[]()`|-+:");
    if (line.ends_with(':')) labels[words.front()] = code_.size();
    if (line.ends_with(':') || words.size() < 2) continue;
    const auto opcode = words.begin() + (words[1].starts_with('@') ? 2 : 1);
    code_.push_back({*opcode, {opcode + 1, words.end()}});
    if (labels.contains(words.back())) loops_.push_back({labels[words.back()], code_.size()});
  }
}

std::size_t Sass::count(std::string_view part) const {
  return std::ranges::count_if(code_, [&](const Instruction& each) { return has_part(each.opcode, part); });
}

// For sm_80, ptxas closes some long loops with a CALL to a local label, which never returns.
bool Sass::has_call() const {
  return std::ranges::any_of(code_, [](const Instruction& each) {
    return has_part(each.opcode, "CALL") && !each.operands.back().starts_with(".L_");
  });
}

bool Sass::has_f64() const {
  return std::ranges::any_of(code_, [](const Instruction& each) {
    return std::ranges::any_of(std::array{"DADD", "DMUL", "DFMA", "DSETP", "DMMA", "F64"},
                               [&](std::string_view part) { return has_part(each.opcode, part); });
  });
}

Sass::Loop Sass::main_loop() const {
  const auto is_main_work = [](const Instruction& each) {
    return has_part(each.opcode, "HMMA") || has_part(each.opcode, "LDGSTS");
  };
  Loop longest;
  for (const Loop& loop : loops_) {
    if (loop.end - loop.begin > longest.end - longest.begin &&
        std::ranges::any_of(std::span(code_).subspan(loop.begin, loop.end - loop.begin), is_main_work))
      longest = loop;
  }
  return longest.end == 0 ? Loop{0, code_.size()} : longest;
}

// A trip's copies, times the groups that its first wait leaves pending and the one that it then adds.
Sass::InFlight Sass::copies_in_flight() const {
  const auto [begin, end] = main_loop();
  InFlight trip;
  int groups = 0;
  for (const Instruction& each : std::span(code_).subspan(begin, end - begin)) {
    if (groups == 0 && has_part(each.opcode, "DEPBAR")) groups = number_after("0x", each.operands.at(1)) + 1;
    if (has_part(each.opcode, "LDGSTS")) trip = {trip.loads + 1, trip.bytes + bytes_moved(each.opcode)};
  }
  return {trip.loads * groups, trip.bytes * groups};
}

Sass::InFlight Sass::most_in_flight() const {
  struct Load {
    int first_register;
    std::uint64_t bytes;
  };
  InFlight most = copies_in_flight();
  std::deque<Load> pending;
  const auto [begin, end] = main_loop();
  for (const Instruction& each : std::span(code_).subspan(begin, end - begin)) {
    const auto is_used = [&](const Load& load) {
      return std::ranges::any_of(each.operands, [&](std::string_view operand) {
        const int offset = number_after("R", operand) - load.first_register;
        return offset >= 0 && 4 * static_cast<std::uint64_t>(offset) < load.bytes;
      });
    };
    // Loads come back in order.
    pending.erase(pending.begin(), std::find_if(pending.rbegin(), pending.rend(), is_used).base());
    if (!has_part(each.opcode, "LDG")) continue;
    pending.push_back({number_after("R", each.operands.front()), bytes_moved(each.opcode)});
    InFlight now{pending.size()};
    for (const Load& load : pending) now.bytes += load.bytes;
    if (now.bytes > most.bytes) most = now;
  }
  return most;
}

std::uint64_t Sass::main_loop_length(std::uint64_t inner_trips) const {
  const Loop outer = main_loop();
  std::uint64_t length = 0;
  for (std::size_t at = outer.begin; at < outer.end; ++at) {
    std::uint64_t runs = 1;
    for (const Loop& loop : loops_)
      runs *= loop.begin > outer.begin && loop.begin <= at && at < loop.end ? inner_trips : 1;
    length += runs;
  }
  return length;
}

}  // namespace ptxkit::counts
