#include "ptxkit/harness/choose.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "ptxkit/isa/target.h"
#include "ptxkit/lexer/lexer.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

using Modules = std::vector<const binaries::Module*>;

template <typename Items, typename Describe>
std::string first_few(const Items& items, const Describe& describe) {
  constexpr std::size_t kMostListed = 12;
  std::vector<std::string> shown;
  for (const auto& item : items) {
    if (shown.size() == kMostListed) break;
    shown.push_back(describe(item));
  }
  if (items.size() > shown.size()) shown.push_back(fmt::format("and {} more", items.size() - shown.size()));
  return fmt::to_string(fmt::join(shown, "; "));
}

std::string list_modules(const Modules& modules) {
  return first_few(modules, [](const binaries::Module* module) {
    return module->name.starts_with('#') ? module->name : fmt::format("{} (#{})", module->name, module->number);
  });
}

std::string signature_of_kernel(std::string_view symbol) { return demangled(symbol) + demangled_parameters(symbol); }

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

// The lexer is enough for this, and several times as fast as checking each module.
std::vector<std::string> kernels_defined_in(const SourceFile& source) {
  std::vector<std::string> names;
  Lexer lexer(source, StringSyntax::FirstQuote);
  std::string_view directive;
  std::string_view directive_before;
  bool follows_dot = false;
  Token token;
  for (lexer.next(token); token.kind != TokenKind::End; lexer.next(token)) {
    if (is_name(token.kind) && directive == "entry" && directive_before != "extern")
      names.emplace_back(source.text(token.span));
    if (follows_dot) directive = source.text(token.span);
    if (!follows_dot) directive_before = std::exchange(directive, {});
    follows_dot = token.kind == TokenKind::Dot;
  }
  return names;
}

// A kernel that is not found may be in what could not be searched.
Error missing_kernel(const binaries::Binary& binary, std::string message) {
  for (const std::string& remark : binary.remarks()) message += "; " + remark;
  return Error(message);
}

// With no entry, those that define the only kernel.
Modules modules_defining(const binaries::Binary& binary, const Modules& modules, const std::string& entry) {
  const std::string& file = binary.name();
  std::map<std::string, Modules, std::less<>> definers;
  for (const binaries::Module* module : modules) {
    for (const std::string& symbol : kernels_defined_in(SourceFile(file, binary.text_of(*module)))) {
      Modules& known = definers[symbol];
      if (known.empty() || known.back() != module) known.push_back(module);
    }
  }
  std::vector<std::string_view> symbols;
  symbols.reserve(definers.size());
  for (const auto& each : definers) symbols.push_back(each.first);
  if (symbols.empty()) throw missing_kernel(binary, fmt::format("the PTX in {} has no kernels", file));
  if (entry.empty() && symbols.size() > 1) {
    throw Error(fmt::format("{} has {}; name the entry to run: {}", file, counted(symbols.size(), "kernel"),
                            first_few(symbols, signature_of_kernel)));
  }
  const std::string_view symbol = entry.empty() ? symbols.front() : symbol_meant(entry, symbols);
  if (!symbol.empty()) return definers.find(symbol)->second;

  std::vector<std::string> names(symbols.size());
  std::ranges::transform(symbols, names.begin(), demangled);
  const std::string near = did_you_mean(entry, std::vector<std::string_view>(names.begin(), names.end()));
  throw missing_kernel(binary, fmt::format("the PTX in {} has no kernel {}; {}", file, quote(entry),
                                           near.empty() ? "it has " + first_few(symbols, signature_of_kernel) : near));
}

// Greater is better: the newest code that runs on the device, and the most specific. The emulator loads any target, so
// failing that it takes the oldest.
std::optional<std::tuple<bool, int, bool>> fit_of(const binaries::Module& module, const DeviceInfo& device) {
  const std::optional<isa::Target> target = isa::Target::parse_newer(module.arch);
  if (target && target->runs_on({device.compute_capability}))
    return {{true, target->sm, target->reach != isa::Target::Reach::Onward}};
  if (!device.is_emulator) return std::nullopt;
  return {{false, target ? -target->sm : INT32_MIN, target && target->reach == isa::Target::Reach::Onward}};
}

Modules best_fits(Modules modules, const DeviceInfo& device, const std::string& file) {
  const auto fit = [&](const binaries::Module* module) { return fit_of(*module, device); };
  const auto best = fit(std::ranges::max(modules, {}, fit));
  if (!best) {
    throw Error(fmt::format("in {}, no module with that kernel runs on sm_{}: {}", file, device.compute_capability,
                            list_modules(modules)));
  }
  std::erase_if(modules, [&](const binaries::Module* module) { return fit(module) != best; });
  return modules;
}

}  // namespace

std::string_view symbol_meant(std::string_view entry, std::span<const std::string_view> symbols) {
  if (const auto exact = std::ranges::find(symbols, entry); exact != symbols.end()) return *exact;
  const std::string wanted = without_spaces(std::string(entry.substr(entry.starts_with("void ") ? 5 : 0)));
  std::vector<std::string_view> named;
  std::vector<std::string_view> instances;
  for (const std::string_view symbol : symbols) {
    const std::string name = without_spaces(demangled(symbol));
    const std::string parameters = without_spaces(demangled_parameters(symbol));
    const std::string bare = name.substr(0, name.find('<'));
    if (wanted == name || wanted == name + parameters) named.push_back(symbol);
    if (wanted == bare || wanted == bare + parameters) instances.push_back(symbol);
  }
  const std::vector<std::string_view>& found = named.empty() ? instances : named;
  if (found.size() <= 1) return found.empty() ? std::string_view() : found.front();
  const auto describe = [](std::string_view each) { return fmt::format("{} = {}", signature_of_kernel(each), each); };
  throw Error(fmt::format("{} could be any of {} kernels: {}", quote(entry), found.size(), first_few(found, describe)));
}

Modules modules_named(const binaries::Binary& binary, const std::string& name) {
  const Modules all = binary.distinct_modules();
  Modules named;
  std::ranges::copy_if(all, std::back_inserter(named), [&](const binaries::Module* module) {
    return name.empty() || name == module->name || name == fmt::format("#{}", module->number) ||
           matches(name, module->name);
  });
  if (named.empty())
    throw Error(fmt::format("{} has no module {}; it has {}", binary.name(), quote(name), list_modules(all)));
  return named;
}

preprocessor::Expanded read_module(const std::filesystem::path& path, const ModuleChoice& choice) {
  if (!binaries::is_binary(path)) {
    SourceFile source = SourceFile::read(path);
    if (!choice.module.empty()) throw Error(fmt::format("{} is no binary, so it has no modules", path.string()));
    return preprocessor::expand(std::move(source));
  }
  const binaries::Binary binary(path);
  Modules modules = modules_named(binary, choice.module);
  if (!choice.entry.empty() || choice.device) modules = modules_defining(binary, modules, choice.entry);
  if (choice.device) modules = best_fits(std::move(modules), *choice.device, binary.name());
  if (modules.size() > 1) {
    throw Error(fmt::format("{} has {} modules that could be meant; choose one with --module: {}", binary.name(),
                            modules.size(), list_modules(modules)));
  }
  return {{binary.label_of(*modules.front()), binary.text_of(*modules.front())}};
}

}  // namespace ptxkit::harness
