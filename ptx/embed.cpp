// A step of the build: verifies a kernel with warnings denied, and writes its text as a C++ string literal.
#include <fmt/format.h>
#include <fmt/os.h>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/ptxkit.h"

int main(int count, char** words) {
  try {
    if (count != 3) throw ptxkit::Error("usage: ptxkit_embed KERNEL.ptx OUTPUT.inc");
    const auto module =
        ptxkit::verify_file(words[1], {.levels = {{"warnings", ptxkit::Level::Deny}}, .use_ptxas = true});
    for (const ptxkit::Diagnostic& diagnostic : module.diagnostics())
      fmt::print(stderr, "{}", ptxkit::render_text(diagnostic));

    fmt::ostream output = fmt::output_file(words[2]);
    output.print("\"");
    for (const char byte : module.text())
      output.print("\\{:03o}{}", static_cast<unsigned>(byte), byte == '\n' ? "\"\n\"" : "");
    output.print("\"\n");
    output.close();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
