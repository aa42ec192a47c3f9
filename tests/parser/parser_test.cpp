#include "ptxkit/lexer/lexer.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/parser/print.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

std::string reprinted(std::string text) {
  const SourceFile source("t", std::move(text));
  Reporter reporter(source);
  const syntax::Tree tree = syntax::parse(reporter);
  CHECK(reporter.error_count() == 0);
  return syntax::print_ptx(tree);
}

std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

}  // namespace

TEST_CASE("printing is stable and keeps a module valid", "[parser]") {
  for (const std::filesystem::path& path : ptx_files("tests/parser/valid")) {
    INFO(path);
    const std::string once = reprinted(read_file(path));
    CHECK(reprinted(once) == once);
    CHECK(lint::CheckedFile(SourceFile("t", once)).errors.empty());
  }
}

TEST_CASE("operators bind as in C", "[parser]") {
  const SourceFile source("t", ".global .u32 x = 1 + 2 * 3 << 4;");
  Reporter reporter(source);
  CHECK(syntax::dump_outline(syntax::parse(reporter)) ==
        "Variables line=1\n"
        "  Variable name=x space=global type=u32\n"
        "    initializer: Binary operator=<<\n"
        "      Binary operator=+\n"
        "        Integer text=1\n"
        "        Binary operator=*\n"
        "          Integer text=2\n"
        "          Integer text=3\n"
        "      Integer text=4\n");
}

TEST_CASE("extreme nesting is a quick limit-exceeded", "[parser]") {
  constexpr std::size_t kMany = 100000;
  for (const std::string& body :
       {".entry k() " + repeated("{", kMany), ".global .u32 x = " + repeated("(", kMany),
        ".global .u32 x[1] = " + repeated("{", kMany), ".global .u32 x = " + repeated("-", kMany),
        ".global .u32 x = " + repeated("1+", kMany), ".global .u32 x = " + repeated("1?1:", kMany),
        ".entry k() {" + repeated("wrong;\n", kMany)}) {
    const lint::CheckedFile file(SourceFile("t", module_with(body)));
    INFO(body.substr(0, 30));
    CHECK(std::ranges::count(file.errors, kLimitExceeded, &Diagnostic::rule) == 1);
  }
}

TEST_CASE("a file cut at any byte gets an answer", "[parser]") {
  const std::string whole = read_file(kSourceDir / "tests/parser/valid/whole_language.ptx");
  const std::size_t last_function = whole.rfind(".entry");
  const std::size_t body_begin = whole.find("\n{", last_function) + 2;
  const std::size_t body_end = whole.find("\n}", last_function) + 2;
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const lint::CheckedFile file(SourceFile("t", whole.substr(0, size)));
    const bool has_errors = !lint::lint(file, {}).diagnostics.empty();
    syntax::dump_json(file.tree);
    syntax::print_ptx(file.tree);
    lint::control_flow_graphviz(file.module);
    if (size >= body_begin && size < body_end) REQUIRE(has_errors);
  }
}

}  // namespace ptxkit::test
