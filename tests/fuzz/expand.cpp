#include "fuzz/places.h"
#include "ptxkit/diagnostics/source_map.h"
#include "ptxkit/lint/lint.h"

namespace ptxkit::fuzz {

void try_expand(std::string_view input) {
  // What follows a form feed is the file that any path but the input's names.
  const std::string_view main = input.substr(0, input.find('\f'));
  const std::string included(input.substr(main.size()));
  const SourceFile written("input", "#pragma expand\n" + std::string(main));
  const SourceFile other("other", included);
  const auto read = [&](const std::filesystem::path& /*path*/) { return std::string(included); };
  const lint::CheckedFile file(preprocessor::expand({written.name(), std::string(written.text())}, {.read = read}));

  const auto require_written = [&](const std::string& name, const Place& place) {
    require_inside(name == "input" ? written : other, place);
    require(place.uses.empty() || place.uses.back().file == "input", "the outermost use lies in the input");
  };
  for (const Diagnostic& each : lint::lint(file, {}).diagnostics) {
    require_written(each.file, each.place);
    for (const Note& note : each.notes) require_written(note.place.file, note.place);
    require(render_text(each).find('\x1B') == std::string::npos, "a report has no escape character");
  }
  if (file.source.map() == nullptr || !file.errors.empty()) return;
  const lint::CheckedFile plain(preprocessor::Expanded{SourceFile("output", std::string(file.source.text()))});
  require(plain.errors.empty(), "the output of a valid file is valid plain PTX");
}

}  // namespace ptxkit::fuzz
