#include "reports.h"

#include <fmt/format.h>

#include <fstream>

#include "abi/exporting.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/lint/report.h"
#include "ptxkit/support/text.h"
#include "state.h"

namespace ptxkit::dropin {
namespace {

std::mutex output_lock;
std::string held_output;

void show(std::string text, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) text += fmt::format("ptxkit: note: {}\n", printable(note));
  release_output();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

void complain(std::string_view message, const std::vector<std::string>& notes) {
  show(fmt::format("ptxkit: error: {}\n", printable(message)), notes);
}

void complain(const Error& error, const std::vector<std::string>& notes) {
  if (error.diagnostics().empty()) return complain(error.what(), notes);
  const std::string_view what = error.what();
  std::string text = fmt::format("ptxkit: error: {}\n", what.substr(0, what.find('\n')));
  for (const lint::Entry& entry : lint::entries_for(error.diagnostics()))
    text += render_text(entry.diagnostic, wants_color(stderr), entry.repeats);
  if (text.ends_with("\n\n")) text.pop_back();
  show(std::move(text), notes);
}

void refuse(Result result, std::string_view message, const std::vector<std::string>& notes) {
  complain(message, notes);
  throw Refusal{result};
}

void record_fault() {
  if (const std::string& path = emulated().settings.verdict_file; !path.empty()) std::ofstream{path};
}

void hold_output(std::string_view text) {
  const std::scoped_lock lock(output_lock);
  held_output += text;
}

void release_output() {
  const std::scoped_lock lock(output_lock);
  if (held_output.empty()) return;
  std::fwrite(held_output.data(), 1, held_output.size(), stdout);
  std::fflush(stdout);
  held_output.clear();
}

}  // namespace ptxkit::dropin
