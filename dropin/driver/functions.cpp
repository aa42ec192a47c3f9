// The attributes and parameters of kernels.
#include <algorithm>

#include "calls.h"
#include "modules.h"
#include "state.h"

namespace ptxkit::dropin {
namespace {

constexpr int kSharedWithoutOptIn = 48 << 10;
// There is no machine code to count them in. So few never limit a launch.
constexpr unsigned kNominalRegisters = 32;

size_t axis_of(FunctionAttribute cluster) {
  return static_cast<int>(cluster) - static_cast<int>(FunctionAttribute::ClusterX);
}

}  // namespace

int Function::attribute(FunctionAttribute which) const {
  using enum FunctionAttribute;
  if (const auto set = chosen->find(which); set != chosen->end()) return set->second;
  const KernelAttributes& compiled = code().attributes();
  const isa::LaunchBounds& directives = bounds();
  switch (which) {
    case MaxThreads: {
      const std::optional<isa::Extent> block =
          directives.required_block ? directives.required_block : directives.max_block;
      const uint64_t most = compiled.max_threads_per_block;
      return static_cast<int>(block ? std::min(most, uint64_t{(*block)[0]} * (*block)[1] * (*block)[2]) : most);
    }
    case SharedBytes: return static_cast<int>(compiled.static_shared_bytes);
    case ConstantBytes: return static_cast<int>(compiled.constant_bytes);
    case LocalBytes: return static_cast<int>(compiled.local_bytes);
    case Registers: return static_cast<int>(directives.max_registers.value_or(kNominalRegisters));
    case PtxTarget: return target;
    case BinaryTarget: return emulated().limits.compute_capability;
    case MaxDynamicShared: return std::max(0, kSharedWithoutOptIn - static_cast<int>(compiled.static_shared_bytes));
    case Carveout: return -1;
    case NeedsCluster: return static_cast<int>(directives.needs_cluster);
    case ClusterX:
    case ClusterY:
    case ClusterZ:
      return directives.required_cluster ? static_cast<int>((*directives.required_cluster)[axis_of(which)]) : 0;
    case CachesInL1:
    case AllowsLargeClusters:
    case ClusterScheduling: return 0;
    case Count: break;
  }
  throw Refusal{Result::InvalidValue};
}

void get_function_attribute(int* value, FunctionAttribute which, CUfunction function) {
  at(value) = function_of(function).attribute(which);
}

void set_function_attribute(CUfunction handle, FunctionAttribute which, int value) {
  using enum FunctionAttribute;
  const Function& function = function_of(handle);
  const auto within = [&](int least, int most) { require(value >= least && value <= most); };
  switch (which) {
    case MaxDynamicShared:
      within(0, static_cast<int>(emulated().limits.shared_bytes_of_a_block) - function.attribute(SharedBytes));
      break;
    case Carveout: within(-1, 100); break;
    case ClusterX:
    case ClusterY:
    case ClusterZ:
      require(!function.bounds().required_cluster, Result::NotPermitted);
      within(0, INT32_MAX);
      break;
    case AllowsLargeClusters: break;
    case ClusterScheduling: within(0, 2); break;
    default: throw Refusal{Result::InvalidValue};
  }
  (*function.chosen)[which] = value;
}

void get_kernel_attribute(int* value, FunctionAttribute which, CUfunction kernel, int device) {
  require_device(device);
  get_function_attribute(value, which, kernel);
}

void set_kernel_attribute(FunctionAttribute which, int value, CUfunction kernel, int device) {
  require_device(device);
  set_function_attribute(kernel, which, value);
}

void set_function_cache(CUfunction function, int preference) {
  function_of(function);
  require(preference >= 0 && preference <= 3);
}

void set_kernel_cache(CUfunction kernel, int preference, int device) {
  require_device(device);
  set_function_cache(kernel, preference);
}

void set_function_bank_size(CUfunction function, int size) {
  function_of(function);
  set_bank_size(size);
}

// PyCUDA calls it before cuLaunchKernel. Only cuLaunchGrid, which we lack, would use the shape.
void set_block_shape(CUfunction function, int x, int y, int z) {
  const int most = function_of(function).attribute(FunctionAttribute::MaxThreads);
  require(std::min({x, y, z}) > 0 && std::max({x, y, z}) <= most && x * y * z <= most);
}

void get_function_module(CUmodule* module, CUfunction function) { at(module) = function_of(function).module; }

void get_parameter(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  const std::vector<UntypedKernel::Parameter>& parameters = function_of(function).code().parameters();
  require(index < parameters.size());
  at(offset) = parameters[index].offset;
  set_if_asked(bytes, parameters[index].bytes);
}

void load_function(CUfunction function) { function_of(function); }

void get_function_state(int* is_loaded, CUfunction function) {
  load_function(function);
  at(is_loaded) = 1;
}

}  // namespace ptxkit::dropin
