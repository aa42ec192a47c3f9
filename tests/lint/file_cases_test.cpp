// Runs the files of tests/*/cases. A line that should get a diagnostic ends in one of
//   // expect-error: TEXT           for invalid-ptx
//   // expect: RULE: TEXT
// where TEXT is part of the message, the help or a note. Any other diagnostic fails the test.
#include <elf.h>
#include <re2/re2.h>

#include <cstring>
#include <map>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/lint/rules.h"
#include "ptxkit/parser/print.h"
#include "ptxkit/support/process.h"
#include "ptxkit/support/temporary_folder.h"
#include "ptxkit/support/text.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

struct Expectation {
  std::string rule;
  std::string text;
};

std::map<std::uint32_t, Expectation> expectations_of(const SourceFile& source) {
  static const RE2 marker(R"(// expect(?:-error|: ([a-z-]+)): (.*))");
  std::map<std::uint32_t, Expectation> expected;
  re2::StringPiece rest(source.text().data(), source.text().size());
  for (Expectation each; RE2::FindAndConsume(&rest, marker, &each.rule, &each.text);) {
    if (each.rule.empty()) each.rule = kInvalidPtx;
    expected[source.line_of(rest.data() - source.text().data() - 1)] = each;
  }
  return expected;
}

void run_case(const std::filesystem::path& path, const lint::Options& options) {
  INFO(path);
  const lint::CheckedFile file(SourceFile::read(path));
  std::map<std::uint32_t, Expectation> expected = expectations_of(file.source);
  REQUIRE(!expected.empty());
  for (const Diagnostic& diagnostic : lint::lint(file, options).diagnostics) {
    INFO(render_text(diagnostic));
    const auto found = expected.extract(diagnostic.place.line);
    CHECK(!found.empty());
    if (found.empty()) continue;
    CHECK(diagnostic.rule == found.mapped().rule);
    std::string said = diagnostic.message + "\n" + diagnostic.help;
    for (const Note& note : diagnostic.notes) said += "\n" + note.message;
    check_contains(said, found.mapped().text);
    const bool depends_on_ptxas = diagnostic.rule == "local-memory-use" || diagnostic.rule == "register-spills";
    CHECK(diagnostic.estimate == (depends_on_ptxas && !options.ptxas));
  }
  for (const auto& [line, missing] : expected) FAIL_CHECK("line " << line << " lacks: " << missing.text);
}

// The machine code, or nothing if ptxas rejects the text.
std::optional<std::string> assembled(std::string_view text, const std::string& gpu) {
  const TemporaryFolder folder;
  const std::string ptxas = lint::find_toolkit_program("ptxas").value();
  const std::filesystem::path output = folder.path() / "out";
  std::vector<std::string> command{ptxas, "-arch=" + gpu, folder.write("m.ptx", text), "-o", output};
  if (text.find(".extern .func") != std::string_view::npos) command.emplace_back("-c");
  return run_process(command, std::chrono::minutes(1)).succeeded() ? std::optional(read_file(output)) : std::nullopt;
}

// A cubin's code and data, without the line tables and notes that depend on the text's layout.
std::map<std::string, std::string> code_sections(const std::string& cubin) {
  Elf64_Ehdr header;
  std::memcpy(&header, cubin.data(), sizeof header);
  std::vector<Elf64_Shdr> sections(header.e_shnum);
  std::memcpy(sections.data(), cubin.data() + header.e_shoff, sections.size() * sizeof(Elf64_Shdr));
  std::map<std::string, std::string> contents;
  for (const Elf64_Shdr& section : sections) {
    const std::string name = cubin.c_str() + sections[header.e_shstrndx].sh_offset + section.sh_name;
    if (name.starts_with(".text") || name.starts_with(".nv.constant") || name == ".nv.global.init") {
      contents[name] = cubin.substr(section.sh_offset, section.sh_size);
    }
  }
  REQUIRE(!contents.empty());
  return contents;
}

std::string without_lines(const SourceFile& source, const std::map<std::uint32_t, Expectation>& lines,
                          std::uint32_t kept) {
  std::string text(source.text());
  for (const auto& [line, ignored] : lines) {
    const Span span = source.line_span(line);
    if (line != kept) text.replace(span.begin, span.size(), span.size(), ' ');
  }
  return text;
}

}  // namespace

TEST_CASE("each file gets exactly the diagnostics that it expects", "[cases]") {
  for (const char* folder : {"tests/parser/cases", "tests/isa/cases", "tests/lint/cases"}) {
    for (const std::filesystem::path& path : ptx_files(folder)) run_case(path, {});
  }
}

TEST_CASE("the examples in the rules' explanations are true", "[cases]") {
  const RE2 example("(Found|Better):\n```ptx\n([^`]*)```");
  std::size_t count = 0;
  for (const lint::Rule* rule : lint::all_rules()) {
    re2::StringPiece rest(rule->explanation.data(), rule->explanation.size());
    const lint::Options with_rule_on{.levels = {{std::string(rule->name), Level::Warn}}};
    for (std::string heading, code; RE2::FindAndConsume(&rest, example, &heading, &code); ++count) {
      INFO(code);
      const bool needs_blackwell = code.find("tcgen05") != std::string::npos;
      const lint::CheckedFile file(SourceFile("t", module_with(code, needs_blackwell ? "sm_100a" : "sm_90a", "8.6")));
      const std::vector<Diagnostic> found = lint::lint(file, with_rule_on).diagnostics;
      REQUIRE(found.size() == (heading == "Found" ? 1 : 0));
      if (!found.empty()) CHECK(found.front().rule == rule->name);
    }
  }
  CHECK(count >= 32);
}

TEST_CASE("ptxas confirms the estimates", "[ptxas]") {
  for (const char* name : {"local_memory.ptx", "spills.ptx", "externs.ptx"}) {
    run_case(kSourceDir / "tests/lint/cases" / name, {.ptxas = lint::find_toolkit_program("ptxas")});
  }
}

TEST_CASE("ptxas rejects each line that we expect an error on, and no other", "[ptxas]") {
  for (const char* folder : {"tests/parser/cases", "tests/isa/cases"}) {
    for (const std::filesystem::path& path : ptx_files(folder)) {
      const SourceFile source = SourceFile::read(path);
      const auto faulty = expectations_of(source);
      INFO(path);
      // A file about a single fault need not be valid without that line.
      if (faulty.size() > 1) CHECK(assembled(without_lines(source, faulty, 0), "sm_80").has_value());
      for (const auto& [line, expectation] : faulty) {
        INFO("line " << line);
        CHECK(!assembled(without_lines(source, faulty, line), "sm_80").has_value());
      }
    }
  }
}

TEST_CASE("printed PTX assembles to the same code", "[ptxas]") {
  for (const char* folder : {"tests/parser/valid", "ptx", "examples"}) {
    for (const std::filesystem::path& path : ptx_files(folder)) {
      INFO(path);
      const lint::CheckedFile file(SourceFile::read(path));
      REQUIRE(file.errors.empty());
      const isa::Target target = file.module.platform.target;
      const std::string gpu = isa::Target{std::max(target.sm, 75), target.reach}.name();
      const std::optional<std::string> original = assembled(file.source.text(), gpu);
      const std::optional<std::string> printed = assembled(syntax::print_ptx(file.tree), gpu);
      REQUIRE(original.has_value());
      REQUIRE(printed.has_value());
      const bool is_same = code_sections(*original) == code_sections(*printed);
      CHECK(is_same);
    }
  }
}

}  // namespace ptxkit::test
