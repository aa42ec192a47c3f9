#include "expander.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "fold.h"
#include "ptxkit/support/text.h"

namespace ptxkit::preprocessor {
namespace {

// Whether the code ends in `@%p` or `@!%p`.
bool ends_in_guard(Words code) {
  const auto is = [&](std::size_t back, TokenKind kind) {
    return code.size() >= back && code[code.size() - back].is(kind);
  };
  return is(2, TokenKind::At) || (is(2, TokenKind::Exclaim) && is(3, TokenKind::At));
}

}  // namespace

Expander::Deeper::Deeper(Expander& expander, const Word& where) : depth_(expander.depth_) {
  if (depth_ == kMaxDepth) throw Mistake::limit(where, fmt::format("the expansion nests over {} deep", kMaxDepth));
  ++depth_;
}

std::vector<Word> Expander::run(SourceFile input) {
  map_.uses.emplace_back();
  Files::File& file = files_.add_input(std::move(input));
  file.is_open = true;
  bind_settings();
  run(file.outline, file_scope_);
  check_settings();
  return std::move(output_);
}

void Expander::bind_settings() {
  for (const auto& [name, text] : options_.settings) {
    const SourceFile source("", text);
    try {
      std::vector<Word> value = words_in(source, 0);
      for (Word& word : value) {
        if (word.is_comment() || word.is(TokenKind::Invalid) || word.is(TokenKind::Directive))
          throw Mistake(word, fmt::format("{} is no token of PTX", quote(word.text)));
        word.text = texts_.emplace_back(word.text);
      }
      file_scope_.bindings[name] = {.value = close_value(std::move(value), texts_), .is_setting = true};
    } catch (const Mistake& mistake) {
      throw Error(fmt::format("cannot set {}: {}", quote(name), mistake.message));
    }
  }
}

void Expander::check_settings() const {
  for (const auto& [name, value] : options_.settings) {
    if (file_scope_.find(name)->is_used || files_.used_marks.contains(name)) continue;
    std::vector<std::string_view> known;
    for (const auto& [other, binding] : file_scope_.bindings) {
      if (binding.definition != nullptr && !binding.is_called()) known.push_back(other);
    }
    std::ranges::sort(known);
    const std::string hint = did_you_mean(name, known);
    throw Error(fmt::format("{} has no constant {}{}{}", map_.files.front().name(), quote(name),
                            hint.empty() ? "" : "; ", hint));
  }
}

Settings Expander::constants() const {
  Settings constants;
  for (const auto& [name, binding] : file_scope_.bindings) {
    if (!binding.is_called()) constants.emplace(name, spelling_of(binding.value));
  }
  return constants;
}

void Expander::run(const std::vector<Node>& nodes, Scope& scope) {
  for (const Node& node : nodes) {
    const Word directive = under(node.directive, scope);
    if (node.kind != Node::Kind::Code) spend(1, directive);
    if (directive.gap == Gap::BlankLine) next_gap_ = directive;
    switch (node.kind) {
      case Node::Kind::Code: substitute(node.words, scope, output_); break;
      case Node::Kind::Define:
      case Node::Kind::Macro: define(node, scope); break;
      case Node::Kind::For: loop(node, scope); break;
      case Node::Kind::If: choose(node, scope); break;
      case Node::Kind::Include: include(node, scope); break;
      case Node::Kind::Branch: break;
      case Node::Kind::Assert:
        if (integer_of(node.words, directive, scope) != 0) break;
        std::vector<Word> values;
        substitute(node.words, scope, values);
        throw Mistake(directive, fmt::format("the assertion fails: {}", printable(spelling_of(values))));
    }
  }
}

void Expander::define(const Node& node, Scope& scope) {
  const Word name = under(node.name, scope);
  if (const auto known = scope.bindings.find(name.text); known != scope.bindings.end()) {
    const Binding& binding = known->second;
    if (binding.is_setting && !node.has_parameters) binding.is_used = true;
    // So that two files can include a third.
    if (binding.definition == &node || (binding.is_setting && !node.has_parameters)) return;
    throw Mistake(name, fmt::format("{} is defined already", quote(name.text)),
                  binding.definition == nullptr
                      ? ""
                      : fmt::format("the first definition is at {}:{}", homes_.at(binding.definition)->name(),
                                    homes_.at(binding.definition)->line_of(binding.definition->name.span.begin)));
  }
  if (node.has_parameters && !scope.is_file())
    throw Mistake(name, "a definition with parameters cannot stand in a macro or a loop");
  homes_[&node] = map_.uses[scope.use].file;
  Binding binding{node.has_parameters ? std::vector<Word>{} : value_of(node.words, scope), &node};
  scope.bindings.emplace(name.text, std::move(binding));
}

void Expander::choose(const Node& node, Scope& scope) {
  const Deeper deeper(*this, under(node.directive, scope));
  for (const Node& branch : node.body) {
    if (branch.words.empty() || integer_of(branch.words, under(branch.directive, scope), scope) != 0)
      return run(branch.body, scope);
  }
}

void Expander::loop(const Node& node, Scope& scope) {
  Word where = under(node.directive, scope);
  where.span.end = node.words.back().span.end;
  const auto trip = [&](std::vector<Word> value) {
    constexpr std::size_t kShownWords = 16;
    const std::string shown = spelling_of(Words(value).first(std::min(value.size(), kShownWords)));
    Scope inner(&scope,
                add_use(where, map_.uses[scope.use].file, fmt::format("{:.64} = {:.64}", node.name.text, shown)));
    inner.bindings[node.name.text] = {std::move(value)};
    run_local(node, inner, where);
  };
  std::vector<Word> comments;
  for (const Word& comment : node.comments) comments.push_back(under(comment, scope));
  under_comments(std::move(comments), where, [&] {
    const std::vector<Words> items = split_at(node.words, TokenKind::Comma);
    for (const Words item : items) {
      if (item.empty()) throw Mistake(where, "an item of the list is missing");
      if (const std::optional<Range> range = range_of(item, scope)) {
        if (range->count > kMaxUses)
          throw Mistake::limit(where,
                               fmt::format("the loop has {} trips, and the limit is {}", range->count, kMaxUses));
        const Word literal{.span = where.span, .use = where.use};
        for (std::uint64_t at = 0; at < range->count; ++at) trip(words_for(range->at(at), {&literal, 1}, texts_));
      } else if (std::vector<Word> value = value_of(item, scope); items.size() > 1) {
        trip(std::move(value));
      } else {
        for (const Words each : items_of(value)) trip(close_value({each.begin(), each.end()}, texts_));
      }
    }
  });
}

void Expander::include(const Node& node, Scope& scope) {
  const Word path = under(node.words.front(), scope);
  const Deeper deeper(*this, path);
  const std::uint32_t outer = std::exchange(scope.use, add_use(path, nullptr, "#include"));
  const std::size_t files_before = map_.files.size();
  Files::File& file = files_.include(path);
  if (map_.files.size() > files_before) spend(file.source->text().size() / 8, path);
  if (std::exchange(file.is_open, true))
    throw Mistake(path, fmt::format("{} includes itself", quote(file.source->name())));
  run(file.outline, scope);
  file.is_open = false;
  scope.use = outer;
}

void Expander::use_macro(const Node& macro, const Word& call, Scope& arguments, std::vector<Word> comments) {
  const bool is_guarded = ends_in_guard(output_);
  const std::size_t first = output_.size();
  for (const Word& comment : macro.comments) comments.push_back(under(comment, arguments));
  if (!next_gap_ || next_gap_->gap < call.gap) next_gap_ = call;
  under_comments(std::move(comments), call, [&] { run_local(macro, arguments, call); });
  const Words made = Words(output_).subspan(first);
  const auto is_end = [](const Word& word) { return word.is(TokenKind::Semicolon); };
  if (is_guarded && (std::ranges::count_if(made, is_end) != 1 || made.front().is(TokenKind::LBrace))) {
    throw Mistake(call, fmt::format("a guard covers one instruction, and {} is not one", quote(macro.name.text)),
                  "pass the predicate as an argument, or branch around the macro");
  }
}

void Expander::run_local(const Node& owner, Scope& scope, const Word& where) {
  const Deeper deeper(*this, where);
  spend(scope.keep_apart(owner.own_names), where);
  const auto needs_block = [&](const OwnName& own) { return !own.is_braced && scope.find(own.name) == nullptr; };
  in_braces(std::ranges::any_of(owner.own_names, needs_block), where, [&] { run(owner.body, scope); });
}

void Expander::under_comments(std::vector<Word> comments, const Word& where, const std::function<void()>& make) {
  bool is_for_linter = false;
  for (std::size_t at = output_.size(); at > 0 && output_[at - 1].is_comment() && output_[at - 1].starts_line(); --at) {
    is_for_linter |= output_[at - 1].is_for_linter();
    spend(1, where);
  }
  for (Word& comment : comments) {
    is_for_linter |= comment.is_for_linter();
    comment.gap = Gap::Line;
    emit(comment, output_);
  }
  in_braces(is_for_linter, where, make);
}

void Expander::in_braces(bool wants_them, const Word& where, const std::function<void()>& make) {
  // Outside functions, PTX has no blocks.
  if (!wants_them || open_braces_ <= 0) return make();
  emit({"{", where.span, where.use, TokenKind::LBrace, Gap::Line}, output_);
  make();
  next_gap_.reset();
  emit({"}", where.span, where.use, TokenKind::RBrace, Gap::Line}, output_);
}

std::uint32_t Expander::add_use(const Word& where, const SourceFile* file, std::string what) {
  if (map_.uses.size() > kMaxUses)
    throw Mistake::limit(where, fmt::format("there are over {} uses of macros, loop bodies and includes", kMaxUses));
  const auto number = static_cast<std::uint32_t>(map_.uses.size());
  const std::uint32_t site = sites_.try_emplace({map_.uses[where.use].site, where.span.begin}, number).first->second;
  map_.uses.push_back({file, where.use, where.span, site, std::move(what)});
  return number;
}

}  // namespace ptxkit::preprocessor
