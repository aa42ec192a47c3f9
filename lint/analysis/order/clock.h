// What an agent knows to have happened.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace ptxkit::lint {

/// A time for each line. An agent's line counts its steps, and an mbarrier's its phases.
class Clock {
 public:
  struct Time {
    std::uint32_t known = 0;
    std::uint32_t fenced = 0;    ///< Known before a fence, so that a relaxed write to a flag passes it on.
    std::uint32_t observed = 0;  ///< Read from a flag with no acquire; it becomes known at the next fence.

    bool operator==(const Time&) const = default;
  };

  bool operator==(const Clock&) const = default;
  [[nodiscard]] std::size_t size() const { return times_.size(); }
  [[nodiscard]] Time operator[](std::uint32_t line) const { return line < times_.size() ? times_[line] : Time{}; }

  void learn(std::uint32_t line, std::uint32_t time) {
    if (line >= times_.size()) times_.resize(line + 1);
    times_[line].known = std::max(times_[line].known, time);
  }
  void join(const Clock& other) {
    if (other.size() > size()) times_.resize(other.size());
    for (std::size_t at = 0; at < other.size(); ++at) {
      const Time &own = times_[at], &theirs = other.times_[at];
      times_[at] = {std::max(own.known, theirs.known), std::max(own.fenced, theirs.fenced),
                    std::max(own.observed, theirs.observed)};
    }
  }
  /// Raises one kind of time to another kind of `other`'s, which may be this clock.
  void take(std::uint32_t Time::*to, const Clock& other, std::uint32_t Time::*from) {
    if (other.size() > size()) times_.resize(other.size());
    for (std::size_t at = 0; at < other.size(); ++at) times_[at].*to = std::max(times_[at].*to, other.times_[at].*from);
  }

 private:
  std::vector<Time> times_;
};

using SharedClock = std::shared_ptr<const Clock>;

}  // namespace ptxkit::lint
