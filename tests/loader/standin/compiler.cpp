#include "compiler.h"

#include <regex>

#include "ptxkit/lint/lint.h"
#include "ptxkit/lint/process.h"
#include "ptxkit/lint/temporary_folder.h"

namespace standin {
namespace {

constexpr int kDefaultShared = 48 * 1024;

template <typename Action>
void for_each_match(const std::string& text, const std::string& pattern, const Action& action) {
  const std::regex expression(pattern);
  for (std::sregex_iterator match(text.begin(), text.end(), expression); match != std::sregex_iterator(); ++match)
    action(*match);
}

// Groups: the bits of an element, the name, the number of elements.
std::string declaration_in(const std::string& space) {
  return "\\." + space + R"([^,;)]*?\.[usfb](\d+)\s+(?:\.\w+\s+|\d+\s+)*(\w+)(?:\[(\d+)\])?(?!\w|\[))";
}

std::size_t bytes_of(const std::smatch& declaration) {
  return std::stoul(declaration[1]) / 8 * (declaration[3].matched ? std::stoul(declaration[3]) : 1);
}

}  // namespace

Module compile(const std::string& text, int compute_capability) {
  Module module{.log = "compiled without ptxas"};
  if (const auto ptxas = ptxkit::lint::find_toolkit_program("ptxas")) {
    const ptxkit::lint::TemporaryFolder folder;
    const auto run = ptxkit::lint::run_process({*ptxas, "-v", "-arch=sm_" + std::to_string(compute_capability),
                                                folder.write("m.ptx", text), "-o", folder.path() / "m.cubin"},
                                               std::chrono::minutes(1));
    module = {run.succeeded(), run.output};
  }
  const std::string code = std::regex_replace(text, std::regex("//.*"), "");
  int shared = 0;
  for_each_match(code, declaration_in("shared"),
                 [&](const std::smatch& each) { shared += static_cast<int>(bytes_of(each)); });
  for_each_match(code, R"(\.entry\s+(\w+)\s*\(([^)]*)\))", [&](const std::smatch& entry) {
    Kernel& kernel = module.kernels[entry[1]] = {entry[1], {}, shared, kDefaultShared - shared};
    for_each_match(entry[2], declaration_in("param"),
                   [&](const std::smatch& each) { kernel.parameter_bytes.push_back(bytes_of(each)); });
  });
  for_each_match(code, R"(\.visible\s+)" + declaration_in("(?:global|const)"),
                 [&](const std::smatch& each) { module.globals[each[2]].resize(bytes_of(each)); });
  return module;
}

}  // namespace standin
