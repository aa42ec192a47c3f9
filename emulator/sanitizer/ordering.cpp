#include "sanitizer/ordering.h"

namespace ptxkit::emulator {

Ordering::Ordering(unsigned warps) : warps_(warps) {}

// Locations share a limited number of clocks. That can only hide a race, never invent one.
u64 Ordering::key(Channel channel, u64 name) {
  constexpr u64 kLocationClocks = 4093;
  return (channel == Channel::Location ? name % kLocationClocks : name) << 2 | static_cast<u64>(channel);
}

bool Ordering::is_before(u32 time, unsigned earlier, unsigned later) const {
  if (time <= floor_ || earlier == later) return true;
  for (const Group& group : warps_[later / kLanes].groups) {
    if (has_lane(group.lanes, later % kLanes)) return time <= group.clock[earlier];
  }
  return false;
}

void Ordering::synchronize_block() {
  floor_ = now_;
  for (WarpClocks& warp : warps_) warp.groups.clear();
  if (!channels_.empty()) channels_.clear();
}

void Ordering::restart_time() {
  now_ = 0;
  synchronize_block();
  for (WarpClocks& warp : warps_) warp.reads_done = 0;
}

void Ordering::join(Clock& into, const Clock& from) const {
  into.resize(warps_.size() * kLanes);
  for (std::size_t thread = 0; thread < from.size(); ++thread) into[thread] = std::max(into[thread], from[thread]);
}

// Adds what the lanes know, and all that they have done.
void Ordering::gather(Clock& into, unsigned warp, Mask lanes) const {
  into.resize(warps_.size() * kLanes);
  for (const Group& group : warps_[warp].groups) {
    if ((group.lanes & lanes) != 0 && &group.clock != &into) join(into, group.clock);
  }
  for (const unsigned lane : Each{lanes}) into[warp * kLanes + lane] = now_;
}

void Ordering::synchronize_lanes(unsigned warp, Mask lanes) {
  std::vector<Group>& groups = warps_[warp].groups;
  if (const auto same = std::ranges::find(groups, lanes, &Group::lanes); same != groups.end()) {
    return gather(same->clock, warp, lanes);
  }
  Group joined{lanes, {}};
  gather(joined.clock, warp, lanes);
  for (Group& group : groups) group.lanes &= ~lanes;
  std::erase_if(groups, [](const Group& group) { return group.lanes == 0; });
  groups.push_back(std::move(joined));
}

void Ordering::release(unsigned warp, Mask lanes, Channel channel, u64 name) {
  gather(channels_[key(channel, name)], warp, lanes);
}

void Ordering::acquire(unsigned warp, Mask lanes, Channel channel, u64 name) {
  const auto released = channels_.find(key(channel, name));
  if (released == channels_.end()) return;
  std::vector<Group>& groups = warps_[warp].groups;
  for (std::size_t at = 0, count = groups.size(); at < count; ++at) {
    const Mask common = groups[at].lanes & lanes;
    if (common == 0) continue;
    if (common != groups[at].lanes) groups.push_back({groups[at].lanes & ~lanes, groups[at].clock});
    groups[at].lanes = common;
    join(groups[at].clock, released->second);
    lanes &= ~common;
  }
  if (lanes != 0) groups.push_back({lanes, released->second});
}

void Ordering::forward(Channel from, Channel to, u64 name) {
  const auto released = channels_.extract(key(from, name));
  if (!released.empty()) join(channels_[key(to, name)], released.mapped());
}

void Ordering::forget(Channel channel, u64 name) { channels_.erase(key(channel, name)); }

}  // namespace ptxkit::emulator
