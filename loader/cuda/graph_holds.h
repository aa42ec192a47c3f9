#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "cuda/driver.h"

namespace ptxkit::cuda {

using Owners = std::vector<std::shared_ptr<void>>;

/// A captured launch runs whenever its graph does, so the graph shares the ownership of what the launch uses.
class GraphHolds {
 public:
  explicit GraphHolds(const Driver& driver) : driver_(driver) {}

  /// The memory of buffers and variables, for `owners_of`.
  void add_region(Address first, std::size_t bytes, const std::shared_ptr<void>& owner);
  void remove_region(Address first);
  /// Of the regions that these addresses point into.
  [[nodiscard]] Owners owners_of(std::span<const Address> addresses);

  /// Gives them to the graph that the stream is capturing. One of them must keep this object alive.
  void hold(Handle stream, Owners owners);
  /// Lets go of what destroyed graphs held.
  void collect();

 private:
  struct Region {
    std::size_t bytes;
    std::weak_ptr<void> owner;
  };
  struct Hold {
    GraphHolds& home;
    Owners owners;
  };

  static void hand_back(void* hold);

  const Driver& driver_;
  std::mutex mutex_;
  std::map<Address, Region> regions_;
  std::vector<Owners> handed_back_;
};

}  // namespace ptxkit::cuda
