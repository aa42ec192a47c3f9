// A step of the build: writes each variant of the bundled kernels as plain PTX, for people who load it themselves.
#include <fmt/format.h>

#include <algorithm>

#include "blocks/blocks.h"
#include "exit_status.h"
#include "kernel_files.h"
#include "launchers/launch_shape.h"
#include "ptxkit/loader/internals.h"
#include "ptxkit/support/text.h"

namespace ptxkit::tools {
namespace {

// Their data is not installed.
std::string without_tests(const SourceFile& source) {
  std::string text(source.text());
  const harness::Blocks found = harness::parse_blocks(source);
  for (auto block = found.blocks.rbegin(); block != found.blocks.rend(); ++block)
    text.erase(block->span.begin, block->span.size());
  return text.erase(text.find_last_not_of('\n') + 1) + '\n';
}

std::string launch_note(const VerifiedModule& module) {
  std::string note;
  for (const isa::Function& function : detail::Internals::file_of(module).module.functions) {
    const kernels::LaunchShape shape(module, function.name);
    note += shape.threads == 0 ? fmt::format("// Launch {} as the heading below says.\n", function.name)
                               : fmt::format(
                                     "// Launch {} in blocks of {} threads, with {} bytes of dynamic shared memory. "
                                     "The heading below has the grid.\n",
                                     function.name, shape.threads, shape.shared_bytes());
  }
  return note;
}

void export_variant(const EmbeddedModule& variant, const std::filesystem::path& folder) {
  std::string name = std::filesystem::path(variant.file).stem();
  for (const std::string_view setting : split(variant.variant, " ")) name.append(".").append(setting);
  std::erase(name, '=');
  const VerifiedModule module = variant.verify();
  write_file(
      folder / (name + ".ptx"),
      fmt::format("// Expanded from {}{}{}.\n{}\n{}", variant.file, variant.variant.empty() ? "" : " with ",
                  variant.variant, launch_note(module), without_tests(detail::Internals::file_of(module).source)),
      kAnyFile);
}

}  // namespace
}  // namespace ptxkit::tools

int main(int count, char** words) {
  return ptxkit::tools::finish("ptxkit_export_kernels", [&] {
    if (count != 2) throw ptxkit::Error("usage: ptxkit_export_kernels FOLDER");
    std::filesystem::create_directories(words[1]);
    for (const std::span<const ptxkit::EmbeddedModule> file : kKernelFiles) {
      for (const ptxkit::EmbeddedModule& variant : file) ptxkit::tools::export_variant(variant, words[1]);
    }
    return 0;
  });
}
