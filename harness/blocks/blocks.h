// The tests in a file's comments, as written.
#pragma once

#include <re2/re2.h>

#include <memory>
#include <optional>
#include <set>
#include <variant>

#include "ptxkit/harness/call.h"
#include "ptxkit/isa/target.h"
#include "values/scanner.h"

namespace ptxkit::harness {

/// What follows `error:` or `warning:`.
struct Pattern {
  std::shared_ptr<const RE2> regex;

  [[nodiscard]] bool is_in(const std::string& text) const { return RE2::PartialMatch(text, *regex); }
  [[nodiscard]] bool matches(const Diagnostic& each) const { return is_in(each.rule) || is_in(each.message); }
};

/// What follows `input` or `output`: values in braces, or the file that holds them.
struct Data {
  std::vector<Value> values;
  std::filesystem::path file;
};

struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct Case {
  std::string name;
  std::vector<std::string> tags;
  LaunchConfig config;
  Data input;
  std::optional<Data> output;
  std::optional<Pattern> fault;
  Tolerance tolerance;
};

struct Structure {
  struct Count {
    std::string mnemonic;
    std::uint64_t least = 0;
    std::uint64_t most = 0;
    std::string wanted;  ///< As written: "2", "1..4".
  };

  bool is_of_sass = false;
  std::optional<isa::Target> gpu;
  std::vector<Count> counts;
};

struct ExpectedWarning {
  Pattern pattern;
};

struct ExpectedRejection {
  Pattern pattern;
};

struct Check {
  Span span;
  std::vector<Span> entries;  ///< The names of the latest `entry:`.
  Span launch;                ///< The latest `launch { }`.
  std::variant<Case, Structure, ExpectedWarning, ExpectedRejection> what;
};

struct Block {
  Span span;         ///< From the first `//` to the end of the last comment.
  Span description;  ///< What stands before the `==` line.
  std::vector<Check> checks;
  std::vector<Span> paths;   ///< Of data files, with their quotes.
  bool has_mistake = false;  ///< It then has no checks.
};

struct Blocks {
  std::set<std::string> tags;
  std::vector<Block> blocks;
  std::vector<Diagnostic> mistakes;
};

Diagnostic diagnostic_of(const Mistake& mistake, const SourceFile& source);

/// It needs only the file's comments, so the PTX may be invalid.
Blocks parse_blocks(const SourceFile& source);

/// The values of an `input` or `output`, with the paths in it resolved, but not filled. Throws an Error.
std::vector<Value> values_of(const Data& data, const std::filesystem::path& folder);

}  // namespace ptxkit::harness
