#include "sanitizer/races.h"

namespace ptxkit::emulator {
namespace {

template <typename Item>
void repeat_each(std::vector<Item>& items, unsigned shift) {
  std::vector<Item> repeated(items.size() << shift);
  for (std::size_t at = 0; at < repeated.size(); ++at) repeated[at] = items[at >> shift];
  items = std::move(repeated);
}

bool is_strong(AccessKind kind) {
  return kind == AccessKind::StrongRead || kind == AccessKind::Atomic || kind == AccessKind::Swap;
}

}  // namespace

RaceDetector::RaceDetector(unsigned warps, u32 bytes)
    : order(warps), cells_(bytes >> cell_shift_), reads_(cells_.size() * warps) {}

void RaceDetector::refine(u32 size) {
  const unsigned shift = std::countr_zero(size);
  if (shift >= cell_shift_) return;
  repeat_each(cells_, cell_shift_ - shift);
  repeat_each(reads_, cell_shift_ - shift);
  repeat_each(extras_, cell_shift_ - shift);
  cell_shift_ = shift;
}

// When time runs out, the past is forgotten. Restarting early at a barrier makes that lose nothing.
void RaceDetector::tick() {
  if (order.now() >= (order.floor() == order.now() ? UINT32_MAX / 2 : UINT32_MAX - 1)) {
    for (Cell& cell : cells_) cell = {.write_step = cell.write_step, .writer = cell.writer, .write = cell.write};
    std::ranges::fill(reads_, Reads{});
    extras_.clear();
    order.restart_time();
  }
  order.tick();
}

std::optional<Race> RaceDetector::unordered(const Record& record, unsigned warp, unsigned thread, bool writes) const {
  if (record.time <= order.floor()) return std::nullopt;
  for (const unsigned lane : Each{record.lanes}) {
    const unsigned other = warp * kLanes + lane;
    if (!order.is_before(record.time, other, thread)) return Race{thread % kLanes, other, record.step, writes};
  }
  return std::nullopt;
}

// Any one of several threads that wrote the same bytes will do.
std::optional<Race> RaceDetector::against_write(std::size_t cell, unsigned thread, AccessKind kind) const {
  const Cell& state = cells_[cell];
  const Race race{thread % kLanes, state.writer, state.write_step, true, state.write == AccessKind::AsyncWrite};
  if (race.is_pending) return race;
  if (is_strong(kind) && state.write == AccessKind::VolatileWrite) return std::nullopt;
  if (order.is_before(state.write_time, state.writer, thread)) return std::nullopt;
  for (const unsigned warp : Each{state.extra_warps}) {
    const Record& same = extras_[warp * cells_.size() + cell].same_writes;
    if (same.time < state.write_time) continue;
    if (warp == thread / kLanes && has_lane(same.lanes, thread % kLanes)) return std::nullopt;
    for (const unsigned lane : Each{same.lanes}) {
      if (order.is_before(same.time, warp * kLanes + lane, thread)) return std::nullopt;
    }
  }
  return race;
}

std::optional<Race> RaceDetector::against_extras(std::size_t cell, unsigned thread, Record Extras::*kind) const {
  for (const unsigned warp : Each{cells_[cell].extra_warps}) {
    if (auto race = unordered(extras_[warp * cells_.size() + cell].*kind, warp, thread, true)) return race;
  }
  return std::nullopt;
}

std::optional<Race> RaceDetector::against_reads(std::size_t cell, unsigned thread, u32 up_to) const {
  if (cells_[cell].read_time <= order.floor()) return std::nullopt;
  for (const unsigned warp : Each{cells_[cell].reading_warps}) {
    const Reads& reads = reads_[warp * cells_.size() + cell];
    const u32 done = warp == thread / kLanes ? order.reads_done(warp) : 0;
    for (const Record* record : {&reads.last, &reads.before}) {
      if (record->time <= done || record->time > up_to) continue;
      if (auto race = unordered(*record, warp, thread, false)) return race;
    }
  }
  return std::nullopt;
}

void RaceDetector::add_extra(std::size_t cell, unsigned thread, StepId step, Record Extras::*kind) {
  extras_.resize(reads_.size());
  cells_[cell].extra_warps |= lane_bit(thread / kLanes);
  Record& record = extras_[thread / kLanes * cells_.size() + cell].*kind;
  const Mask lane = lane_bit(thread % kLanes);
  // A record keeps the time of its first access, which errs towards silence.
  if (record.time <= order.floor() || record.time < cells_[cell].write_time) record.lanes = 0;
  record = (record.lanes & ~lane) == 0 ? Record{order.now(), step, lane}
                                       : Record{record.time, record.step, record.lanes | lane};
}

std::optional<Race> RaceDetector::read(const SharedAccess& access) {
  refine(access.size);
  tick();
  const u32 now = order.now();
  const u32 floor = order.floor();
  const unsigned shift = cell_shift_;
  const unsigned span = access.size >> shift;
  Reads* const own = &reads_[access.warp * cells_.size()];
  for (const unsigned lane : Each{access.lanes}) {
    const unsigned thread = access.warp * kLanes + lane;
    const std::size_t first = access.offsets[lane] >> shift;
    for (std::size_t cell = first; cell < first + span; ++cell) {
      Cell& state = cells_[cell];
      if (state.write_time > floor || state.write == AccessKind::AsyncWrite) {
        if (auto race = against_write(cell, thread, access.kind)) return race;
      }
      if (access.kind == AccessKind::StrongRead) continue;
      if (state.has_atomics) {
        if (auto race = against_extras(cell, thread, &Extras::atomics)) return race;
      }
      Reads& reads = own[cell];
      if (reads.last.time == now) {
        reads.last.lanes |= lane_bit(lane);
        continue;
      }
      if (reads.last.lanes != lane_bit(lane)) reads.before = reads.last;
      reads.last = {now, access.step, lane_bit(lane)};
      state.reading_warps = (state.read_time > floor ? state.reading_warps : 0) | lane_bit(access.warp);
      state.read_time = now;
    }
  }
  return std::nullopt;
}

void RaceDetector::start_write(u32 size) {
  refine(size);
  tick();
}

std::optional<Race> RaceDetector::write_cell(std::size_t cell, unsigned thread, StepId step, AccessKind kind,
                                             bool changes) {
  Cell& state = cells_[cell];
  std::optional<Race> race = against_write(cell, thread, kind);
  if (is_strong(kind)) {
    if (race || kind == AccessKind::Swap) return race;
    state.has_atomics = true;
    add_extra(cell, thread, step, &Extras::atomics);
    return against_reads(cell, thread, order.now());
  }
  const bool is_pending = state.write == AccessKind::AsyncWrite;
  if (is_pending && kind == AccessKind::AsyncWrite && !changes) return std::nullopt;
  const bool is_unordered = !order.is_before(state.write_time, state.writer, thread);
  if (!is_pending && is_unordered && !changes && kind != AccessKind::AsyncWrite) {
    // Reads since the first such write see these bytes whichever write comes last.
    add_extra(cell, thread, step, &Extras::same_writes);
    return against_reads(cell, thread, state.write_time);
  }
  if (race && (is_pending || changes)) return race;
  if (changes && is_unordered) return Race{thread % kLanes, state.writer, state.write_step, true};
  race = changes ? against_extras(cell, thread, &Extras::same_writes) : std::nullopt;
  if (!race && state.has_atomics && kind != AccessKind::VolatileWrite)
    race = against_extras(cell, thread, &Extras::atomics);
  if (!race) race = against_reads(cell, thread, order.now());
  state.write_time = order.now();
  state.write_step = step;
  state.writer = static_cast<u16>(thread);
  state.write = kind;
  state.has_atomics = false;
  if (changes) state.extra_warps = 0;
  return race;
}

std::optional<Race> RaceDetector::write(const SharedAccess& access, unsigned lane, u32 changed_bytes) {
  const unsigned thread = access.warp * kLanes + lane;
  std::size_t cell = access.offsets[lane] >> cell_shift_;
  const u32 cell_bytes = 1U << cell_shift_;
  for (u32 at = 0; at < access.size; at += cell_bytes, ++cell) {
    Cell& state = cells_[cell];
    if (is_quiet(state) && !is_strong(access.kind)) {
      state = {order.now(), access.step, static_cast<u16>(thread), access.kind};
    } else if (auto race = write_cell(cell, thread, access.step, access.kind,
                                      (changed_bytes >> at & low_bits(cell_bytes)) != 0)) {
      return race;
    }
  }
  return std::nullopt;
}

void RaceDetector::complete(const SharedAccess& access) {
  tick();
  for (const unsigned lane : Each{access.lanes}) {
    const unsigned thread = access.warp * kLanes + lane;
    const std::size_t first = access.offsets[lane] >> cell_shift_;
    for (std::size_t cell = first; cell < first + (access.size >> cell_shift_); ++cell) {
      Cell& state = cells_[cell];
      if (state.write != AccessKind::AsyncWrite) {
        add_extra(cell, thread, access.step, &Extras::same_writes);
        continue;
      }
      state.write_time = order.now();
      state.writer = static_cast<u16>(thread);
      state.write = AccessKind::Write;
    }
  }
}

}  // namespace ptxkit::emulator
