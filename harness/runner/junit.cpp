#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "ptxkit/support/files.h"
#include "ptxkit/support/text.h"
#include "runner/verdicts.h"

namespace ptxkit::harness {
namespace {

// Another tool's report, or one that was cut short, is of the kind too.
bool is_junit(std::string_view start) {
  pugi::xml_document document;
  document.load_buffer(start.data(), start.size());
  const std::string_view root = document.document_element().name();
  const std::size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return (root == "testsuites" || root == "testsuite") && start[first] == '<';
}

constexpr FileKind kJunitReport{"a JUnit report", is_junit};

void set(pugi::xml_node node, const char* name, std::string_view text) {
  node.append_attribute(name) = printable(text).c_str();
}

void add_totals(pugi::xml_node node, std::span<const TestResult> results) {
  double seconds = 0;
  for (const TestResult& result : results) seconds += result.seconds;
  set(node, "tests", std::to_string(results.size()));
  set(node, "failures", std::to_string(count_of(results, Outcome::Failed)));
  set(node, "errors", "0");
  set(node, "skipped", std::to_string(count_of(results, Outcome::Skipped)));
  set(node, "time", fmt::format("{:.3f}", seconds));
}

void add_case(pugi::xml_node node, const TestResult& result) {
  set(node, "name", result.name);
  set(node, "classname", result.file);
  set(node, "file", result.file);
  set(node, "line", std::to_string(result.line));
  set(node, "time", fmt::format("{:.3f}", result.seconds));
  const Verdict& verdict = result.verdict;
  if (verdict.outcome != Outcome::Passed) {
    pugi::xml_node why = node.append_child(verdict.outcome == Outcome::Failed ? "failure" : "skipped");
    set(why, "message", verdict.reason);
    why.text() = fmt::format("{}\n{}", printable(verdict.reason), verdict.detail).c_str();
  }
  if (!verdict.warnings.empty()) node.append_child("system-err").text() = verdict.warnings.c_str();
}

std::string render_junit(std::span<const TestResult> results) {
  std::map<std::string_view, std::vector<TestResult>> files;
  for (const TestResult& result : results) files[result.file].push_back(result);
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  add_totals(root, results);
  for (const auto& [file, tests] : files) {
    pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", file);
    add_totals(suite, tests);
    for (const TestResult& test : tests) add_case(suite.append_child("testcase"), test);
  }
  std::ostringstream text;
  document.save(text, "  ");
  // A path need not be UTF-8, and XML must. The JSON library replaces what is not.
  using Json = nlohmann::json;
  return Json::parse(Json(text.str()).dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

void check_junit_output(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs) {
  check_output(path, kJunitReport, inputs);
}

void write_junit(const std::filesystem::path& path, std::span<const TestResult> results) {
  write_file(path, render_junit(results), kJunitReport);
}

}  // namespace ptxkit::harness
