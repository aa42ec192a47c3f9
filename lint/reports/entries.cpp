// Turns diagnostics into what people read: repeats merged, and source files looked up.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "names.h"
#include "ptxkit/lint/report.h"
#include "ptxkit/lint/rules.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

// The files that `.file` names, each read at most once.
class SourceTexts {
 public:
  struct Found {
    std::string path;  // From the working folder. If the file is not there, a relative name stays as it is.
    bool is_certain = false;
    std::optional<SourceFile> text;
  };

  const Found& find(const std::string& name, const std::string& input) {
    const auto [known, is_new] = by_mention_.try_emplace({name, input});
    if (!is_new) return *known->second;
    const fs::path path = locate_source(name, input);
    std::error_code no_size;
    // The name is the input's word, so it may be that of a pipe, a device or something huge.
    const std::uintmax_t size = fs::file_size(path, no_size);
    const bool is_certain = !no_size || fs::path(name).is_absolute();
    const auto [found, is_first] = by_path_.try_emplace(is_certain ? path.string() : name);
    if (is_first) {
      found->second.path = is_certain ? path_below(fs::current_path(), path).string() : name;
      found->second.is_certain = is_certain;
      if (!no_size && size > 0 && size <= kLargestShown) read(path, found->second);
    }
    return *(known->second = &found->second);
  }

  void look_up(Diagnostic& diagnostic) {
    const auto rename = [&](SourcePosition& position) { position.file = find(position.file, diagnostic.file).path; };
    for (Note& note : diagnostic.notes) {
      if (note.source) rename(*note.source);
    }
    if (!diagnostic.source) return;
    SourceOrigin& origin = *diagnostic.source;
    if (const auto& text = find(origin.file, diagnostic.file).text;
        text && origin.line <= text->line_of(text->text().size()))
      origin.excerpt = text->text(text->line_span(origin.line)).substr(0, kLongestExcerpt);
    rename(origin);
    std::ranges::for_each(origin.inlined_at, rename);
  }

 private:
  static constexpr std::size_t kLargestShown = 16 << 20;
  static constexpr std::size_t kLongestExcerpt = 200;

  static void read(const fs::path& path, Found& found) {
    try {
      found.text.emplace(found.path, read_file(path, kLargestShown));
    } catch (const Error&) {
      // The finding is then shown without its line.
    }
  }

  std::map<std::string, Found> by_path_;
  std::map<std::pair<std::string, std::string>, const Found*> by_mention_;
};

// Findings with the same key are one. Listings have none.
class RepeatKeys {
 public:
  explicit RepeatKeys(SourceTexts& sources) : sources_(sources) {}

  std::optional<std::string> of(const Diagnostic& diagnostic) {
    const Rule* rule = find_rule(diagnostic.rule);
    if (rule != nullptr && rule->is_informational) return std::nullopt;
    // The operands of an instruction differ between instances, but a budget or a missing name sets findings apart.
    const detail::Identity& identity = diagnostic.identity;
    const std::string& what = rule == nullptr               ? diagnostic.message
                              : identity.neighbours.empty() ? identity.subject
                                                            : kNothing;
    const std::string kind = fmt::format("{}\n{}\n{}", diagnostic.rule, name_of(diagnostic.severity), what);
    if (const auto& origin = diagnostic.source) {
      const SourceTexts::Found& file = sources_.find(origin->file, diagnostic.file);
      return fmt::format("{}\n{}\n{}\n{}\n{}", kind, file.is_certain ? "" : diagnostic.file, file.path, origin->line,
                         origin->column);
    }
    if (const Place& place = diagnostic.place; !place.uses.empty())
      return fmt::format("{}\n{}\n{}\n{}", kind, diagnostic.file, place.line, place.column);
    // With no line to go by, the nth finding of one instance is taken for the nth of the next.
    const std::string opcode = identity.subject.substr(0, identity.subject.find_first_of(". "));
    // Other functions of one name are the same only if they are for different GPUs.
    const std::string_view unit = is_template_instance(diagnostic.function) ? std::string_view(diagnostic.module)
                                                                            : gpu_of_module(diagnostic.module);
    const std::size_t nth = seen_[{kind + opcode, diagnostic.file, std::string(unit), diagnostic.function}]++;
    return fmt::format("{}\n{}\n{}\n{}\n{}", kind, diagnostic.file, template_name(diagnostic.function), opcode, nth);
  }

 private:
  inline static const std::string kNothing;

  SourceTexts& sources_;
  std::map<std::array<std::string, 4>, std::size_t> seen_;
};

std::string describe_repeats(const Entry& entry, const std::set<std::string_view>& functions) {
  const std::string times = fmt::format("found {} times", entry.count);
  const auto other =
      std::ranges::find_if(functions, [&](std::string_view each) { return each != entry.diagnostic.function; });
  return other == functions.end() ? times
                                  : fmt::format("{}, in {}; another is {}", times,
                                                counted(functions.size(), "function"), quote(demangled(*other)));
}

}  // namespace

std::vector<Entry> entries_for(std::span<const Diagnostic> diagnostics) {
  SourceTexts sources;
  RepeatKeys keys(sources);
  std::vector<Entry> entries;
  std::vector<std::set<std::string_view>> functions;
  std::map<std::string, std::size_t> entry_of;
  for (const Diagnostic& diagnostic : diagnostics) {
    const std::optional<std::string> key = keys.of(diagnostic);
    const std::size_t at = key ? entry_of.try_emplace(*key, entries.size()).first->second : entries.size();
    if (at == entries.size()) {
      entries.push_back({diagnostic});
      functions.emplace_back();
    }
    if (diagnostic.identity.amount > entries[at].diagnostic.identity.amount) entries[at].diagnostic = diagnostic;
    ++entries[at].count;
    functions[at].insert(diagnostic.function);
  }
  std::map<std::string, std::string> paths;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const auto [path, is_new] = paths.try_emplace(entries[at].diagnostic.file);
    if (is_new) path->second = path_below(fs::current_path(), path->first);
    entries[at].path = path->second;
    sources.look_up(entries[at].diagnostic);
    if (entries[at].count > 1) entries[at].repeats = describe_repeats(entries[at], functions[at]);
  }
  return entries;
}

}  // namespace ptxkit::lint
