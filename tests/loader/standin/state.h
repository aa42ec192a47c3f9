// A stand-in for libcuda.so.1. It runs no kernels: it enforces the Driver API's contract and records what it is asked.
// A kernel named `traps` or `never_ends` does that.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tensor_map.h"
#include "timeline.h"

namespace standin {

struct Launch {
  std::string kernel;
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  std::array<unsigned, 3> cluster{};
  unsigned shared_bytes = 0;
  void* stream = nullptr;
  std::vector<std::vector<std::byte>> arguments;
  bool is_cooperative = false;
  bool starts_early = false;
};

/// What tests set and read, through the exported `standin_state`.
struct State {
  int driver_version = 13000;
  int compute_capability = 90;
  int registers = 32;
  std::string failing_call;                  ///< It returns `failure`,
  std::optional<std::size_t> failing_index;  ///< as does the call at this place in `calls`.
  int failure = 0;

  std::vector<std::string> calls;
  std::vector<std::string> violations;
  std::vector<Launch> launches;
  std::vector<TensorMap> tensor_maps;
  std::map<int, std::size_t> jit_options;
  int retained = 0;
  int contexts_pushed = 0;
  int modes_changed = 0;  ///< Threads whose capture mode is not the default.
  Timeline timeline;
  int sticky_error = 0;  ///< What all calls that need the context return, once a kernel has faulted.
  std::map<const std::byte*, std::size_t> regions;  ///< The sizes of allocations and variables.
  std::map<void*, std::shared_ptr<void>> live;      ///< Allocations, streams, events and modules, by their handles.
};

}  // namespace standin
