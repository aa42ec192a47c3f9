#include <CLI/CLI.hpp>

#include "exit_status.h"
#include "inspect.h"

namespace ptxkit::tools {
namespace {

constexpr std::string_view kProgram = "ptxkit";

int run(int count, char** words) {
  CLI::App app("Tools for NVIDIA PTX.", std::string(kProgram));
  app.set_version_flag("--version", "ptxkit " PTXKIT_VERSION);
  app.require_subcommand(1);
  int status = kClean;
  std::string path;

  std::string token_format = "text";
  CLI::App* tokenize = app.add_subcommand("tokenize", "Print a file's tokens");
  tokenize->add_option("file", path, "A PTX file, or - for standard input")->required();
  tokenize->add_option("--format", token_format)->check(CLI::IsMember({"text", "json"}))->capture_default_str();
  tokenize->callback([&] { status = tokenize_command(path, token_format); });

  std::string dump_format = "tree";
  CLI::App* dump = app.add_subcommand(
      "dump", "Print a file's syntax tree, its PTX from that tree, or its control flow for Graphviz");
  dump->add_option("file", path, "A PTX file, or - for standard input")->required();
  dump->add_option("--format", dump_format)
      ->check(CLI::IsMember({"tree", "json", "ptx", "cfg"}))
      ->capture_default_str();
  dump->callback([&] { status = dump_command(path, dump_format); });

  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  return status;
}

}  // namespace
}  // namespace ptxkit::tools

int main(int count, char** words) {
  return ptxkit::tools::finish(ptxkit::tools::kProgram, [&] { return ptxkit::tools::run(count, words); });
}
