#include "sanitizer/shared_shadow.h"

#include <cstring>

namespace ptxkit::emulator {
namespace {

constexpr std::size_t kMaxLoggedReads = 1024;

template <typename Item>
void repeat_each(std::vector<Item>& items, unsigned shift) {
  std::vector<Item> repeated(items.size() << shift);
  for (std::size_t at = 0; at < repeated.size(); ++at) repeated[at] = items[at >> shift];
  items = std::move(repeated);
}

// The index of a recent row that differs from this one by a constant.
PTXKIT_VECTORIZED u32 find_or_add(std::vector<Row>& patterns, const Row& offsets) {
  constexpr std::size_t kRecent = 2;
  for (std::size_t back = 1; back <= std::min(kRecent, patterns.size()); ++back) {
    const Row& pattern = patterns[patterns.size() - back];
    u32 differences = 0;
#pragma omp simd reduction(| : differences)
    for (unsigned lane = 0; lane < kLanes; ++lane)
      differences |= (offsets[lane] - pattern[lane]) ^ (offsets[0] - pattern[0]);
    if (differences == 0) return patterns.size() - back;
  }
  patterns.push_back(offsets);
  return patterns.size() - 1;
}

bool is_strong(AccessKind kind) {
  return kind == AccessKind::StrongRead || kind == AccessKind::Atomic || kind == AccessKind::Swap ||
         kind == AccessKind::MbarrierUse;
}

// Calls `find(row, items)` for each row that may have a bit in the mask, until it finds something.
template <typename Item, typename Find>
auto find_in_rows(const std::vector<std::vector<Item>>& planes, Mask rows, u32 cell, const Find& find) {
  decltype(find(0, planes[0][0])) found{};
  for (const unsigned bit : Each{rows}) {
    for (u32 row = bit; row < planes.size() && !found; row += kLanes) {
      if (!planes[row].empty()) found = find(row, planes[row][cell]);
    }
  }
  return found;
}

}  // namespace

SharedShadow::SharedShadow(const Ordering& order, unsigned block, u32 bytes)
    : order_(order), block_(block), cells_(bytes >> cell_shift_) {}

void SharedShadow::settle(bool is_alone) {
  if (is_alone) clear_log();
}

void SharedShadow::forget_past(bool rewinds) {
  clear_log();
  last_write_ = 0;
  has_foreign_writes_ = false;
  if (!rewinds) return;
  std::ranges::fill(cells_, Cell{});
  reads_.clear();
  extras_.clear();
}

u64 SharedShadow::host_bytes() const {
  u64 bytes = cells_.size() * sizeof(Cell);
  for (const std::vector<Reads>& plane : reads_) bytes += plane.size() * sizeof(Reads);
  for (const std::vector<Extras>& plane : extras_) bytes += plane.size() * sizeof(Extras);
  return bytes;
}

void SharedShadow::split_cells(unsigned shift) {
  repeat_each(cells_, cell_shift_ - shift);
  for (std::vector<Reads>& plane : reads_) repeat_each(plane, cell_shift_ - shift);
  for (std::vector<Extras>& plane : extras_) repeat_each(plane, cell_shift_ - shift);
  cell_shift_ = shift;
}

template <typename Item>
Item* SharedShadow::plane_of(std::vector<std::vector<Item>>& planes, u32 row) {
  if (planes.size() <= row) planes.resize(row + 1);
  if (planes[row].empty()) planes[row].resize(cells_.size());
  return planes[row].data();
}

inline void SharedShadow::record_read(Reads* plane, u32 index, const Record& read, u32 row, bool is_foreign) {
  Cell& cell = cells_[index];
  if (cell.sole_reader != 0) {
    plane_of(reads_, cell.sole_reader / kLanes)[index] = {cell.sole_read(), {}};
    cell.reading_rows = lane_bit(std::exchange(cell.sole_reader, 0) / kLanes % kLanes);
  }
  Reads& reads = plane[index];
  if (reads.last.time == read.time) {
    reads.last.lanes |= read.lanes;
    return;
  }
  if (reads.last.lanes != read.lanes) reads.before = reads.last;
  reads.last = read;
  // Whoever is after this read is after the floor too, unless the reader is foreign or the floor is newer.
  const u32 floor =
      is_foreign || cell.has_foreign_reads || read.time <= order_.floor(block_) ? order_.start() : order_.floor(block_);
  if (cell.read_time <= floor) cell.reading_rows = 0;
  cell.has_foreign_reads = is_foreign || (cell.has_foreign_reads && cell.reading_rows != 0);
  cell.reading_rows |= lane_bit(row % kLanes);
  cell.read_time = std::max(cell.read_time, read.time);
}

inline void SharedShadow::log_read(const Row& offsets, const Record& record, u32 row, u32 size) {
  if (log_.size() == kMaxLoggedReads) enter_log();
  const u32 pattern = find_or_add(patterns_, offsets);
  LoggedRead& read = log_.emplace_back();
  read.pattern = pattern;
  read.shift = offsets[0] - patterns_[pattern][0];
  read.record = record;
  read.row = row;
  read.size = size;
}

void SharedShadow::clear_log() {
  log_.clear();
  patterns_.clear();
}

void SharedShadow::enter_log() {
  Cell* const cells = cells_.data();
  const unsigned shift = cell_shift_;
  for (const LoggedRead& read : log_) {
    const auto [time, step, lanes] = read.record;
    const u32 floor = time > order_.floor(block_) ? order_.floor(block_) : order_.start();
    const Agent first = agent_at(read.row, 0);
    const Row cell_of = row_of([&](unsigned lane) { return (patterns_[read.pattern][lane] + read.shift) >> shift; });
    for (u32 part = 0; part < read.size >> shift; ++part) {
      Mask crowded = 0;
      for (const unsigned lane : Each{lanes}) {
        Cell& cell = cells[cell_of[lane] + part];
        if (cell.sole_reader != first + lane && (cell.read_time > floor || cell.has_foreign_reads)) {
          crowded |= lane_bit(lane);
          continue;
        }
        cell.read_time = time;
        cell.sole_read_step = step;
        cell.sole_reader = first + lane;
      }
      if (crowded == 0) continue;
      Reads* const own = plane_of(reads_, read.row);
      for (const unsigned lane : Each{crowded})
        record_read(own, cell_of[lane] + part, {time, step, lane_bit(lane)}, read.row, false);
    }
  }
  clear_log();
}

Conflict SharedShadow::conflict_with(u32 cell, const Accessor& accessor, Agent other, const Record& record,
                                     bool writes) const {
  return {order_.is_thread(other) ? Conflict::Kind::Unordered : Conflict::Kind::Pending,
          cell << cell_shift_,
          accessor.thread % kLanes,
          other,
          record.step,
          writes,
          record.time};
}

std::optional<Conflict> SharedShadow::unordered(u32 cell, const Accessor& accessor, const Record& record, u32 row,
                                                bool writes) const {
  if (record.time <= order_.start()) return std::nullopt;
  for (const unsigned lane : Each{record.lanes}) {
    if (!order_.is_before(writes ? Plane::Visible : Plane::Ran, agent_at(row, lane), record.time, accessor.thread))
      return conflict_with(cell, accessor, agent_at(row, lane), record, writes);
  }
  return std::nullopt;
}

bool SharedShadow::follows_same_write(u32 cell, const Accessor& accessor) const {
  return find_in_rows(extras_, cells_[cell].extra_rows, cell, [&](u32 row, const Extras& extras) {
    const Record& same = extras.same_writes;
    if (same.time < cells_[cell].write_time) return false;
    for (const unsigned lane : Each{same.lanes}) {
      if (order_.is_before(Plane::Visible, agent_at(row, lane), same.time, accessor.thread)) return true;
    }
    return false;
  });
}

// Any one of several threads that wrote the same bytes will do.
std::optional<Conflict> SharedShadow::against_write(u32 cell, const Accessor& accessor) {
  Cell& state = cells_[cell];
  if (state.is_write_foreign && state.write_time <= order_.floor(block_) &&
      order_.is_known(order_.clock_of_block(block_), Plane::Visible, state.writer, state.write_time))
    state.is_write_foreign = false;
  if ((is_strong(accessor.kind) && state.write == AccessKind::VolatileWrite) ||
      order_.is_before(Plane::Visible, state.writer, state.write_time, accessor.thread) ||
      follows_same_write(cell, accessor))
    return std::nullopt;
  return conflict_with(cell, accessor, state.writer, {state.write_time, state.write_step}, true);
}

std::optional<Conflict> SharedShadow::against_extras(u32 cell, const Accessor& accessor, Record Extras::*kind) const {
  return find_in_rows(extras_, cells_[cell].extra_rows, cell, [&](u32 row, const Extras& extras) {
    return unordered(cell, accessor, extras.*kind, row, true);
  });
}

std::optional<Conflict> SharedShadow::against_reads(u32 cell, const Accessor& accessor, u32 up_to) const {
  const Cell& state = cells_[cell];
  if (state.read_time <= (state.has_foreign_reads ? order_.start() : floor_for(accessor))) return std::nullopt;
  const auto against = [&](u32 row, const Reads& reads) -> std::optional<Conflict> {
    const u32 done = row == accessor.thread / kLanes ? order_.reads_done(accessor.thread) : 0;
    for (const Record* record : {&reads.last, &reads.before}) {
      if (record->time <= done || record->time > up_to) continue;
      if (auto conflict = unordered(cell, accessor, *record, row, false)) return conflict;
    }
    return std::nullopt;
  };
  return state.sole_reader != 0 ? against(state.sole_reader / kLanes, {state.sole_read(), {}})
                                : find_in_rows(reads_, state.reading_rows, cell, against);
}

void SharedShadow::add_extra(u32 cell, const Accessor& accessor, Record Extras::*kind) {
  const u32 row = accessor.agent / kLanes;
  Record& record = plane_of(extras_, row)[cell].*kind;
  cells_[cell].extra_rows |= lane_bit(row % kLanes);
  const Mask lane = lane_bit(accessor.agent % kLanes);
  // A record keeps the time of its first access, which errs towards silence.
  if (record.time <= order_.floor(block_) || record.time < cells_[cell].write_time) record.lanes = 0;
  record = (record.lanes & ~lane) == 0 ? Record{order_.now(), accessor.step, lane}
                                       : Record{record.time, record.step, record.lanes | lane};
}

inline std::optional<Conflict> SharedShadow::check_read(u32 cell, const Accessor& accessor, u32 floor) {
  const Cell& state = cells_[cell];
  if (state.write_time > floor || state.is_write_foreign) {
    if (auto conflict = against_write(cell, accessor)) return conflict;
  }
  if (state.has_atomics && !is_strong(accessor.kind)) {
    if (auto conflict = against_extras(cell, accessor, &Extras::atomics)) return conflict;
  }
  if (accessor.needs == Plane::Visible || !order_.is_thread(state.writer) ||
      order_.is_before(accessor.needs, state.writer, state.write_time, accessor.thread))
    return std::nullopt;
  // One of several that wrote the same bytes may have the fence.
  if (state.extra_rows != 0 && !state.has_atomics) return std::nullopt;
  Conflict conflict = conflict_with(cell, accessor, state.writer, {state.write_time, state.write_step}, true);
  conflict.kind = Conflict::Kind::Unfenced;
  return conflict;
}

std::optional<Conflict> SharedShadow::read_lanes(const Accessor& first, Mask lanes, const Row& offsets, u32 size) {
  refine(0, size);
  const u32 floor = order_.floor(block_);
  const Cell* const cells = cells_.data();
  const unsigned shift = cell_shift_;
  Mask doubtful = 0;
  for (u32 part = 0; (last_write_ > floor || has_foreign_writes_) && part < size >> shift; ++part) {
    for (const unsigned lane : Each{lanes}) {
      const Cell& cell = cells[(offsets[lane] >> shift) + part];
      if ((cell.write_time > floor && cell.writer != first.thread + lane) || cell.is_write_foreign || cell.has_atomics)
        doubtful |= lane_bit(lane);
    }
  }
  for (const unsigned lane : Each{doubtful}) {
    const Accessor accessor{first.agent + lane, first.thread + lane, first.step, first.kind};
    for (u32 cell = offsets[lane] >> cell_shift_; cell < (offsets[lane] + size) >> cell_shift_; ++cell) {
      if (auto conflict = check_read(cell, accessor, floor)) return conflict;
    }
  }
  log_read(offsets, {order_.now(), first.step, lanes}, first.agent / kLanes, size);
  return std::nullopt;
}

std::optional<Conflict> SharedShadow::read(const Accessor& accessor, u32 offset, u32 bytes, bool is_recorded) {
  refine(offset, bytes);
  const u32 floor = floor_for(accessor);
  const u32 row = accessor.agent / kLanes;
  const bool is_foreign = !is_own(accessor.agent);
  Reads* const own = is_recorded && !is_strong(accessor.kind) ? plane_of(reads_, row) : nullptr;
  const Record record{order_.now(), accessor.step, lane_bit(accessor.agent % kLanes)};
  const Cell* passed = nullptr;
  for (u32 cell = offset >> cell_shift_; cell < (offset + bytes) >> cell_shift_; ++cell) {
    Cell& state = cells_[cell];
    const bool is_alike = passed != nullptr && passed->write_time == state.write_time &&
                          passed->writer == state.writer && (passed->extra_rows | state.extra_rows) == 0;
    if (!is_alike) {
      if (auto conflict = check_read(cell, accessor, floor)) return conflict;
    }
    passed = &state;
    if (own != nullptr) record_read(own, cell, record, row, is_foreign);
  }
  return std::nullopt;
}

void SharedShadow::set_write(Cell& cell, const Accessor& accessor) const {
  cell.write_time = order_.now();
  cell.write_step = accessor.step;
  cell.writer = accessor.agent;
  cell.write = accessor.kind;
  cell.has_atomics = false;
  cell.is_write_foreign = !is_own(accessor.agent);
}

std::optional<Conflict> SharedShadow::write_cell(u32 cell, const Accessor& accessor, bool changes) {
  Cell& state = cells_[cell];
  const AccessKind kind = accessor.kind;
  const bool is_for_mbarrier =
      kind == AccessKind::MbarrierInit || kind == AccessKind::MbarrierInval || kind == AccessKind::MbarrierUse;
  const Conflict with_write = conflict_with(cell, accessor, state.writer, {state.write_time, state.write_step}, true);
  // Triton sets up mbarriers that it never uses, in memory that it uses for other things.
  if (kind == AccessKind::MbarrierUse && state.write == AccessKind::MbarrierInit) state.write = kind;
  if (state.write == AccessKind::MbarrierUse && state.write_time > order_.start() && !is_for_mbarrier) {
    Conflict conflict = with_write;
    conflict.kind = Conflict::Kind::Mbarrier;
    return conflict;
  }
  std::optional<Conflict> conflict = against_write(cell, accessor);
  if (is_strong(kind)) {
    if (conflict || kind != AccessKind::Atomic) return conflict;
    state.has_atomics = true;
    add_extra(cell, accessor, &Extras::atomics);
    return against_reads(cell, accessor, order_.now());
  }
  const bool is_unordered = !order_.is_before(Plane::Visible, state.writer, state.write_time, accessor.thread);
  const bool was_async = state.write == AccessKind::AsyncWrite;
  if (is_unordered && !changes && was_async == (kind == AccessKind::AsyncWrite)) {
    // Reads since the first such write see these bytes whichever write comes last.
    add_extra(cell, accessor, &Extras::same_writes);
    return against_reads(cell, accessor, state.write_time);
  }
  if (is_unordered && (changes || (was_async && conflict))) return with_write;
  conflict = changes ? against_extras(cell, accessor, &Extras::same_writes) : std::nullopt;
  if (!conflict && state.has_atomics && kind != AccessKind::VolatileWrite)
    conflict = against_extras(cell, accessor, &Extras::atomics);
  if (!conflict) conflict = against_reads(cell, accessor, order_.now());
  set_write(state, accessor);
  if (changes) state.extra_rows = 0;
  return conflict;
}

[[gnu::flatten]] Mask SharedShadow::write_quiet_lanes(Accessor first, Mask lanes, const Row& offsets, u32 size) {
  refine(0, size);
  if (!log_.empty()) enter_log();
  const u32 now = last_write_ = order_.now();
  const u32 floor = order_.floor(block_);
  Cell* const cells = cells_.data();
  const unsigned shift = cell_shift_;
  const auto take = [&](u32 parts, auto is_atomic) {
    Mask rest = 0;
    for (const unsigned lane : Each{lanes}) {
      const Agent own = first.agent + lane;
      const u32 index = offsets[lane] >> shift;
      const std::span<Cell> touched(cells + index, parts);
      bool is_quiet = true;
      for (const Cell& cell : touched) {
        is_quiet = is_quiet && (cell.write_time <= floor || cell.writer == own) &&
                   (cell.read_time <= floor || cell.sole_reader == own) && (is_atomic || cell.extra_rows == 0) &&
                   !cell.is_write_foreign && !cell.has_foreign_reads && cell.write != AccessKind::MbarrierUse;
      }
      if (!is_quiet) {
        rest |= lane_bit(lane);
        continue;
      }
      for (u32 part = 0; part < parts; ++part) {
        Cell& cell = touched[part];
        if (is_atomic) {
          cell.has_atomics = true;
          add_extra(index + part, {own, own, first.step, first.kind}, &Extras::atomics);
        } else {
          std::tie(cell.write_time, cell.write_step, cell.writer, cell.write) =
              std::tie(now, first.step, own, first.kind);
        }
      }
    }
    return rest;
  };
  if (first.kind == AccessKind::Atomic) return take(size >> shift, std::true_type{});
  return size >> shift == 1 ? take(1, std::false_type{}) : take(size >> shift, std::false_type{});
}

std::optional<Conflict> SharedShadow::write(const Accessor& accessor, u32 offset, u32 bytes, const u8* old,
                                            const u8* next) {
  refine(offset, bytes);
  if (accessor.kind != AccessKind::MbarrierUse) {
    if (!log_.empty()) enter_log();
    last_write_ = order_.now();
    has_foreign_writes_ |= !is_own(accessor.agent);
  }
  const u32 floor = floor_for(accessor);
  const u32 cell_bytes = 1U << cell_shift_;
  for (u32 at = 0, cell = offset >> cell_shift_; at < bytes; at += cell_bytes, ++cell) {
    Cell& state = cells_[cell];
    const u32 newest = std::max(state.write_time, state.read_time);
    const bool is_plain = !state.is_write_foreign && !state.has_foreign_reads && state.write != AccessKind::MbarrierUse;
    const bool is_quiet = newest <= (is_plain ? floor : order_.start()) && state.extra_rows == 0;
    if (is_quiet && !is_strong(accessor.kind)) {
      set_write(state, accessor);
    } else if (auto conflict =
                   write_cell(cell, accessor, old == nullptr || std::memcmp(old + at, next + at, cell_bytes) != 0)) {
      return conflict;
    }
  }
  return std::nullopt;
}

}  // namespace ptxkit::emulator
