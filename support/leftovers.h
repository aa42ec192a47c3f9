#pragma once

#include <sys/types.h>

#include <filesystem>
#include <mutex>
#include <set>

namespace ptxkit {

/// What an interrupt has to clear away. That waits while one of these exists, so a thing can be made and listed in one
/// step. After an interrupt the constructor does not return, so nothing reports the death of a program that we killed.
class Leftovers {
 public:
  Leftovers();

  std::set<std::filesystem::path>& paths;
  std::set<pid_t>& process_groups;

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

}  // namespace ptxkit
