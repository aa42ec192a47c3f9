#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "exit_status.h"

namespace ptxkit::tools {

/// Says on standard error how far a long run has come: in place on a terminal, and else in a line now and then.
class Progress {
 public:
  explicit Progress(std::string_view unit)
      : unit_(unit), ticker_([this](const std::stop_token& stop) { tick(stop); }) {}

  void set(std::uint64_t done, std::uint64_t total) {
    done_ = done;
    total_ = total;
  }

  /// Writes to standard output without tearing the line of progress.
  void print(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    erase();
    write(stdout, text);
    flush_output();
  }

 private:
  void erase() {
    if (std::exchange(is_shown_, false)) write(stderr, "\r\x1b[K");
  }

  void tick(const std::stop_token& stop) {
    const bool is_terminal = isatty(fileno(stderr)) != 0;
    const std::chrono::seconds period(is_terminal ? 1 : 5);
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    for (auto elapsed = period; !never.wait_for(lock, stop, period, [&] { return stop.stop_requested(); });
         elapsed += period) {
      erase();
      const std::string count =
          total_ == 0 ? "" : fmt::format(", {} of {} {} done", done_.load(), total_.load(), unit_);
      write(stderr, fmt::format("running for {} s{}{}", elapsed.count(), count, is_terminal ? "" : "\n"));
      is_shown_ = is_terminal;
    }
    erase();
  }

  std::string_view unit_;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<std::uint64_t> total_ = 0;
  std::mutex mutex_;
  bool is_shown_ = false;
  std::jthread ticker_;
};

}  // namespace ptxkit::tools
