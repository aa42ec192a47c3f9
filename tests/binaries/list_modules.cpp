// Prints every module of a binary, repeats too: a line each for its target, source, options and size, and its text.
#include <fmt/format.h>

#include <cstdio>

#include "ptxkit/binaries/binary.h"

int main(int count, char** words) try {
  if (count != 2) throw std::invalid_argument("usage: ptxkit_list_modules BINARY");
  const ptxkit::binaries::Binary binary(words[1]);
  for (const ptxkit::binaries::Module& module : binary.contents().modules) {
    const std::string text = binary.text_of(module);
    fmt::print("{}\n{}\n{}\n{}\n", module.arch, module.source, module.ptxas_options, text.size());
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
