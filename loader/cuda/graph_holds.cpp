#include "cuda/graph_holds.h"

namespace ptxkit::cuda {

void GraphHolds::add_region(Address first, std::size_t bytes, const std::shared_ptr<void>& owner) {
  const std::scoped_lock lock(mutex_);
  // The variables of an unloaded module may have been here.
  regions_.erase(regions_.lower_bound(first), regions_.lower_bound(first + bytes));
  regions_[first] = {bytes, owner};
}

void GraphHolds::remove_region(Address first) {
  const std::scoped_lock lock(mutex_);
  regions_.erase(first);
}

Owners GraphHolds::owners_of(std::span<const Address> addresses) {
  Owners owners;
  const std::scoped_lock lock(mutex_);
  for (const Address address : addresses) {
    const auto after = regions_.upper_bound(address);
    if (after == regions_.begin()) continue;
    const auto& [first, region] = *std::prev(after);
    if (address - first < region.bytes) owners.push_back(region.owner.lock());
  }
  return owners;
}

void GraphHolds::hold(Handle stream, Owners owners) {
  if (driver_.object_create.raw == nullptr) return;  // User objects came with CUDA 11.3.
  int status = 0;
  Handle graph = nullptr;
  driver_.capture_info(stream, &status, nullptr, &graph, nullptr, nullptr);
  if (status != kCaptureActive) return;

  auto owned = std::make_unique<Hold>(Hold{*this, std::move(owners)});
  Handle object = nullptr;
  driver_.object_create(&object, owned.get(), hand_back, 1, kObjectWithoutSync);
  static_cast<void>(owned.release());  // NOLINT(bugprone-unused-return-value): the object has it now.
  if (const Result result = driver_.graph_retain.raw(graph, object, 1, kMoveToGraph); result != kSuccess) {
    driver_.object_release.raw(object, 1);
    throw_failure(driver_.graph_retain.symbol, result);
  }
}

// This runs on a thread of the driver's, which may not call the driver, and so may free nothing.
void GraphHolds::hand_back(void* hold) {
  const std::unique_ptr<Hold> owned(static_cast<Hold*>(hold));
  const std::scoped_lock lock(owned->home.mutex_);
  owned->home.handed_back_.push_back(std::move(owned->owners));
}

void GraphHolds::collect() {
  std::vector<Owners> last;  // Freeing them takes the lock, so they outlive it.
  const std::scoped_lock lock(mutex_);
  last.swap(handed_back_);
}

}  // namespace ptxkit::cuda
