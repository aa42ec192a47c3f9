// A program while it is being built.
#pragma once

#include <unordered_map>

#include "ptxkit/emulator/options.h"
#include "state/image.h"

namespace ptxkit::emulator {

struct ProgramDraft {
  const Image& image;
  const CpuOptions& options;
  Program program = {};
  std::vector<u32> first_slots = {};  ///< By step. Steps get their pointers once `slots` has stopped growing.
  std::unordered_map<u64, u32> constant_rows = {};
  std::unordered_map<VariableId, u32> places = {};  ///< A variable's address in its window, or its offset in its frame.
};

struct FunctionDraft {
  FunctionId id;
  std::vector<u32> rows;  ///< By register.
  u32 first_temporary = 0;
  std::vector<bool> is_read;       ///< By register.
  std::vector<bool> polls;         ///< By instruction: whether it is a load that waits for another thread's write.
  std::vector<bool> is_for_wgmma;  ///< By register, with the sanitizer: whether a wgmma has it, or a copy of it.
};

/// Whether a variable lies in its function's local memory.
inline bool is_in_frame(const isa::Variable& variable) {
  return variable.space == Space::Local ||
         (variable.space == Space::Param && variable.role != isa::Variable::Role::KernelParameter);
}

/// Decodes a kernel and all that it can call.
Program build_program(const Image& image, const CpuOptions& options, FunctionId kernel);

}  // namespace ptxkit::emulator
