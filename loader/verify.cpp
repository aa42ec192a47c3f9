#include "ptxkit/loader/verify.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "ptxkit/isa/link.h"
#include "ptxkit/lexer/lexer.h"
#include "ptxkit/loader/internals.h"

namespace ptxkit {
namespace {

void require_no_error(std::vector<Diagnostic>& diagnostics, std::string_view label) {
  if (std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity) != diagnostics.end())
    throw VerifyError(fmt::format("{} failed verification", label), std::move(diagnostics));
}

}  // namespace

VerifiedModule::VerifiedModule(std::shared_ptr<const lint::CheckedFile> file, std::vector<Diagnostic> diagnostics)
    : file_(std::move(file)), diagnostics_(std::make_shared<std::vector<Diagnostic>>(std::move(diagnostics))) {}

const std::string& VerifiedModule::name() const { return file_->source.name(); }

std::string_view VerifiedModule::text() const { return file_->source.text(); }

// XXH3-128 of the tokens' texts, each followed by a newline.
std::string VerifiedModule::hash() const {
  std::string tokens;
  Lexer lexer(file_->source, StringSyntax::FirstQuote);
  Token token;
  for (lexer.next(token); token.kind != TokenKind::End; lexer.next(token))
    tokens.append(file_->source.text(token.span)) += '\n';
  const XXH128_hash_t hash = XXH3_128bits(tokens.data(), tokens.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

VerifiedModule detail::Internals::verify(SourceFile source, lint::Options options, std::string_view label) {
  return verify(std::make_shared<const lint::CheckedFile>(std::move(source)), std::move(options), label);
}

VerifiedModule detail::Internals::verify(const std::shared_ptr<const lint::CheckedFile>& file, lint::Options options,
                                         std::string_view label) {
  options.must_stand_alone = true;
  lint::Result result = lint::lint(*file, options);
  for (Diagnostic& diagnostic : result.diagnostics) {
    if (diagnostic.estimate) diagnostic.severity = std::min(diagnostic.severity, Severity::Warning);
  }
  require_no_error(result.diagnostics, label);
  return {file, std::move(result.diagnostics)};
}

VerifiedModule detail::Internals::verify_as_driver(SourceFile source) {
  const auto file = std::make_shared<const lint::CheckedFile>(std::move(source));
  lint::Result result = lint::lint(*file, {.levels = {{"all", Level::Allow}}, .must_stand_alone = true});
  // Only a thread that calls one of these faults, so the module's other kernels run.
  std::erase_if(result.diagnostics, [](const Diagnostic& each) {
    const std::string& name = each.identity.subject;
    return each.rule == "unresolved-extern" && (name.starts_with("cuda") || name.starts_with("__cuda"));
  });
  require_no_error(result.diagnostics, file->source.name());
  return {file, {}};
}

std::string detail::Internals::link(std::span<const LinkInput> inputs) {
  std::deque<lint::CheckedFile> files;
  std::vector<const isa::Module*> modules;
  for (const LinkInput& input : inputs) {
    lint::CheckedFile& file = files.emplace_back(SourceFile(input.name, input.text));
    require_no_error(file.errors, input.name);
    modules.push_back(&file.module);
  }
  return isa::link(modules);
}

VerifiedModule link(std::span<const LinkInput> inputs, const VerifyOptions& options) {
  return verify(detail::Internals::link(inputs), options);
}

VerifiedModule verify(std::string text, const VerifyOptions& options) {
  return detail::Internals::verify(
      SourceFile(options.name, std::move(text)),
      {.levels = options.levels, .ptxas = options.use_ptxas ? lint::find_toolkit_program("ptxas") : std::nullopt},
      options.name);
}

VerifiedModule verify_file(const std::filesystem::path& path, VerifyOptions options) {
  options.name = path.string();
  return verify(read_file(path), options);
}

}  // namespace ptxkit
