#include "origin.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <link.h>

#include <map>
#include <optional>

#include "ptxkit/isa/source_lines.h"
#include "ptxkit/lint/lint.h"
#include "ptxkit/support/process.h"
#include "ptxkit/support/text.h"

namespace ptxkit::dropin {
namespace {

struct CallSite {
  std::filesystem::path file;
  std::uintptr_t offset = 0;
};

// Nothing for a frame in our own libraries, or in one that has been unloaded since.
std::optional<CallSite> site_of(const void* frame) {
  Dl_info symbol{};
  Dl_info ours{};
  link_map* object = nullptr;
  if (dladdr1(frame, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return std::nullopt;
  dladdr(reinterpret_cast<const void*>(&site_of), &ours);
  std::error_code ignored;
  const std::filesystem::path file =
      std::filesystem::canonical(*object->l_name == '\0' ? "/proc/self/exe" : object->l_name, ignored);
  if (file.parent_path() == std::filesystem::canonical(ours.dli_fname, ignored).parent_path()) return std::nullopt;
  return CallSite{file, reinterpret_cast<std::uintptr_t>(frame) - object->l_addr - 1};
}

// For a program without lines, whose functions' names are all that we have.
bool is_toolkit_function(std::string_view name) {
  const std::string_view head = name.substr(0, name.find('('));
  return head.starts_with("cudaError ") || head.starts_with("cudaMalloc") || head.find("thrust::") != head.npos ||
         head.find("cub::") != head.npos;
}

// Empty if the site is in the toolkit's code.
std::string look_up(const CallSite& site) {
  constexpr std::chrono::seconds kTimeout{30};
  const std::string offset = fmt::format("{:#x}", site.offset);
  std::string unnamed = fmt::format("at {}+{}", site.file.filename().string(), offset);
  const std::optional<std::filesystem::path> program = lint::find_toolkit_program("addr2line");
  if (!program) return unnamed;
  std::string answer;
  run_process({*program, "-Cfi", "-e", site.file, offset}, kTimeout, [&](std::string_view part) { answer += part; });
  const std::vector<std::string_view> lines = split(answer, "\n");
  if (lines.empty() || lines.front() == "??") return unnamed;
  // A function and its line, for each inlined call from the innermost.
  for (size_t index = 0; index + 1 < lines.size(); index += 2) {
    const std::string_view function = lines[index];
    const std::string line(lines[index + 1].substr(0, lines[index + 1].find(" (discriminator")));
    if (line.ends_with(":?") || line.ends_with(":0"))
      return is_toolkit_function(function) ? "" : fmt::format("in {} (compile with -g for the line)", quote(function));
    if (!isa::is_toolkit_header(line) && !line.starts_with("/usr/include/"))
      return fmt::format("at {}, in {}", line, quote(function));
  }
  return "";
}

}  // namespace

Origin Origin::here() {
  Origin origin;
  backtrace(origin.frames_.data(), static_cast<int>(origin.frames_.size()));
  return origin;
}

std::string Origin::text() const {
  static std::map<const void*, std::string> known;
  for (const void* frame : frames_) {
    const std::optional<CallSite> site = site_of(frame);
    if (!site) continue;
    if (!known.contains(frame)) known[frame] = look_up(*site);
    if (!known[frame].empty()) return known[frame];
  }
  return "at an unknown place";
}

std::filesystem::path Origin::caller() const {
  for (const void* frame : frames_) {
    if (const std::optional<CallSite> site = site_of(frame)) return site->file;
  }
  return {};
}

}  // namespace ptxkit::dropin
