#include "format_files.h"

#include "exit_status.h"
#include "ptxkit/editor/format.h"
#include "ptxkit/lint/inputs.h"

namespace ptxkit::tools {
namespace {

int format_file(const FormatRequest& request, const std::filesystem::path& path) {
  const std::string before = read_file(path);
  const SourceFile source(path == "-" ? request.stdin_name : path.string(), before);
  const editor::Formatted formatted = editor::format(source);
  const bool has_errors = !formatted.errors.empty(), changes = !has_errors && formatted.text != before;
  // An editor replaces its text with what is printed.
  if (path == "-" && !request.only_checks) write(stdout, has_errors ? before : formatted.text);
  if (has_errors) {
    show_diagnostics(formatted.errors);
    remark("ptxkit", fmt::format("{} has syntax errors, so it is left as it is", source.name()));
    return kFindings;
  }
  if (changes && request.only_checks) write(stdout, fmt::format("would reformat {}\n", printable(source.name())));
  if (changes && !request.only_checks && path != "-") write_file(path, formatted.text, kAnyFile);
  return changes && request.only_checks ? kFindings : kClean;
}

}  // namespace

int format_command(const FormatRequest& request) {
  const lint::Inputs inputs = lint::find_inputs(request.paths, true);
  for (const std::string& each : inputs.remarks) remark("ptxkit", each);
  for (const std::string& problem : inputs.problems) complain("ptxkit", problem);
  int status = inputs.problems.empty() ? kClean : kCouldNotRun;
  for (const std::filesystem::path& path : inputs.files) {
    try {
      status = std::max(status, format_file(request, path));
    } catch (const Error& error) {
      complain("ptxkit", error.what());
      status = kCouldNotRun;
    }
  }
  return status;
}

}  // namespace ptxkit::tools
