#pragma once

#include <map>
#include <memory>

#include "abi/exporting.h"

namespace ptxkit::dropin {

/// No number is given twice, so a handle that is stale or of another kind is always refused.
inline std::uintptr_t next_handle() {
  constexpr std::uintptr_t kStep = 16;
  static std::uintptr_t last = std::uintptr_t{1} << 44;
  return last += kStep;
}

/// The objects that a program has handles of. Each knows its own `handle`.
template <typename Object, Result kIfMissing = Result::InvalidResourceHandle>
class Table {
 public:
  using Handle = decltype(Object::handle);

  const std::shared_ptr<Object>& add(Object object) {
    const Handle handle = object.handle = Handle{next_handle()};
    return objects_[handle] = std::make_shared<Object>(std::move(object));
  }

  [[nodiscard]] bool has(Handle handle) const { return objects_.contains(handle); }
  /// For a caller that will wait, and so lets others erase it.
  [[nodiscard]] std::shared_ptr<Object> share(Handle handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), kIfMissing);
    return found->second;
  }
  Object& operator[](Handle handle) const { return *share(handle); }

  void erase(Handle handle) { require(objects_.erase(handle) > 0, kIfMissing); }
  template <typename Predicate>
  void erase_if(const Predicate& holds) {
    std::erase_if(objects_, [&](const auto& each) { return holds(*each.second); });
  }

 private:
  std::map<Handle, std::shared_ptr<Object>> objects_;
};

}  // namespace ptxkit::dropin
