#include "inspect.h"

#include <nlohmann/json.hpp>

#include "exit_status.h"
#include "ptxkit/harness/choose.h"
#include "ptxkit/isa/check.h"
#include "ptxkit/lexer/lexer.h"
#include "ptxkit/lint/lint.h"
#include "ptxkit/parser/parse.h"
#include "ptxkit/parser/print.h"

namespace ptxkit::tools {
namespace {

int show_errors(const std::vector<Diagnostic>& errors) {
  show_diagnostics(errors);
  return errors.empty() ? kClean : kFindings;
}

}  // namespace

int tokenize_command(const InspectRequest& request) {
  const std::string& format = request.format;
  using Json = nlohmann::ordered_json;
  const SourceFile source = SourceFile::read(request.path);
  Reporter reporter(source);
  const std::vector<Token> tokens = tokenize(reporter).tokens;
  if (format == "json") write(stdout, "[");
  for (const Token& token : tokens) {
    const std::uint32_t line = source.line_of(token.span.begin);
    const std::uint32_t column = token.span.begin - source.line_span(line).begin + 1;
    const std::string_view text = value_of(source, token);
    if (format == "json") {
      const Json object{{"kind", name_of(token.kind)}, {"text", text}, {"line", line}, {"column", column}};
      write(stdout,
            (&token == tokens.data() ? "\n" : ",\n") + object.dump(-1, ' ', true, Json::error_handler_t::replace));
    } else {
      write(stdout, fmt::format("{}:{}\t{}\t{}\n", line, column, name_of(token.kind), printable(text)));
    }
  }
  if (format == "json") write(stdout, "\n]\n");
  return show_errors(reporter.take());
}

int expand_command(const ExpandRequest& request) {
  preprocessor::Options options;
  for (const std::string& setting : request.settings) preprocessor::add_setting(options.settings, setting);
  const preprocessor::Expanded expanded = preprocessor::expand(SourceFile::read(request.path), options);
  if (expanded.errors.empty()) write(stdout, expanded.source.text());
  return show_errors(expanded.errors);
}

int dump_command(const InspectRequest& request) {
  const std::string& format = request.format;
  preprocessor::Expanded expanded = harness::read_module(request.path, {request.module, request.entry});
  const SourceFile& source = expanded.source;
  if (!expanded.errors.empty()) return show_errors(expanded.errors);
  if (format == "source") {
    write(stdout, source.text());
    return kClean;
  }
  if (format.starts_with("events")) {
    const lint::CheckedFile file(std::move(expanded));
    lint::Options options;
    if (const auto config = lint::find_config(request.path))
      options.config = std::make_shared<lint::Config>(lint::read_config(*config));
    if (file.errors.empty())
      write(stdout, lint::describe_events(file.module, options,
                                          format == "events" ? lint::EventFormat::Text : lint::EventFormat::Graphviz));
    return show_errors(file.errors);
  }
  Reporter reporter(source);
  const syntax::Tree tree = syntax::parse(reporter);
  write(stdout, format == "cfg"    ? lint::control_flow_graphviz(isa::check(tree, reporter))
                : format == "ptx"  ? syntax::print_ptx(tree)
                : format == "json" ? syntax::dump_json(tree)
                                   : syntax::dump_outline(tree));
  return show_errors(reporter.take());
}

}  // namespace ptxkit::tools
