// A step of the build: verifies each variant of a file with warnings denied, and writes the header that embeds them.
#include <fmt/format.h>

#include <set>

#include "header.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/loader/errors.h"
#include "ptxkit/loader/internals.h"
#include "ptxkit/preprocessor/variants.h"
#include "ptxkit/support/interrupt.h"
#include "ptxkit/support/log_commands.h"

namespace ptxkit::embed {
namespace {

// In Make's syntax, which CMake reads for every generator.
std::string as_prerequisite(const std::filesystem::path& path) {
  std::string escaped;
  for (const char byte : std::filesystem::absolute(path).string())
    escaped.append(byte == '$' ? "$" : byte == ' ' || byte == '#' ? "\\" : "") += byte;
  return escaped;
}

void embed(const std::filesystem::path& file, const std::filesystem::path& embedded_name,
           const std::filesystem::path& header, const char* config, bool uses_ptxas) {
  lint::Options options{.levels = {{"warnings", Level::Deny}},
                        .ptxas = uses_ptxas ? lint::find_toolkit_program("ptxas") : std::nullopt};
  if (config != nullptr) options.config = std::make_shared<lint::Config>(lint::read_config(config));
  std::vector<VerifiedVariant> verified;
  std::set<std::filesystem::path> read;
  for (auto& [name, text] : preprocessor::variants_of(SourceFile::read(file))) {
    const std::string label = printable_path_line(file.string() + (verified.empty() ? "" : fmt::format(" ({})", name)));
    for (const SourceFile* each : text.files()) read.emplace(each->name());
    verified.push_back(
        {name, detail::Internals::verify(std::make_shared<const lint::CheckedFile>(std::move(text)), options, label)});
    for (const Diagnostic& diagnostic : verified.back().module.diagnostics())
      fmt::print(stderr, "{}", render_text(diagnostic));
  }
  std::filesystem::create_directories(std::filesystem::absolute(header).parent_path());
  const std::vector<std::filesystem::path> inputs(read.begin(), read.end());
  write_file(header, header_for(embedded_name, verified), kEmbeddedHeader, inputs);
  std::string rule = as_prerequisite(header) + ":";
  for (const std::filesystem::path& input : inputs) rule += " " + as_prerequisite(input);
  write_file(header.string() + ".d", rule + "\n", kAnyFile, inputs);
}

}  // namespace
}  // namespace ptxkit::embed

int main(int count, char** words) {
  ptxkit::clean_up_on_interrupt();
  try {
    const bool skips_ptxas = count > 1 && std::string_view(words[1]) == "--without-ptxas";
    count -= skips_ptxas;
    words += skips_ptxas;
    if (count != 4 && count != 5)
      throw ptxkit::Error("usage: ptxkit_embed [--without-ptxas] KERNELS.ptx NAME HEADER [ptxlint.toml]");
    ptxkit::embed::embed(words[1], words[2], words[3], words[4], !skips_ptxas);
    return 0;
  } catch (const std::exception& error) {
    // What follows the first line of a VerifyError is rendered already.
    const bool is_rendered = dynamic_cast<const ptxkit::VerifyError*>(&error) != nullptr;
    std::fprintf(stderr, "%s\n", is_rendered ? error.what() : ptxkit::printable_path_line(error.what()).c_str());
    return 1;
  }
}
