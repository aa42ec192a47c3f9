#include "traced_code.h"

#include <fmt/format.h>

#include "ptxkit/loader/internals.h"
#include "ptxkit/support/process.h"
#include "ptxkit/support/temporary_folder.h"
#include "ptxkit/support/text.h"

namespace ptxkit::counts {
namespace {

// Each instruction gets a .loc with its own line, which the disassembly then shows.
std::string with_own_lines(const lint::CheckedFile& file) {
  std::string text;
  std::uint32_t copied = 0;
  for (const isa::Instruction& instruction : file.module.instructions) {
    const Span span = file.module.syntax_of(instruction).span;
    text += file.source.text({copied, span.begin});
    text += fmt::format(".loc 1 {} 0\n", file.source.place(span).line);
    copied = span.begin;
  }
  return fmt::format("{}{}\n.file 1 \"ptx\"\n", text, file.source.text().substr(copied));
}

std::string run_tool(std::string_view name, std::vector<std::string> command) {
  command.insert(command.begin(), lint::find_toolkit_program(name).value());
  ProcessResult result = run_process(command, std::chrono::minutes(2));
  if (!result.succeeded()) throw Error(fmt::format("{} failed: {}", name, result.output));
  return std::move(result.output);
}

}  // namespace

TracedCode::TracedCode(const VerifiedModule& module) : blocks_(1) {
  const TemporaryFolder folder;
  const std::filesystem::path cubin = folder.path() / "module.cubin";
  const std::filesystem::path ptx = folder.write("module.ptx", with_own_lines(detail::Internals::file_of(module)));
  run_tool("ptxas", {"-arch=sm_90a", "-lineinfo", ptx, "-o", cubin});
  const std::string listing = run_tool("nvdisasm", {"--print-code", "--print-line-info", cubin});

  std::uint32_t source_line = 0;
  for (const std::string_view line : split(listing, "\n")) {
    const std::vector<std::string_view> words = split(line, " \t;");
    if (words.size() > 2 && words[0] == "//##") source_line = std::stoul(std::string(words.back()));
    if (line.ends_with(':')) blocks_.emplace_back();
    if (words.size() < 2 || !words[0].starts_with("/*")) continue;
    const std::string_view opcode = words[words[1].starts_with('@') ? 2 : 1];
    blocks_.back().lines.push_back(source_line);
    if (opcode.starts_with("MUFU")) ++blocks_.back().special;
    if (opcode.starts_with("BR") || opcode.starts_with("EXIT")) blocks_.emplace_back();
  }
}

// ptxas moves some instructions into and out of loops, so a basic block runs as often as the median of its lines.
TracedCode::Issued TracedCode::issued(const Counters& counters) const {
  std::map<std::uint32_t, std::uint64_t> runs_of_line;
  for (const Counters::Line& line : counters.lines) runs_of_line[line.number] = line.counts.warp_instructions;
  Issued sum;
  for (const BasicBlock& block : blocks_) {
    if (block.lines.empty()) continue;
    std::vector<std::uint64_t> runs(block.lines.size());
    std::ranges::transform(block.lines, runs.begin(), [&](std::uint32_t line) { return runs_of_line[line]; });
    std::ranges::sort(runs);
    sum.all += runs[runs.size() / 2] * block.lines.size();
    sum.special += runs[runs.size() / 2] * block.special;
  }
  return sum;
}

}  // namespace ptxkit::counts
