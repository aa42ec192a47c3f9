#include "runner/plan.h"

namespace ptxkit::harness {
namespace {

using Kernels = std::vector<const isa::Function*>;

std::string name_of(const Check& check) {
  struct Namer {
    std::string operator()(const Case& test) const { return test.name; }
    std::string operator()(const Structure& structure) const {
      return structure.is_of_sass ? "structure sass" : "structure";
    }
    std::string operator()(const ExpectedWarning& warning) const {
      return "warning: " + warning.pattern.regex->pattern();
    }
    std::string operator()(const ExpectedRejection& error) const { return "error: " + error.pattern.regex->pattern(); }
  };
  return std::visit(Namer{}, check.what);
}

std::uint32_t line_in_input(const Place& place) { return place.uses.empty() ? place.line : place.uses.back().line; }

// A null stands for the whole file. Throws a Mistake.
Kernels kernels_of(const TestFile& file, const Check& check) {
  const bool is_case = std::holds_alternative<Case>(check.what);
  if (!is_case && (!std::holds_alternative<Structure>(check.what) || check.entries.empty())) return {nullptr};
  Kernels kernels;
  for (const Span name : check.entries.empty() ? std::vector<Span>(1) : check.entries) {
    try {
      kernels.push_back(&file.kernel(file.checked.source.text(name)));
    } catch (const Error& error) {
      throw Mistake{name.empty() ? check.span : name, error.what()};
    }
  }
  return kernels;
}

// GitLab, for one, keeps only the first result of each name. A line number would change with every edit above it.
void number_namesakes(std::span<Test> tests) {
  std::unordered_map<std::string, std::size_t> uses;
  for (Test& test : tests) {
    const std::string plain = test.name;
    std::size_t& count = uses[plain];
    if (++count == 1) continue;
    while (!uses.emplace(test.name = fmt::format("{} ({})", plain, count), 1).second) ++count;
  }
}

}  // namespace

bool Test::has_any_tag(std::span<const std::string> tags) const {
  const Case* test = std::get_if<Case>(&check->what);
  return std::ranges::any_of(tags, [&](const std::string& tag) {
    return file->blocks.tags.contains(tag) || (test != nullptr && std::ranges::count(test->tags, tag) > 0);
  });
}

std::vector<Test> plan_tests(const std::filesystem::path& path) {
  preprocessor::Expanded expanded = preprocessor::expand(SourceFile::read(path));
  const SourceFile& source = expanded.source;
  Blocks blocks = parse_blocks(source);
  // Blocks cannot be seen in UTF-16, where lines end in CR alone, or with the no-break spaces of text that was pasted
  // from a page. The file's errors then stand for them.
  const auto has = [&](std::string_view part) { return source.text().find(part) != std::string_view::npos; };
  // So do those of an expansion, which may have failed to reach the blocks in an include.
  if (blocks.blocks.empty() && expanded.errors.empty() && !has({"=\0=", 3}) && !has("// ==\r") && !has("\xA0==") &&
      !has("==\xC2\xA0"))
    return {};
  const auto file = std::make_shared<const TestFile>(std::move(expanded), std::move(blocks));
  const lint::CheckedFile& checked = file->checked;

  std::vector<Test> tests;
  const auto add_mistake = [&](const Diagnostic& mistake) {
    const std::string where = fmt::format("{}:{}:{}", mistake.file, mistake.place.line, mistake.place.column);
    Verdict verdict = failed(fmt::format("{}: {}", where, mistake.message), {&mistake, 1});
    tests.push_back({file, line_in_input(mistake.place), "a test block", nullptr, nullptr, std::move(verdict)});
  };
  std::ranges::for_each(file->blocks.blocks.empty() ? checked.errors : file->blocks.mistakes, add_mistake);
  std::span<const Diagnostic> unshown_errors = checked.errors;
  for (const Block& block : file->blocks.blocks) {
    for (const Check& check : block.checks) {
      const Test test{file, line_in_input(checked.source.place(check.span)), name_of(check), &check};
      if (!checked.errors.empty() && !std::holds_alternative<ExpectedRejection>(check.what)) {
        const Diagnostic& first = checked.errors.front();
        tests.emplace_back(test).verdict =
            failed(fmt::format("the file is invalid: {}: {}", line_of(first), first.message),
                   std::exchange(unshown_errors, {}));
        continue;
      }
      try {
        for (const isa::Function* kernel : kernels_of(*file, check)) {
          tests.emplace_back(test).kernel = kernel;
          if (kernel != nullptr) tests.back().name = fmt::format("{}: {}", kernel->name, test.name);
        }
      } catch (const Mistake& mistake) {
        add_mistake(diagnostic_of(mistake, checked.source));
      }
    }
  }
  std::ranges::stable_sort(tests, {}, &Test::line);
  number_namesakes(tests);
  return tests;
}

}  // namespace ptxkit::harness
