// block     = (tags | entry | launch | case | structure | "warning:" regex | "error:" regex)*
// tags      = "tags" "{" word* "}"
// entry     = "entry:" name+
// launch    = "launch" "{" (("grid" | "block" | "cluster") extent | "shared" count | "cooperative")* "}"
// case      = word* "input" data ("output" data | "error:" regex)? ("tolerance" "{" (("rtol" | "atol") number)+ "}")?
// data      = "{" value* "}" | "@" path
// structure = "structure" ("sass" gpu?)? "{" (mnemonic (count | count? ".." count?))+ "}"
#include <bit>

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "blocks/blocks.h"
#include "blocks/comments.h"
#include "blocks/mnemonics.h"
#include "ptxkit/diagnostics/reporter.h"
#include "values/data_file.h"
#include "values/numbers.h"
#include "values/parse_value.h"

namespace ptxkit::harness {
namespace {

constexpr std::size_t kLongestName = 40;
constexpr std::size_t kMaxTests = 10000;
constexpr std::int64_t kMaxRegexBytes = 256 << 10;
constexpr std::size_t kMaxDataTextBytes = 256 << 20;

// What a block leaves in effect for the next.
struct Settings {
  std::vector<Span> entries;
  Span launch;
  LaunchConfig config;
  std::size_t cases = 0;
  std::size_t tests = 0;  // A check counts once for each of its kernels.
};

class BlockParser {
 public:
  BlockParser(std::string_view words, std::uint32_t begin, Settings& settings, Blocks& file)
      : words_(words), scanner_(words, begin), settings_(settings), file_(file), block_(file.blocks.back()) {}

  void parse() {
    while (!scanner_.is_at_end()) statement();
    if (!unused_.empty() && !block_.checks.empty())
      throw Mistake{unused_, "this must come before the cases that it is for"};
    for (const Check& check : block_.checks) {
      if (!std::holds_alternative<ExpectedRejection>(check.what) || block_.checks.size() == 1) continue;
      throw Mistake{check.span, "'error:' either follows an input, or is the only test of its block"};
    }
  }

 private:
  void statement() {
    const std::uint32_t begin = scanner_.position();
    const auto add = [&](auto what) {
      settings_.tests += std::max<std::size_t>(settings_.entries.size(), 1);
      if (settings_.tests > kMaxTests)
        throw Mistake{scanner_.since(begin), fmt::format("a file has at most {} tests", kMaxTests), kLimitExceeded};
      block_.checks.push_back({scanner_.since(begin), settings_.entries, settings_.launch, std::move(what)});
      unused_ = {};
    };
    if (scanner_.accept("tags")) return tags();
    if (scanner_.accept_prefix("entry:")) return entry(begin);
    if (scanner_.accept("launch")) return launch(begin);
    if (scanner_.accept("structure")) return add(structure());
    if (scanner_.accept_prefix("warning:")) return add(ExpectedWarning{pattern()});
    if (scanner_.accept_prefix("error:")) return add(ExpectedRejection{pattern()});
    add(test_case());
  }

  // Calls `item` up to the closing brace. Commas between items are free.
  template <typename Item>
  void in_braces(const Item& item) {
    scanner_.expect('{');
    while (!scanner_.accept('}')) {
      if (scanner_.is_at_end()) scanner_.fail_expecting("'}'");
      item();
      scanner_.accept(',');
    }
  }

  std::string_view word(std::string_view what) {
    if (scanner_.peek_word().empty()) scanner_.fail_expecting(what);
    return scanner_.word();
  }

  // One of `keys`, which has not come before.
  std::string_view key(std::initializer_list<std::string_view> keys, std::set<std::string_view>& seen) {
    if (std::ranges::count(keys, scanner_.peek_word()) == 0) {
      scanner_.fail_expecting(fmt::format("{} or '}}'", fmt::join(std::span(keys), ", ")));
    }
    const std::uint32_t begin = scanner_.position();
    const std::string_view name = scanner_.word();
    if (!seen.insert(name).second) throw Mistake{scanner_.since(begin), fmt::format("{} is given twice", quote(name))};
    return name;
  }

  void tags() {
    in_braces([&] { file_.tags.emplace(word("a tag")); });
  }

  void entry(std::uint32_t begin) {
    settings_.entries.clear();
    for (const std::string_view name : split(scanner_.until("\n"), " \t,")) settings_.entries.push_back(span_of(name));
    unused_ = scanner_.since(begin);
    if (settings_.entries.empty()) throw Mistake{unused_, "expected the name of a kernel after 'entry:'"};
  }

  void launch(std::uint32_t begin) {
    std::set<std::string_view> seen;
    settings_.config = {};
    in_braces([&] {
      LaunchConfig& config = settings_.config;
      const std::string_view name = key({"grid", "block", "shared", "cluster", "cooperative"}, seen);
      if (name == "shared") {
        config.shared_bytes = parse_count(scanner_, "a number of bytes");
      } else if (name == "cooperative") {
        config.cooperative = true;
      } else {
        (name == "grid" ? config.grid : name == "block" ? config.block : config.cluster) = extent();
      }
    });
    unused_ = settings_.launch = scanner_.since(begin);
    if (!seen.contains("block")) throw Mistake{unused_, "a launch needs its 'block', as in launch { grid 1 block 32 }"};
  }

  Dim3 extent() {
    const auto has_more = [ahead = &scanner_] {
      Scanner next = *ahead;
      return next.accept(',') && parse_number(next.peek_word(), Type::U64) && ahead->accept(',');
    };
    Dim3 sizes = parse_count(scanner_, "a size such as 32 or 16,16");
    if (has_more()) sizes.y = parse_count(scanner_, "a size");
    if (has_more()) sizes.z = parse_count(scanner_, "a size");
    return sizes;
  }

  Pattern pattern() {
    const std::string_view text = scanner_.until("\n");
    if (text.empty()) throw Mistake{span_of(text), "expected a regular expression"};
    RE2::Options options(RE2::Quiet);
    options.set_max_mem(kMaxRegexBytes);
    auto regex = std::make_shared<const RE2>(std::string(text), options);
    if (regex->error_code() == RE2::ErrorPatternTooLarge)
      throw Mistake{span_of(text), "this regular expression is too large", kLimitExceeded};
    if (!regex->ok()) throw Mistake{span_of(text), fmt::format("bad regular expression: {}", regex->error())};
    return {std::move(regex)};
  }

  Case test_case() {
    Case test{.tags = case_tags(), .config = settings_.config};
    const std::uint32_t begin = scanner_.position();
    scanner_.word();
    if (settings_.launch.empty()) {
      throw Mistake{scanner_.since(begin),
                    "no launch comes before this case; add one such as launch { grid 1 block 32 }"};
    }
    const std::uint32_t values = scanner_.position();
    test.input = data(false);
    ++settings_.cases;
    test.name = test.input.file.empty() ? fmt::format("#{} ({})", settings_.cases, start_of(scanner_.since(values)))
                                        : test.input.file.string();
    if (scanner_.accept("output")) {
      test.output = data(true);
    } else if (scanner_.accept_prefix("error:")) {
      test.fault = pattern();
    }
    if (!test.fault && scanner_.accept("tolerance")) test.tolerance = tolerance();
    return test;
  }

  // Tags stand on the line of their `input`, so that a misspelt statement is not taken for some.
  std::vector<std::string> case_tags() {
    std::vector<std::string> tags;
    const Scanner start = scanner_;
    const std::size_t line_end = words_.find('\n', scanner_.position());
    while (scanner_.peek_word() != "input" || scanner_.position() > line_end) {
      const std::string_view tag = scanner_.word();
      if (tag.empty() || tag.ends_with(':') || tag == "output" || scanner_.position() > line_end) fail_statement(start);
      tags.emplace_back(tag);
    }
    return tags;
  }

  [[noreturn]] static void fail_statement(Scanner at) {
    constexpr auto kStarts = std::to_array<std::string_view>(
        {"input", "tags", "entry:", "launch", "structure", "warning:", "error:", "output", "tolerance"});
    const std::string_view nearest = nearest_spelling(at.peek_word(), kStarts);
    const bool is_known = std::ranges::count(kStarts, at.peek_word()) > 0;
    at.fail_expecting(is_known || nearest.empty() ? "input, tags, entry:, launch, structure, warning: or error:"
                                                  : quote(nearest));
  }

  Data data(bool is_output) {
    Data data;
    if (scanner_.accept('@')) {
      const std::uint32_t begin = scanner_.position();
      data.file = parse_path(scanner_, kPathEnds);
      block_.paths.push_back(scanner_.since(begin));
      return data;
    }
    if (!scanner_.rest().starts_with('{')) scanner_.fail_expecting("'{' or '@'");
    in_braces([&] {
      const std::uint32_t begin = scanner_.position();
      const Value& value = data.values.emplace_back(parse_value(scanner_, kPathEnds));
      const Span span = scanner_.since(begin);
      if (is_output && value.is_output) throw Mistake{span, "'out' and 'inout' mark inputs; an output has the values"};
      if (is_output && value.map) throw Mistake{span, "an output has only the values of a tensor map's array"};
      if (value.kind != Value::Kind::File) return;
      Scanner path(words_, words_.find('@', begin) + 1);
      const std::uint32_t first = path.position();
      parse_path(path, kPathEnds);
      block_.paths.push_back(path.since(first));
    });
    return data;
  }

  Tolerance tolerance() {
    Tolerance tolerance;
    std::set<std::string_view> seen;
    in_braces([&] {
      double& bound = key({"rtol", "atol"}, seen) == "rtol" ? tolerance.relative : tolerance.absolute;
      const std::optional<std::uint64_t> bits = parse_number(scanner_.peek_word(), Type::F64);
      bound = bits ? std::bit_cast<double>(*bits) : -1;
      if (!std::isfinite(bound) || bound < 0) scanner_.fail_expecting("a number such as 1e-5");
      scanner_.word();
    });
    return tolerance;
  }

  Structure structure() {
    Structure structure{.is_of_sass = scanner_.accept("sass")};
    if (structure.is_of_sass && !scanner_.rest().starts_with('{')) {
      structure.gpu = isa::Target::parse(scanner_.peek_word());
      if (!structure.gpu) scanner_.fail_expecting("'{', or a GPU such as sm_90");
      scanner_.word();
    }
    const std::uint32_t begin = scanner_.position();
    in_braces([&] {
      const std::string_view mnemonic = word("an instruction");
      const std::string problem = structure.is_of_sass ? "" : problem_with_mnemonic(mnemonic);
      if (!problem.empty()) throw Mistake{span_of(mnemonic), problem};
      structure.counts.push_back(count_of(mnemonic));
    });
    if (structure.counts.empty()) throw Mistake{scanner_.since(begin), "this counts nothing"};
    return structure;
  }

  Structure::Count count_of(std::string_view mnemonic) {
    const std::string_view wanted = scanner_.peek_word();
    const std::size_t dots = wanted.find("..");
    const auto bound = [](std::string_view text, std::uint64_t open) {
      return text.empty() ? open : parse_number(text, Type::U64);
    };
    const std::optional<std::uint64_t> least = bound(wanted.substr(0, dots), 0);
    const std::optional<std::uint64_t> most =
        dots == std::string_view::npos ? least : bound(wanted.substr(dots + 2), UINT64_MAX);
    if (!least || !most || *least > *most || wanted.empty() || wanted == "..") {
      scanner_.fail_expecting("a count such as 2, 1..4, 1.. or ..4");
    }
    return {std::string(mnemonic), *least, *most, std::string(scanner_.word())};
  }

  [[nodiscard]] Span span_of(std::string_view part) const {
    const auto begin = static_cast<std::uint32_t>(part.data() - words_.data());
    return {begin, begin + static_cast<std::uint32_t>(part.size())};
  }

  // The start of what stands in a pair of braces, on one line.
  [[nodiscard]] std::string start_of(Span braces) const {
    const std::string values =
        fmt::format("{}", fmt::join(split(words_.substr(braces.begin + 1, braces.size() - 2), " \t\n"), " "));
    return values.size() <= kLongestName ? values : values.substr(0, kLongestName) + "...";
  }

  std::string_view words_;
  Scanner scanner_;
  Settings& settings_;
  Blocks& file_;
  Block& block_;
  Span unused_;  // An `entry:` or `launch` that no check has followed yet.
};

// A blank line ends a block, and would else drop the cases below it without a word.
void reject_stray_checks(std::string_view words, Span run) {
  static const RE2 check(R"((?m)^ *((?:[\w-]+ )*input *[{@]|structure(?: sass)? *\{))");
  re2::StringPiece found;
  if (!RE2::PartialMatch({words.data() + run.begin, run.size()}, check, &found)) return;
  const auto begin = static_cast<std::uint32_t>(found.data() - words.data());
  throw Mistake{{begin, begin + static_cast<std::uint32_t>(found.size())},
                "this is in no test block; a block starts at a line '// ==', and ends at the first line without '//'"};
}

std::vector<Value> read_values(const std::filesystem::path& path) {
  std::string text = naming_file(path, [&] { return DataFile(path).read_text(kMaxDataTextBytes + 1); });
  if (text.size() > kMaxDataTextBytes) {
    throw LimitExceeded(fmt::format("cannot read {}: it holds more than {} MiB of text; save large arrays as .npy",
                                    path.string(), kMaxDataTextBytes >> 20));
  }
  const SourceFile source(path.string(), std::move(text));
  try {
    return parse_values(source.text());
  } catch (const Mistake& mistake) {
    throw Error(fmt::format("cannot read {}", path.string()), {diagnostic_of(mistake, source)});
  }
}

}  // namespace

Blocks parse_blocks(const SourceFile& source) {
  Blocks file;
  if (source.text().find("==") == std::string_view::npos) return file;
  const Comments comments = find_comments(source);
  const std::string_view words = comments.words;
  Settings settings;
  for (const auto& [span, marker] : comments.runs) {
    try {
      if (marker.empty() && !file.blocks.empty()) reject_stray_checks(words, span);
      if (marker.empty()) continue;
      file.blocks.push_back({span, {span.begin, marker.begin}});
      BlockParser(words.substr(0, span.end), marker.end, settings, file).parse();
    } catch (const Mistake& mistake) {
      file.mistakes.push_back(diagnostic_of(mistake, source));
      if (!marker.empty()) file.blocks.back() = {.span = span, .has_mistake = true};
      if (file.mistakes.size() > Reporter::kMaxErrors) {
        const std::string message = fmt::format("more than {} mistakes; the rest was not read", Reporter::kMaxErrors);
        file.mistakes.back() = diagnostic_of({mistake.span, message, kLimitExceeded}, source);
        break;
      }
    }
  }
  return file;
}

std::vector<Value> values_of(const Data& data, const std::filesystem::path& folder) {
  std::vector<Value> values = data.values;
  if (data.file.string().ends_with(".npy") || data.file.string().ends_with(".npy.gz")) {
    values.push_back({.kind = Value::Kind::File, .file = data.file});
  } else if (!data.file.empty()) {
    values = read_values(folder / data.file);
  }
  for (Value& value : values) value.file = folder / value.file;
  return values;
}

Diagnostic diagnostic_of(const Mistake& mistake, const SourceFile& source) {
  return {.rule = std::string(mistake.rule),
          .message = mistake.message,
          .file = source.name_at(mistake.span),
          .place = source.place(mistake.span)};
}

}  // namespace ptxkit::harness
