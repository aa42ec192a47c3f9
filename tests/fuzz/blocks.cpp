#include "blocks/blocks.h"

#include "fuzz/places.h"

namespace ptxkit::fuzz {

void try_blocks(std::string_view input) {
  const SourceFile source("input", std::string(input));
  const harness::Blocks file = harness::parse_blocks(source);
  require_sound(source, file.mistakes);
  for (const harness::Block& block : file.blocks) {
    const std::string_view up_to_end = source.text().substr(0, block.span.end);
    require_inside(source.text(), block.span);
    require_inside(up_to_end, block.description);
    for (const Span path : block.paths) require_inside(up_to_end, path);
    require(!block.has_mistake || (block.checks.empty() && !file.mistakes.empty()), "a broken block is reported");
    for (const harness::Check& check : block.checks) {
      require_inside(up_to_end, check.span);
      require_inside(up_to_end, check.launch);
      for (const Span entry : check.entries) require_inside(up_to_end, entry);
    }
  }
}

}  // namespace ptxkit::fuzz
