#include "launchers/launch_shape.h"

#include <fmt/format.h>

#include "ptxkit/isa/initial_values.h"
#include "ptxkit/loader/internals.h"

namespace ptxkit::kernels {

LaunchShape::LaunchShape(const VerifiedModule& module, std::string_view kernel) {
  const lint::CheckedFile& file = ptxkit::detail::Internals::file_of(module);
  if (const auto& block = ptxkit::detail::kernel_named(file, kernel).bounds.required_block) threads = block->front();
  for (const isa::Variable& variable : file.module.variables) {
    std::uint32_t value = 0;
    if (variable.space != Space::Const || variable.type != Type::U32 || variable.size != sizeof value) continue;
    isa::write_initial_value(file.module, variable, std::as_writable_bytes(std::span(&value, 1)),
                             [](const isa::Operand& /*address*/) { return 0; });
    constants.emplace(file.module.name_of(variable), value);
  }
}

std::int64_t LaunchShape::operator[](std::string_view name) const {
  const auto found = constants.find(name);
  if (found == constants.end()) throw Error(fmt::format("the kernel's file has no '.const .u32 {}'", name));
  return found->second;
}

}  // namespace ptxkit::kernels
