#include <fmt/format.h>

#include "backend.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit {

UntypedKernel::UntypedKernel(std::shared_ptr<detail::LoadedKernel> kernel) : kernel_(std::move(kernel)) {
  const isa::Module& module = kernel_->module->file->module;
  std::size_t end = 0;
  for (const isa::Operand& name : slice(module.operands, kernel_->function.parameters)) {
    const isa::Variable& variable = module.variables[name.id];
    const std::size_t offset = (end + variable.alignment - 1) / variable.alignment * variable.alignment;
    parameters_.push_back({offset, variable.size});
    end = offset + variable.size;
  }
}

void UntypedKernel::launch(const LaunchConfig& config, std::span<const std::byte> arguments) const {
  const std::size_t needed = parameters_.empty() ? 0 : parameters_.back().offset + parameters_.back().bytes;
  if (arguments.size() < needed) {
    throw Error(fmt::format("cannot launch {}: its parameters take {}, and the arguments {}",
                            quote(demangled(kernel_->function.name)), counted(needed, "byte"), arguments.size()));
  }
  std::vector<const void*> addresses;
  addresses.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) addresses.push_back(arguments.data() + parameter.offset);
  detail::launch(*kernel_, config, addresses);
}

}  // namespace ptxkit
