#include "sanitizer/global_shadow.h"

#include <cstring>

namespace ptxkit::emulator {
namespace {

using isa::Scope;

// Of the accesses to a byte that do not conflict with each other, these many are kept: of one cluster, and in all.
constexpr unsigned kPeersOfACluster = 2;
constexpr unsigned kPeers = 4;
constexpr std::size_t kMaxRecordsOfALine = 320;
constexpr std::size_t kMaxKeptBytes = std::size_t{256} << 20;

bool overlap(const GlobalRecord& one, const GlobalRecord& other) {
  return one.begin < other.end && other.begin < one.end;
}
bool covers(const GlobalRecord& one, const GlobalRecord& other) {
  return one.begin <= other.begin && other.end <= one.end;
}
bool is_strong(const GlobalRecord& record) { return record.scope != Scope::None; }

bool has_same_agents(const GlobalRecord& one, const GlobalRecord& other) {
  return one.cluster == other.cluster && one.agent == other.agent && one.agents == other.agents &&
         one.bytes_each == other.bytes_each;
}

// The agents that have a byte, counted from the record's first.
std::pair<unsigned, unsigned> agents_at(const GlobalRecord& record, unsigned byte) {
  if (record.bytes_each == 0) return {0, record.agents};
  const unsigned index = (byte - record.begin) / record.bytes_each;
  return {index, index + 1};
}

}  // namespace

void GlobalShadow::Line::add(const GlobalRecord& record) {
  if (size_ == room_) {
    auto wider = std::make_unique<GlobalRecord[]>(room_ *= 2);
    std::ranges::copy(records(), wider.get());
    more_ = std::move(wider);
  }
  ++size_;
  records().back() = record;
}

GlobalShadow::Page& GlobalShadow::page(u64 number) {
  Shard& shard = shards_[number % shards_.size()];
  const std::scoped_lock lock(shard.mutex);
  const auto [entry, is_new] = shard.pages.try_emplace(number);
  if (!is_new) return *entry->second;
  if (shard.store.size() < shard.pages.size()) shard.store.push_back(std::make_unique<Page>());
  entry->second = shard.store[shard.pages.size() - 1].get();
  for (Line& line : entry->second->lines) line.clear();
  return *entry->second;
}

void GlobalShadow::clear() {
  for (Shard& shard : shards_) {
    if (shard.pages.empty()) continue;
    shard.pages = {};
    shard.store.resize(std::min(shard.store.size(), kMaxKeptBytes / sizeof(Page) / shards_.size()));
  }
}

void GlobalShadow::forget(u64 address, u64 bytes) {
  for (u64 line = address / kLineBytes; line * kLineBytes < address + bytes; ++line) {
    Page& found = page(line * kLineBytes / kPageBytes);
    const std::scoped_lock lock(found.mutex);
    found.lines[line % found.lines.size()].clear();
  }
}

void GlobalShadow::forget_cluster(u32 cluster) {
  for (Shard& shard : shards_) {
    const std::scoped_lock lock(shard.mutex);
    for (auto& [number, page] : shard.pages) {
      const std::scoped_lock page_lock(page->mutex);
      for (Line& line : page->lines) line.erase_if([&](const GlobalRecord& each) { return each.cluster == cluster; });
    }
  }
}

GlobalShadow::Page& GlobalChecker::page_of(u64 address) {
  const u64 number = address / GlobalShadow::kPageBytes;
  auto& [known, page] = recent_[(number * 0x9E3779B97F4A7C15 >> 54) % recent_.size()];
  if (std::exchange(known, number) != number) page = &shadow_.page(number);
  return *page;
}

bool GlobalChecker::are_in_scope(const GlobalRecord& one, const GlobalRecord& other) const {
  const auto has = [&](Scope scope) { return one.scope == scope || other.scope == scope; };
  if (one.cluster != other.cluster) return !has(Scope::Cta) && !has(Scope::Cluster);
  return !has(Scope::Cta) || order_.block_of(one.thread) == order_.block_of(other.thread);
}

std::optional<Conflict> GlobalChecker::find_unordered(const Touch& access, const GlobalRecord& old, Plane plane) {
  const GlobalRecord& now = access.record;
  const bool is_near = old.cluster == now.cluster;
  const bool is_async = !order_.is_thread(old.agent);
  if (is_near && !is_async && !is_of_fence(plane)) {
    const unsigned block = order_.block_of(now.thread);
    if (order_.block_of(old.agent) == block && old.time <= order_.floor(block)) return std::nullopt;
    if (!writes(old.kind) && old.agent / kLanes == now.thread / kLanes && old.time <= order_.reads_done(now.thread))
      return std::nullopt;
  }
  const unsigned end = std::min(old.end, now.end);
  const unsigned stride =
      std::min<unsigned>(old.bytes_each == 0 ? end : old.bytes_each, now.bytes_each == 0 ? end : now.bytes_each);
  for (unsigned byte = std::max(old.begin, now.begin); byte < end; byte = (byte / stride + 1) * stride) {
    const auto [first_other, end_other] = agents_at(old, byte);
    const auto [first_own, end_own] = agents_at(now, byte);
    for (unsigned own = first_own; own < end_own; ++own) {
      for (unsigned other = first_other; other < end_other; ++other) {
        const Agent thread = now.thread + own;
        if (is_near ? order_.is_before(plane, old.agent + other, old.time, thread)
                    : acquisitions_.is_before(plane, old.cluster, old.agent + other,
                                              is_async ? kNone : order_.block_of(old.agent), old.time, thread))
          continue;
        return Conflict{is_of_fence(plane) ? Conflict::Kind::Unfenced
                        : is_async         ? Conflict::Kind::Pending
                                           : Conflict::Kind::Unordered,
                        access.address - now.begin + byte,
                        thread % kLanes,
                        old.thread + other,
                        old.step,
                        writes(old.kind),
                        old.time,
                        is_near ? std::nullopt : std::optional<u64>(old.cluster)};
      }
    }
  }
  return std::nullopt;
}

std::optional<Conflict> GlobalChecker::check(Touch& access, GlobalRecord& old) {
  GlobalRecord& now = access.record;
  const bool are_strong = is_strong(old) && is_strong(now);
  const bool is_swap_loop =
      (old.kind == AccessKind::Swap && !writes(now.kind)) || (now.kind == AccessKind::Swap && !writes(old.kind));
  const unsigned begin = std::max(old.begin, now.begin);
  if (now.is_read_only && old.kind != AccessKind::Swap) {
    return Conflict{Conflict::Kind::ReadOnly,
                    access.address + (begin - now.begin),
                    (now.thread + agents_at(now, begin).first) % kLanes,
                    old.thread + agents_at(old, begin).first,
                    old.step,
                    true,
                    old.time,
                    old.cluster};
  }
  if ((are_strong && are_in_scope(old, now)) || (is_swap_loop && !are_strong) || (old.has_twin && !writes(now.kind)))
    return std::nullopt;

  std::optional<Conflict> conflict = find_unordered(access, old, writes(old.kind) ? Plane::Visible : Plane::Ran);
  if (!conflict) {
    const bool needs_fence = access.needs != Plane::Visible && order_.is_thread(old.agent);
    return needs_fence ? find_unordered(access, old, access.needs) : std::nullopt;
  }
  const bool are_stores = writes(old.kind) && old.kind != AccessKind::Swap && access.next != nullptr;
  if (are_stores && std::memcmp(access.data + (begin - now.begin), access.next + (begin - now.begin),
                                std::min(old.end, now.end) - begin) == 0) {
    old.has_twin = now.has_twin = true;
    return std::nullopt;
  }
  if (are_strong) conflict->kind = Conflict::Kind::Scope;
  if (old.is_read_only) conflict->kind = Conflict::Kind::ReadOnly;
  return conflict;
}

// Reads, atomics and twins do not displace each other.
void GlobalChecker::add_among_peers(const GlobalRecord& record, Line& line) {
  GlobalRecord* oldest = nullptr;
  GlobalRecord* oldest_near = nullptr;
  unsigned peers = 0;
  unsigned near_peers = 0;
  for (GlobalRecord& old : line.records()) {
    if (old.kind != record.kind || old.scope != record.scope) continue;
    const bool has_same_bytes = old.begin == record.begin && old.end == record.end;
    if (has_same_agents(old, record)) {
      if (has_same_bytes) {
        old = record;
        return;
      }
      // A walk along the line. The record keeps its older time, which errs towards silence.
      if (record.bytes_each == 0 && old.step == record.step && old.end == record.begin && !writes(record.kind)) {
        old.end = record.end;
        return;
      }
    }
    if (!covers(old, record)) continue;
    const bool is_near = old.cluster == record.cluster;
    ++peers;
    near_peers += is_near ? 1 : 0;
    if (!has_same_bytes) continue;
    if (oldest == nullptr || old.cluster < oldest->cluster) oldest = &old;
    if (is_near && (oldest_near == nullptr || old.time < oldest_near->time)) oldest_near = &old;
  }
  if (near_peers >= kPeersOfACluster || peers >= kPeers) {
    GlobalRecord* const replaced = near_peers >= kPeersOfACluster ? oldest_near : oldest;
    if (replaced != nullptr) *replaced = record;
  } else if (line.records().size() < kMaxRecordsOfALine) {
    line.add(record);
  }
}

std::optional<Conflict> GlobalChecker::touch_line(Touch& access, Line& line) {
  const GlobalRecord& now = access.record;
  // Writes come first: if this repeats one, reads since then see these bytes whichever comes last.
  bool has_writes = false;
  for (GlobalRecord& old : line.records()) {
    if (!writes(old.kind) || !overlap(old, now)) continue;
    has_writes = true;
    if (auto conflict = check(access, old)) return conflict;
  }
  for (GlobalRecord& old : writes(now.kind) && !now.has_twin ? line.records() : std::span<GlobalRecord>()) {
    if (writes(old.kind) || !overlap(old, now)) continue;
    if (auto conflict = check(access, old)) return conflict;
  }
  if (access.next != nullptr) std::memcpy(access.data, access.next, now.end - now.begin);

  // To see a strong write is to be after it, with no fence.
  if (access.is_observed && has_writes) {
    line.erase_if([&](const GlobalRecord& old) { return writes(old.kind) && is_strong(old) && covers(now, old); });
  }
  if (!writes(now.kind) || is_strong(now) || now.has_twin) {
    add_among_peers(now, line);
  } else {
    line.erase_if([&](const GlobalRecord& old) { return covers(now, old); });
    line.add(now);
  }
  return std::nullopt;
}

std::optional<GlobalRecord> GlobalChecker::last_write(u32 cluster, u64 address, u32 bytes) {
  constexpr u32 kLineBytes = GlobalShadow::kLineBytes;
  const auto age = [&](const GlobalRecord& record) { return record.cluster == cluster ? record.time : 0; };
  std::optional<GlobalRecord> last;
  for (u64 start = address - address % kLineBytes; start < address + bytes; start += kLineBytes) {
    GlobalShadow::Page& page = page_of(start);
    const std::scoped_lock lock(page.mutex);
    for (const GlobalRecord& each : page.lines[start / kLineBytes % page.lines.size()].records()) {
      const bool is_within = start + each.begin < address + bytes && start + each.end > address;
      if (writes(each.kind) && is_within && (!last || age(each) > age(*last))) last = each;
    }
  }
  return last;
}

std::optional<Conflict> GlobalChecker::touch(Touch& access) {
  constexpr u32 kLineBytes = GlobalShadow::kLineBytes;
  for (const u64 end = access.address + access.bytes; access.address < end;) {
    const u32 bytes = std::min<u64>(end - access.address, kLineBytes - access.address % kLineBytes);
    access.record.begin = access.address % kLineBytes;
    access.record.end = access.record.begin + bytes;
    access.record.has_twin = false;
    GlobalShadow::Page& page = page_of(access.address);
    const std::scoped_lock lock(page.mutex);
    if (auto conflict = touch_line(access, page.lines[access.address / kLineBytes % page.lines.size()]))
      return conflict;
    access.address += bytes;
    if (access.next == nullptr) continue;
    access.data += bytes;
    access.next += bytes;
  }
  return std::nullopt;
}

}  // namespace ptxkit::emulator
