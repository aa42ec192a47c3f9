#include "state/cluster.h"

namespace ptxkit::emulator {

isa::Extent Launch::block_position(u64 cluster_number, unsigned rank) const {
  isa::Extent position = position_in(cluster, rank);
  const isa::Extent of_cluster = position_in(clusters, cluster_number);
  for (unsigned axis = 0; axis < position.size(); ++axis) position[axis] += of_cluster[axis] * cluster[axis];
  return position;
}

Block::Block(Cluster& cluster, unsigned rank)
    : cluster(cluster), launch(cluster.launch), program(launch.program), rank(rank) {
  const u64 threads = volume(launch.shape.block);
  for (unsigned first = 0; first < threads; first += kLanes) {
    warps.emplace_back(*this, first / kLanes, static_cast<Mask>(low_bits(threads - first)));
  }
  std::vector<Placement> placements = program.shared;
  placements.back().end += launch.shape.shared_bytes;
  shared = Segment(kSharedWindow, std::move(placements));
  shared_bytes_.resize(std::size_t{2} * shared.size());
  shared.data = shared_bytes_.data();
  if (launch.options.sanitize) shared.known = shared.data + shared.size();
  if (launch.options.on_counters) counts.resize(program.steps.size());
}

void Block::reset() {
  position = launch.block_position(cluster.number, rank);
  live_warps = low_bits(warps.size());
  barriers = {};
  spare_registers = 0;
  output.clear();
  for (const Placement& variable : shared.placements()) {
    if (variable.begin == variable.end) continue;
    std::fill(shared.data + variable.begin, shared.data + variable.end, kPoison);
    if (launch.options.sanitize) std::fill(shared.known + variable.begin, shared.known + variable.end, 0);
  }
  for (Warp& warp : warps) warp.reset();
}

Cluster::Cluster(Launch& launch, std::unique_ptr<Observer> observer) : launch(launch), observer(std::move(observer)) {
  for (unsigned rank = 0; rank < volume(launch.cluster); ++rank) {
    for (Warp& warp : blocks.emplace_back(*this, rank).warps) warps.push_back(&warp);
  }
}

void Cluster::reset(u64 new_number) {
  number = new_number;
  rounds = hash = barrier_phase = 0;
  has_polled_global = false;
  queue.clear();
  if (!mbarriers.empty()) mbarriers.clear();
  for (Block& block : blocks) block.reset();
  if (observer) observer->start(*this);
}

Warp& Cluster::first_live_warp() const {
  return **std::ranges::find_if(warps, [](const Warp* warp) { return warp->live != 0; });
}

u64 Cluster::host_bytes() const {
  u64 bytes = observer ? observer->host_bytes() : 0;
  for (const Block& block : blocks) bytes += block.host_bytes();
  return bytes;
}

}  // namespace ptxkit::emulator
