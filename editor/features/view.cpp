#include "features/view.h"

#include <algorithm>

namespace ptxkit::editor {
namespace {

// A macro's own names are the last that another macro is likely to mean.
int remoteness(const Definition& definition) {
  const Names& names = definition.file->names;
  if (names.is_exported(*definition.declared)) return 0;
  return names.scopes[definition.declared->scope].kind == NameScope::Kind::Function ? 1 : 2;
}

}  // namespace

std::vector<std::string> IndexedFile::includes() const {
  std::vector<std::string> paths;
  for (const WrittenStatement& statement : written.statements) {
    if (written.directive_of(statement) != "include" || !written.pieces[statement.first + 1].is(Piece::Kind::String))
      continue;
    const std::string_view quoted = written.text(statement.first + 1);
    paths.push_back(
        (std::filesystem::path(source.name()).parent_path() / quoted.substr(1, quoted.size() - 2)).lexically_normal());
  }
  return paths;
}

View::View(std::vector<std::shared_ptr<const IndexedFile>> files, std::size_t module, preprocessor::Options options)
    : files_(std::move(files)), module_(module), options_(std::move(options)) {
  for (const auto& each : files_) {
    for (const Declared& declared : each->names.declared) {
      const bool is_own = declared.kind == Declared::Kind::MacroParameter ||
                          (declared.kind == Declared::Kind::Constant && declared.scope != 0);
      if (!is_own) by_name_[declared.name].push_back({each.get(), &declared});
    }
  }
  for (auto& [name, definitions] : by_name_) std::ranges::stable_sort(definitions, {}, remoteness);
}

preprocessor::Expanded View::expanded() const {
  const SourceFile& source = files_[module_]->source;
  return preprocessor::expand({source.name(), std::string(source.text())}, options_);
}

isa::Platform View::platform() const {
  std::optional<isa::Version> version;
  std::optional<isa::Target> target;
  for (const auto& each : files_) {
    const WrittenFile& written = each->written;
    for (const WrittenStatement& statement : written.statements) {
      if (statement.kind != WrittenStatement::Kind::Directive || (version && target)) continue;
      const std::string_view directive = written.text(statement.first), value = written.text(statement.first + 1);
      if (directive == ".version" && !version) version = isa::Version::parse(value);
      if (directive == ".target" && !target) target = isa::Target::parse_newer(value);
    }
  }
  return {version.value_or(isa::kNewestVersion), target.value_or(isa::Target{90, isa::Target::Reach::Exact})};
}

std::vector<Definition> View::far_definitions(std::string_view name) const {
  std::vector<Definition> found;
  if (const auto same = by_name_.find(name); same != by_name_.end()) found = same->second;
  const auto [stem, number] = split_numbered(name);
  if (const auto ranges = by_name_.find(stem); number != kNone && ranges != by_name_.end()) {
    for (const Definition& each : ranges->second) {
      if (each.declared->is_range) found.push_back({each.file, each.declared, number});
    }
  }
  return found;
}

Definition View::definition_of(const IndexedFile& in, const Mention& mention) const {
  if (mention.declared != kNone) return {&in, &in.names.declared[mention.declared], mention.number};
  if (!mention.reaches_far) return {};
  const std::vector<Definition> found = far_definitions(in.source.text(mention.span));
  return found.empty() ? Definition{} : found.front();
}

Definition View::definition_at(std::uint32_t offset) const {
  const Mention* mention = file().names.mention_at(offset);
  return mention == nullptr ? Definition{} : definition_of(file(), *mention);
}

std::vector<Reference> View::references_to(const Definition& definition) const {
  std::vector<Reference> found;
  for (const auto& each : files_) {
    for (const Mention& mention : each->names.mentions) {
      if (!each->source.text(mention.span).starts_with(definition.declared->name)) continue;
      const Definition meant = definition_of(*each, mention);
      const bool is_same_number =
          definition.number == kNone || mention.is_declaration || meant.number == definition.number;
      if (meant.declared == definition.declared && is_same_number) found.push_back({each.get(), &mention});
    }
  }
  return found;
}

const isa::SpecialRegister* special_named(std::string_view name) {
  const auto [stem, number] = split_numbered(name);
  for (const isa::SpecialRegister& special : isa::special_registers()) {
    if (special.numbered == 0 ? special.name == name : special.name == stem && number < special.numbered)
      return &special;
  }
  return nullptr;
}

}  // namespace ptxkit::editor
