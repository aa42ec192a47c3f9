#include "compiler.h"

#include <re2/re2.h>

#include "ptxkit/lint/lint.h"
#include "ptxkit/support/process.h"
#include "ptxkit/support/temporary_folder.h"

namespace standin {
namespace {

constexpr int kDefaultShared = 48 * 1024;

struct Declaration {
  std::string name;
  std::size_t bytes = 0;
};

// Those that follow what `start` matches.
std::vector<Declaration> declarations_in(re2::StringPiece code, const std::string& start) {
  const RE2 pattern(start + R"([^,;)]*?\.[usfb](\d+)\s+(?:\.\w+\s+|\d+\s+)*(\w+)(?:\[(\d+)\])?(?:[^\w\[]|$))");
  std::vector<Declaration> found;
  std::size_t bits = 0;
  for (std::string name, count; RE2::FindAndConsume(&code, pattern, &bits, &name, &count);)
    found.push_back({name, bits / 8 * (count.empty() ? 1 : std::stoul(count))});
  return found;
}

}  // namespace

Module compile(const std::string& text, int compute_capability) {
  Module module{.log = "compiled without ptxas"};
  if (const auto ptxas = ptxkit::lint::find_toolkit_program("ptxas")) {
    const ptxkit::TemporaryFolder folder;
    const std::string gpu = "sm_" + std::to_string(compute_capability);
    const bool is_specific = text.find(".target " + gpu + "a") != std::string::npos;
    const auto run = ptxkit::run_process({*ptxas, "-v", "-arch=" + gpu + (is_specific ? "a" : ""),
                                          folder.write("m.ptx", text), "-o", folder.path() / "m.cubin"},
                                         std::chrono::minutes(1));
    module = {run.succeeded(), run.output};
  }
  std::string code = text;
  RE2::GlobalReplace(&code, "//.*", "");
  int shared = 0;
  for (const Declaration& each : declarations_in(code, R"(\.shared)")) shared += static_cast<int>(each.bytes);
  const RE2 entry(R"(\.entry\s+(\w+)\s*\(([^)]*)\))");
  re2::StringPiece rest(code);
  for (std::string name, parameters; RE2::FindAndConsume(&rest, entry, &name, &parameters);) {
    Kernel& kernel = module.kernels[name] = {name, {}, shared, kDefaultShared - shared};
    for (const Declaration& each : declarations_in(parameters, R"(\.param)"))
      kernel.parameter_bytes.push_back(each.bytes);
  }
  for (const Declaration& each : declarations_in(code, R"(\.visible\s+\.(?:global|const))"))
    module.globals[each.name].resize(each.bytes);
  return module;
}

}  // namespace standin
