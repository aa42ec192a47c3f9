// Prints the tables of docs/kernel-performance.md, and exits with 1 if a target is missed.
// With --quick, it bounds only the scans.
#include "ptxkit/lint/lint.h"
#include "report.h"

int main(int count, char** words) {
  using namespace ptxkit;
  try {
    counts::Report report;
    counts::add_traffic(report);
    if (lint::find_toolkit_program("ptxas") && lint::find_toolkit_program("nvdisasm")) {
      counts::add_code(report);
      counts::add_bounds(report, count > 1 && std::string_view(words[1]) == "--quick");
    } else {
      fmt::print(stderr, "skipped: the tables of machine code and bounds need ptxas and nvdisasm\n");
    }
    fmt::print("{}", report.text);
    for (const std::string& miss : report.misses) fmt::print(stderr, "missed: {}\n", miss);
    return report.misses.empty() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
