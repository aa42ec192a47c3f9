// The module's header: .version, .target and .address_size.
#include <algorithm>
#include <utility>

#include "check/checker.h"

namespace ptxkit::isa {

// Returns the number of statements in the header.
std::size_t Checker::header() {
  const std::vector<Statement>& statements = tree_.top_level;
  if (statements.empty()) {
    reporter_.error({}, tree_.comments.empty() ? "the file is empty" : "the file is empty but for comments")
        .help("a module starts with .version and .target");
    return 0;
  }
  // Until the header says otherwise, admit most things, so that a broken header is one error.
  platform_.target = {90, Target::Reach::Exact};
  std::size_t next = 0;
  // A broken statement is passed over only on the way to a directive: otherwise it is no part of the header.
  const auto is_next = [&](StatementKind kind) {
    std::size_t found = next;
    const auto is_at = [&](StatementKind each) { return found < statements.size() && statements[found].kind == each; };
    while (is_at(StatementKind::Unknown) || is_at(StatementKind::Broken)) ++found;
    while (is_at(kind) && next < found) statement(statements[next++]);
    return is_at(kind);
  };
  const auto report_missing = [&](StatementKind kind, std::string_view example) {
    const Span where = statements[std::min(next, statements.size() - 1)].span;
    const auto is_broken_there = [&](const Statement& each) {
      return each.kind == StatementKind::Broken && each.span.begin < where.end;
    };
    const bool may_be_broken =
        std::ranges::any_of(statements, is_broken_there) || std::ranges::any_of(tree_.statements, is_broken_there);
    ++problem_count_;
    if (may_be_broken || std::ranges::find(statements, kind, &Statement::kind) != statements.end()) return;
    reporter_.error(where, fmt::format("the module has no .{} directive", directive_of(kind)))
        .help(fmt::format("a module starts with .version, then .target; add a line such as '{}'", example));
  };

  if (is_next(StatementKind::Version)) {
    attempt([&] { version(statements[next++]); });
  } else {
    report_missing(StatementKind::Version, ".version 8.0");
  }
  if (!is_next(StatementKind::Target)) report_missing(StatementKind::Target, ".target sm_80");
  while (is_next(StatementKind::Target)) attempt([&] { target(statements[next++]); });
  if (is_next(StatementKind::AddressSize)) attempt([&] { address_size(statements[next++]); });
  return next;
}

void Checker::version(const Statement& directive) {
  const Span number = tree_.arguments(directive).front().span;
  const std::optional<Version> version = Version::parse(text(number));
  if (!version || !(version->exists() || version > kNewestVersion))
    throw Problem(number, "there is no PTX .version {}", quote(text(number)));
  platform_.version = *version;
}

void Checker::target(const Statement& directive) {
  const bool is_first = target_span_.empty();
  const std::span<const Expr> words = tree_.arguments(directive);
  for (const Expr& word : words) {
    const std::string_view name = text(word.span);
    if (const std::optional<Target> target = Target::parse_newer(name, platform_.version)) {
      platform_.target = *target;
      target_span_ = word.span;
      mnemonics_.clear();
      recent_mnemonics_ = {};
      const Version least = target->least_version();
      if (platform_.version >= least) continue;
      throw Problem(word.span, ".target {} needs .version {} or later, but this file has {}", name, least.name(),
                    std::exchange(platform_.version, least).name());
    }
    if (is_first && &word == words.data()) {
      throw Problem(word.span, "unknown target {}", quote(name))
          .with_help("the first target names a GPU, such as sm_80, sm_90a or sm_100f");
    }
    if (name == "texmode_unified" || name == "texmode_independent") {
      require("1.5", word.span, name);
      if (!texture_mode_.empty() && texture_mode_ != name)
        throw Problem(word.span, "{} conflicts with {}", name, texture_mode_);
      texture_mode_ = name;
      platform_.independent_textures = name == "texmode_independent";
    } else if (name == "debug") {
      require("3.0", word.span, "'.target debug'");
      platform_.debug = true;
    } else if (name == "map_f64_to_f32") {
      if (platform_.target.sm >= 13) throw Problem(word.span, "map_f64_to_f32 is only for targets before sm_13");
    } else if (platform_.version > kNewestVersion) {
      module_.unknown_words.push_back(word.span);
    } else {
      throw Problem(word.span, "unknown target {}", quote(name))
          .with_help(did_you_mean(name, split("texmode_unified texmode_independent debug map_f64_to_f32", " ")));
    }
  }
}

void Checker::address_size(const Statement& directive) {
  require("2.3", directive.head, ".address_size");
  const Expr& size = tree_.arguments(directive).front();
  if (size.value() == 64) return;
  throw Problem(size.span, "{}",
                size.value() == 32 ? "32-bit addressing is no longer supported" : "invalid address size")
      .with_help("use '.address_size 64' and 64-bit pointers");
}

void Checker::check_gpus(std::span<const Target> gpus) {
  const Target target = platform_.target;
  for (const Target gpu : gpus) {
    if (target_span_.empty() || target.runs_on(gpu)) continue;
    module_.has_sound_header = false;
    reporter_.error(target_span_, fmt::format("code for {} cannot be compiled for {}", target.name(), gpu.name()))
        .help(target.reach == Target::Reach::Exact    ? "an 'a' target is for that GPU alone"
              : target.reach == Target::Reach::Family ? "an 'f' target is for that GPU and later ones of its family"
                                                      : "a target is for that GPU and later ones");
  }
}

}  // namespace ptxkit::isa
