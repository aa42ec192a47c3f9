#include "ptxkit/lexer/lexer.h"
#include "ptxkit/preprocessor/expand.h"
#include "ptxkit/support/text.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

std::string tokens_in(std::string_view text) {
  const SourceFile source("t", std::string(text));
  Reporter reporter(source);
  std::string tokens;
  for (const Token& token : tokenize(reporter).tokens) tokens.append(source.text(token.span)) += ' ';
  return tokens;
}

// Takes the text up to the marker, and the marker.
std::string_view take_until(std::string_view& rest, std::string_view marker) {
  const std::string_view taken = rest.substr(0, rest.find(marker));
  rest.remove_prefix(std::min(rest.size(), taken.size() + marker.size()));
  return taken;
}

}  // namespace

TEST_CASE("each case of the language gives its output or its error", "[preprocessor]") {
  const std::string cases = read_file(kSourceDir / "tests/preprocessor/cases/language.txt");
  std::string_view rest = cases;
  take_until(rest, "\n== ");
  REQUIRE(!rest.empty());
  while (!rest.empty()) {
    std::string_view expected = take_until(rest, "\n== ");
    INFO(take_until(expected, "\n"));
    const preprocessor::Expanded file =
        preprocessor::expand(SourceFile("t", fmt::format("#pragma expand\n{}", take_until(expected, "=>\n"))));
    if (file.errors.empty()) {
      CHECK(tokens_in(file.source.text()) == tokens_in(expected));
      continue;
    }
    const Diagnostic& error = file.errors.front();
    const std::string found = fmt::format("error: {}:{}: {}", error.place.line - 1, error.place.column, error.message);
    const std::string_view start = take_until(expected, "\n");
    CHECK(found.substr(0, start.size()) == start);
  }
}

TEST_CASE("the pragma changes no token of plain PTX", "[preprocessor]") {
  for (const char* folder : {"tests/parser/valid", "tests/emulator/cases"}) {
    for (const std::filesystem::path& path : ptx_files(folder)) {
      INFO(path);
      const std::string text = read_file(path);
      const preprocessor::Expanded file = preprocessor::expand(SourceFile("t", "#pragma expand\n" + text));
      CHECK((file.errors.empty() ? "" : file.errors.front().message).empty());
      CHECK(tokens_in(file.source.text()) == tokens_in(text));
    }
  }
}

}  // namespace ptxkit::test
