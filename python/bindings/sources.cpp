// Reading, linting and verifying PTX. Findings cross as ptxlint's JSON, so that both have the same fields.
#include <nanobind/stl/tuple.h>

#include "bindings.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/lexer/lexer.h"
#include "ptxkit/loader/internals.h"
#include "ptxkit/support/text.h"
#include "ptxkit/support/workers.h"

namespace ptxkit::python {
namespace {

using LaunchExtent = std::optional<std::array<std::uint32_t, 3>>;

lint::Options options_from(const std::vector<std::pair<std::string, Level>>& levels,
                           const std::vector<std::string>& gpus, const std::optional<std::string>& ptxas) {
  lint::Options options{.ptxas = ptxas ? lint::find_toolkit_program(*ptxas) : std::nullopt, .jobs = core_count()};
  for (const auto& [rule, level] : levels) options.levels.push_back({rule, level});
  for (const std::string& name : gpus) {
    const std::optional<isa::Target> gpu = isa::Target::parse_newer(name);
    if (!gpu) throw Error("unknown GPU " + quote(name) + "; write it like sm_80 or sm_90a");
    options.gpus.push_back(*gpu);
  }
  return options;
}

void set_launch(lint::Options& options, const LaunchExtent& block, const LaunchExtent& cluster, std::uint64_t shared) {
  options.config = std::make_shared<lint::Config>(
      lint::Config{.launches = {{.block = block, .cluster = cluster, .shared_bytes = shared}}});
}

std::string lint_text(const nb::bytes& name, const nb::bytes& text, const lint::Options& options) {
  SourceFile source(text_from(name), text_from(text));
  const nb::gil_scoped_release released;
  return render_json(lint::lint(lint::CheckedFile(std::move(source), options.gpus), options).diagnostics);
}

VerifiedModule verify_text(const nb::bytes& name, const nb::bytes& text, const lint::Options& options) {
  const std::string label = text_from(name);
  SourceFile source(label, text_from(text));
  const nb::gil_scoped_release released;
  return detail::Internals::verify(std::move(source), options, label);
}

auto tokens_of(const nb::bytes& text) {
  const SourceFile source("", text_from(text));
  Reporter reporter(source);
  std::vector<std::tuple<std::string_view, nb::bytes, std::uint32_t, std::uint32_t>> tokens;
  for (const Token& token : tokenize(reporter).tokens) {
    const std::uint32_t line = source.line_of(token.span.begin);
    tokens.emplace_back(name_of(token.kind), bytes_from(value_of(source, token)), line,
                        token.span.begin - source.line_span(line).begin + 1);
  }
  return tokens;
}

}  // namespace

void bind_sources(nb::module_& module) {
  nb::enum_<Level>(module, "Level")
      .value("allow", Level::Allow)
      .value("warn", Level::Warn)
      .value("deny", Level::Deny)
      .value("forbid", Level::Forbid);
  nb::class_<lint::Options>(module, "Options")
      .def("set_launch", set_launch, nb::arg("block"), nb::arg("cluster").none(), nb::arg("shared"));
  nb::class_<VerifiedModule>(module, "VerifiedModule")
      .def_prop_ro("text", [](const VerifiedModule& self) { return bytes_from(self.text()); })
      .def_prop_ro("diagnostics", [](const VerifiedModule& self) { return render_json(self.diagnostics()); })
      .def_prop_ro("hash", &VerifiedModule::hash);
  module.def("options", options_from, nb::arg("levels"), nb::arg("gpus"), nb::arg("ptxas").none());
  module.def("read", [](const nb::bytes& path) { return bytes_from(read_file(text_from(path))); });
  module.def("lint", lint_text);
  module.def("verify", verify_text);
  module.def("tokenize", tokens_of);
}

}  // namespace ptxkit::python
