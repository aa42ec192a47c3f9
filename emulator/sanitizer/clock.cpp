#include "sanitizer/clock.h"

namespace ptxkit::emulator {
namespace {

PTXKIT_VECTORIZED void raise_rows(Row* rows, const Row* others, std::size_t count) {
  for (std::size_t row = 0; row < count; ++row) {
#pragma omp simd
    for (unsigned lane = 0; lane < kLanes; ++lane) rows[row][lane] = std::max(rows[row][lane], others[row][lane]);
  }
}

}  // namespace

void Clock::raise(Plane plane, u32 row, Mask lanes, const Row& times) {
  std::vector<Row>& own = planes_[static_cast<unsigned>(plane)];
  if (own.size() <= row) own.resize(row + 1);
  Row chosen{};
  blend(chosen, times, lanes);
  raise_rows(&own[row], &chosen, 1);
}

void Clock::raise(u32 row, Mask lanes, const Row& times) {
  raise(Plane::Ran, row, lanes, times);
  raise(Plane::Visible, row, lanes, times);
}

void Clock::join(Plane plane, const std::vector<Row>& others) {
  if (others.empty()) return;
  std::vector<Row>& own = planes_[static_cast<unsigned>(plane)];
  if (own.size() < others.size()) own.resize(others.size());
  raise_rows(own.data(), others.data(), others.size());
}

void Clock::join(const Clock& other) {
  for (unsigned plane = 0; plane < kPlanes; ++plane) join(static_cast<Plane>(plane), other.planes_[plane]);
}

void Clock::clear() {
  for (std::vector<Row>& plane : planes_) plane.clear();
}

}  // namespace ptxkit::emulator
