#include "ptxkit/diagnostics/render.h"

#include "ptxkit/diagnostics/reporter.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"
#include "support/helpers.h"

namespace ptxkit::test {

TEST_CASE("text shows the line, the underline, notes and help", "[diagnostics]") {
  const SourceFile source("k.ptx", "first\r\n\tmov a, bb;\r\n");
  Reporter reporter(source);
  reporter.error({15, 17}, "wrong").note({0, 5}, "see this").help("mend it");
  const Diagnostic diagnostic = reporter.take().at(0);
  CHECK(render_text(diagnostic) ==
        "error[invalid-ptx]: wrong\n"
        " --> k.ptx:2:9\n"
        "2 |     mov a, bb;\n"
        "  |            ^^\n"
        "1 | first\n"
        "  | ----- see this\n"
        "  = help: mend it\n");
  CHECK(render_short(diagnostic) == "k.ptx:2:9: error[invalid-ptx]: wrong\n");
}

TEST_CASE("a very long line is shown as a window", "[diagnostics]") {
  const SourceFile source("k.ptx", std::string(100000, 'a') + "X" + std::string(100000, 'b'));
  const Place place = source.place({100000, 100001});
  CHECK(place.column == 100001);
  const std::string text = render_text({.place = place});
  CHECK(text.size() < 500);
  const std::vector<std::string_view> lines = split(text, "\n");
  CHECK(lines.at(2).find('X') == lines.at(3).find('^'));
}

TEST_CASE("control codes in a file or its name never reach the output", "[diagnostics]") {
  const SourceFile source("a\x1b[2J\n\xc2\x9b.ptx", "\x1b[31m\x9b");
  const Diagnostic diagnostic{.message = "\x1b]0;", .file = source.name(), .place = source.place({0, 1})};
  for (const std::string& output : {render_text(diagnostic), render_short(diagnostic), render_json({&diagnostic, 1})}) {
    CHECK(output.find_first_of("\x1b\x9b") == std::string::npos);
  }
  CHECK(std::ranges::count(render_short(diagnostic), '\n') == 1);
}

TEST_CASE("errors stop at a limit", "[diagnostics]") {
  const SourceFile source("k.ptx", "x");
  Reporter reporter(source, 2);
  for (int count = 0; count < 5; ++count) reporter.error({}, "again").help("ignored");
  const std::vector<Diagnostic> errors = reporter.take();
  REQUIRE(errors.size() == 3);
  CHECK(errors.back().rule == kLimitExceeded);
}

TEST_CASE("names are demangled and misspellings matched", "[diagnostics]") {
  CHECK(demangled("_ZN2ns5scaleIfEEvPT_i") == "ns::scale<float>");
  CHECK(demangled("plain") == "plain");
  CHECK(demangled("_Zbroken") == "_Zbroken");
  const std::vector<std::string_view> words{"global", "local", "shared"};
  CHECK(nearest_spelling("glboal", words) == "global");
  CHECK(nearest_spelling("texture", words).empty());
}

}  // namespace ptxkit::test
