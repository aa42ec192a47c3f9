#include "state/warp.h"

#include <fmt/format.h>

#include <cstring>
#include <string_view>

#include "state/faults.h"

namespace ptxkit::emulator {

Warp::Warp(Block& block, unsigned index, Mask lanes)
    : block(block),
      observer(block.cluster.observer.get()),
      index(index),
      index_in_cluster(block.rank * block.launch.warps_of_a_block + index),
      all(lanes),
      steps_(block.program.steps.data()),
      constants_(block.program.constants.data()) {
  for (unsigned axis = 0; axis < position.size(); ++axis) {
    position[axis] =
        row_of([&](unsigned lane) { return position_in(block.launch.shape.block, index * kLanes + lane)[axis]; });
  }
}

void Warp::reset() {
  const Routine& kernel = block.program.routines[block.program.kernel];
  live = all;
  is_tainted = has_polled = owes_cluster_wait = false;
  run = settled = {};
  steps_excused = polls = failed_polls = cluster_phase = registers = 0;
  wait = Wait::None;
  last_store = {};
  step_index = kernel.first_step;
  paths.assign({{.step = kernel.first_step, .lanes = all}});
  local.close_all();
  enter_frame(0, kernel.rows);
  open_frame(kernel, all, broadcast(kLocalWindow + LocalMemory::kGapBytes));
}

void Warp::account_for(std::size_t rows, u32 local_end) {
  const u64 bytes = rows * sizeof(Row) + local.host_bytes_for(local_end);
  block.state_bytes += bytes - std::exchange(state_bytes_, bytes);
  if (block.state_bytes <= Block::kMaxStateBytes) return;
  fail(*this, first_lane(live),
       {kLimitExceeded,
        fmt::format("takes the registers and local memory of its block past {} MiB", Block::kMaxStateBytes >> 20),
        "emulate smaller blocks"});
}

void Warp::open_local(unsigned lane, u32 begin, u32 end) {
  account_for(values_.size(), end);
  local.open(lane, begin, end);
  run.effort += 1 + (end - begin) / sizeof(Row);
}

void Warp::enter_frame(u32 first_row, u32 rows) {
  if (values_.size() < first_row + rows) {
    account_for(first_row + rows, 0);
    values_.resize(first_row + rows);
  }
  frame_row = first_row;
  frame = {&values_[first_row]};
  if (!is_tainted) return;
  shadows_.resize(values_.size());
  origins_.resize(values_.size());
  frame.shadows = &shadows_[first_row];
  frame.origins = &origins_[first_row];
}

void Warp::taint() {
  if (is_tainted) return;
  is_tainted = true;
  shadows_.clear();
  enter_frame(frame_row);
}

void Warp::mark(u32 row, const Row& unwritten, Mask lanes, StepId origin) {
  if ((lanes_with(unwritten, ~0U) & lanes) != 0) {
    taint();
    frame.origins[row] = origin;
  }
  if (is_tainted) blend(frame.shadows[row], unwritten, lanes);
}

Mask Warp::unwritten_lanes(const Slot& slot) const {
  if (!is_tainted || slot.is_constant != 0) return 0;
  const unsigned bits = bits_of(slot.type);
  Mask lanes = 0;
  for (unsigned word = 0; word * 32 < bits; ++word) lanes |= lanes_with(shadow(slot)[word], low_bits(bits));
  return lanes;
}

void Warp::open_frame(const Routine& routine, Mask lanes, const Row& local_top) {
  const Row top = local_top;
  run.effort += routine.rows;
  if (lanes == live) {
    std::memset(static_cast<void*>(frame.values), kPoison, routine.rows * sizeof(Row));
  } else {
    for (u32 row = 0; row < routine.rows; ++row) blend(frame.values[row], broadcast(~0U), lanes);
  }
  for (u32 row = 0; is_tainted && row < routine.rows; ++row) blend(frame.shadows[row], kClean[0], lanes);
  if (routine.local_bytes == 0 && lanes == all && frame_row == 0) {
    frame.values[kLocalBase] = frame.values[kLocalTop] = top;
    return;
  }
  for (const unsigned lane : Each{lanes}) {
    const u64 base = round_up(top[lane], routine.local_alignment);
    if (base + routine.local_bytes > kLocalWindow + LocalMemory::kMaxOffset) fail_stack_overflow(*this, lane);
    frame.values[kLocalBase][lane] = base;
    frame.values[kLocalTop][lane] = base + routine.local_bytes;
    const u32 offset = base - kLocalWindow;
    for (const Placement& variable : routine.locals) open_local(lane, offset + variable.begin, offset + variable.end);
  }
}

void Warp::go_to(StepId step, u32 first_row, Mask lanes) {
  if (lanes == 0) return;
  for (Path& path : paths) {
    if (path.step != step || path.frame != first_row) continue;
    path = {step, first_row, path.lanes | lanes};
    return;
  }
  paths.push_back({step, first_row, lanes});
}

u64 Warp::hash_state() const {
  u64 hash =
      std::hash<std::string_view>{}({reinterpret_cast<const char*>(values_.data()), values_.size() * sizeof(Row)});
  for (const Path& path : paths) hash += (u64{path.step} << 32 | path.lanes) * 0x9E3779B97F4A7C15;
  return hash;
}

}  // namespace ptxkit::emulator
