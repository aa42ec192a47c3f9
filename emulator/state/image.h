#pragma once

#include <map>

#include "state/memory.h"

namespace ptxkit::emulator {

/// A loaded module: its `.global` and `.const` variables in memory, and the kernels that have been decoded.
class Image {
 public:
  Image(const isa::Module& module, GlobalMemory& memory, const isa::Function* only);
  Image(const Image&) = delete;
  ~Image() { release(); }

  /// In the variable's own space; 0 if nothing defines it.
  [[nodiscard]] u64 address_of(VariableId variable) const;
  /// The variable that starts there, or kNone.
  [[nodiscard]] VariableId variable_at(u64 address) const;
  /// In global memory, also for a constant.
  [[nodiscard]] u64 host_address_of(VariableId variable) const;
  [[nodiscard]] u64 address_of_function(FunctionId function) const;

  const isa::Module& module;
  Segment constants;
  std::map<FunctionId, Program> programs;  ///< By kernel.

 private:
  u64 allocate(u64 bytes);
  u64 allocate_managed(u64 bytes, u32 alignment);
  void initialize(std::span<const VariableId> variables);
  void release();

  GlobalMemory& memory_;
  std::vector<u64> allocations_;
  std::vector<std::pair<std::vector<u8>, std::span<u8>>> managed_;  // Room, and the variable in it.
  std::map<VariableId, u64> addresses_;
  u64 constants_address_ = 0;
};

/// The function that a name stands for, through `.alias`.
FunctionId definition_of(const isa::Module& module, FunctionId function);

}  // namespace ptxkit::emulator
