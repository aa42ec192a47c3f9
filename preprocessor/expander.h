// Runs a file's outline. expander.cpp has the directives, and substitute.cpp what happens within a line.
#pragma once

#include "files.h"
#include "scope.h"

namespace ptxkit::preprocessor {

class Expander {
 public:
  Expander(const Options& options, SourceMap& map, Texts& texts) : options_(options), map_(map), texts_(texts) {}

  /// The words of the output. Throws a Mistake, or an Error for a bad setting.
  std::vector<Word> run(SourceFile input);
  [[nodiscard]] Settings constants() const;

 private:
  struct Range {
    std::int64_t first;
    std::int64_t step;
    std::uint64_t count;

    [[nodiscard]] std::int64_t at(std::uint64_t index) const {
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(first) + index * static_cast<std::uint64_t>(step));
    }
  };

  /// Counts one level of the recursion while it lives.
  class Deeper {
   public:
    Deeper(Expander& expander, const Word& where);
    ~Deeper() { --depth_; }

   private:
    unsigned& depth_;
  };

  void bind_settings();
  void check_settings() const;
  void run(const std::vector<Node>& nodes, Scope& scope);
  void define(const Node& node, Scope& scope);
  void choose(const Node& node, Scope& scope);
  void loop(const Node& node, Scope& scope);
  void include(const Node& node, Scope& scope);
  void use_macro(const Node& macro, const Word& call, Scope& arguments, std::vector<Word> comments);
  /// Runs a body with names of its own.
  void run_local(const Node& owner, Scope& scope, const Word& where);
  /// Makes a block of the output, where there can be one, for the linter's comments to cover.
  void under_comments(std::vector<Word> comments, const Word& where, const std::function<void()>& make);
  void in_braces(bool wants_them, const Word& where, const std::function<void()>& make);
  std::uint32_t add_use(const Word& where, const SourceFile* file, std::string what);

  /// Appends the words with their names replaced. Only the output takes comments and macros.
  void substitute(Words words, const Scope& scope, std::vector<Word>& out);
  /// Each returns the index of the last word that it took.
  std::size_t replace_name(Words words, std::size_t at, const Scope& scope, std::vector<Word>& out);
  std::size_t call(const Node& callee, Words words, std::size_t at, const Scope& scope, std::vector<Word>& out);
  std::vector<Word> built_in(const Word& name, Words argument, const Scope& scope);
  std::vector<Word> indexed(const std::vector<Word>& value, Words index, const Word& open, const Scope& scope);
  std::vector<Word> value_of(Words words, const Scope& scope);
  std::int64_t integer_of(Words words, const Word& owner, const Scope& scope);
  std::optional<Range> range_of(Words words, const Scope& scope);
  void emit(Word word, std::vector<Word>& out);
  void spend(std::size_t tokens, const Word& where);

  const Options& options_;
  SourceMap& map_;
  Texts& texts_;
  Files files_{options_, map_};
  Scope file_scope_;
  std::vector<Word> output_;
  std::vector<const Node*> callees_;  // Those under way.
  std::unordered_map<const Node*, const SourceFile*> homes_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> sites_;
  std::optional<Word> next_gap_;  // For the next word of the output, in place of its own.
  int open_braces_ = 0;
  std::size_t tokens_ = 0;
  unsigned depth_ = 0;
};

/// The items of a list, which may be in braces. Anything else is a list of one.
std::vector<Words> items_of(Words value);

/// The word, as read under a use.
inline Word under(Word word, const Scope& scope) {
  word.use = scope.use;
  return word;
}

}  // namespace ptxkit::preprocessor
