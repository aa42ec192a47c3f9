#include "ptxkit/preprocessor/expand.h"

#include <fmt/format.h>

#include "expander.h"
#include "fold.h"
#include "layout.h"
#include "marks.h"
#include "ptxkit/support/text.h"

namespace ptxkit::preprocessor {
namespace {

SourceFile with_marks_set(SourceFile file, const Settings& settings) {
  std::set<std::string> used;
  SourceFile result = set_marks(std::move(file), settings, used);
  for (const auto& [name, value] : settings) {
    if (!used.contains(name))
      throw Error(fmt::format("{} has no '#pragma expand', and no literal marked {}", result.name(), quote(name)));
  }
  return result;
}

}  // namespace

std::vector<const SourceFile*> Expanded::files() const {
  if (source.map() == nullptr) return {&source};
  std::vector<const SourceFile*> all;
  for (const SourceFile& file : source.map()->files) all.push_back(&file);
  return all;
}

Expanded expand(SourceFile file, const Options& options) {
  if (dialect_of(file) == Dialect::Plain) return {with_marks_set(std::move(file), options.settings)};
  std::string name = file.name();
  auto map = std::make_shared<SourceMap>();
  Texts texts;
  Expander expander(options, *map, texts);
  try {
    std::string text = lay_out(fold_constants(expander.run(std::move(file)), texts), *map);
    return {{std::move(name), std::move(text), map}, {}, expander.constants()};
  } catch (Mistake& mistake) {
    Diagnostic error{.rule = std::string(mistake.rule),
                     .message = std::move(mistake.message),
                     .file = map->uses[mistake.use].file->name(),
                     .place = map->place(mistake.use, mistake.span),
                     .help = std::move(mistake.help)};
    return {std::move(map->files.front()), {std::move(error)}};
  } catch (Files::Unreadable& unreadable) {
    return {std::move(map->files.front()), std::move(unreadable.errors)};
  }
}

void add_setting(Settings& settings, std::string_view text) {
  const std::size_t equals = text.find('=');
  const SourceFile name("", std::string(text.substr(0, equals)));
  Token token;
  Lexer(name, StringSyntax::FirstQuote).next(token);
  if (equals == std::string_view::npos || equals + 1 == text.size() || !is_name(token.kind) ||
      token.span.size() != equals)
    throw Error(fmt::format("expected NAME=VALUE, found {}", quote(text)));
  settings[std::string(name.text())] = text.substr(equals + 1);
}

}  // namespace ptxkit::preprocessor
