// The tables of operations in docs/kernels.md are made here, from the schemas.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptxkit/kernels/schema.h"
#include "ptxkit/support/files.h"
#include "ptxkit/support/text.h"
#include "support/catch.h"

namespace ptxkit::test {
namespace {

std::vector<std::string> texts_of(const std::vector<kernels::Extent>& extents) {
  std::vector<std::string> texts;
  texts.reserve(extents.size());
  for (const kernels::Extent& extent : extents) texts.emplace_back(extent.text);
  return texts;
}

// "2^20" or "2^31 - 256" for a large one.
std::string limit_text(std::uint64_t limit) {
  if (limit <= 4096) return std::to_string(limit);
  const std::uint64_t power = std::bit_ceil(limit);
  return fmt::format("2^{}{}", std::countr_zero(power), power == limit ? "" : fmt::format(" - {}", power - limit));
}

std::string sizes_cell(const kernels::Schema& schema) {
  std::vector<std::string> all;
  for (const kernels::Dimension& dimension : schema.dimensions) {
    std::vector<std::string> rules;
    if (!dimension.choices.empty()) rules.push_back("= " + one_of(texts_of(dimension.choices)));
    if (!dimension.rule.empty()) rules.push_back(fmt::format("is {}", dimension.rule));
    if (dimension.step > 1) rules.push_back(fmt::format("is a positive multiple of {}", dimension.step));
    if (dimension.least > 0) rules.push_back(fmt::format("≥ {}", dimension.least));
    if (dimension.most < INT32_MAX) rules.push_back("≤ " + limit_text(dimension.most));
    if (!rules.empty()) all.push_back(fmt::format("{} {}", dimension.name, fmt::join(rules, " and ")));
  }
  return fmt::to_string(fmt::join(all, "; "));
}

// Neighbours that differ only in name share their description.
std::string tensors_cell(const kernels::Schema& schema, bool is_written) {
  std::string cell, last;
  for (const kernels::TensorSchema& tensor : schema.tensors) {
    if (tensor.is_written() != is_written || tensor.presence == kernels::Presence::Refused) continue;
    std::string form = fmt::format(" {}{} [{}]", name_of(tensor.type), tensor.bf16_offset ? " or bf16" : "",
                                   fmt::join(texts_of(tensor.shape), ", "));
    if (tensor.alignment == bytes_of(tensor.type))
      form += "°";
    else if (tensor.alignment < kernels::kWideBytes)
      form += fmt::format(" aligned to {}", tensor.alignment);
    if (tensor.presence == kernels::Presence::UnlessBatch) form += " or a batch";
    if (tensor.direction == kernels::Direction::Update) form += " in place";
    if (!tensor.leader.empty()) form += fmt::format(" with `{}`", tensor.leader);
    if (!tensor.may_replace.empty()) form += fmt::format(", may be `{}`", tensor.may_replace);
    if (!cell.empty()) cell += form == last ? ", " : last + "<br>";
    cell += fmt::format("`{}`{}", tensor.name, tensor.presence == kernels::Presence::Optional ? "?" : "");
    last = form;
  }
  return cell + last;
}

std::string scalars_cell(const kernels::Schema& schema) {
  std::vector<std::string> all;
  for (const kernels::ScalarSchema& scalar : schema.scalars) {
    all.push_back(fmt::format("`{}` = {:g}", scalar.name, scalar.default_value));
    if (scalar.least) all.back() += fmt::format(", an integer ≥ {}", *scalar.least);
  }
  return fmt::to_string(fmt::join(all, "<br>"));
}

std::string operation_tables() {
  std::string overview = "| operation | computes | sizes |\n| --- | --- | --- |\n";
  std::string arguments = "| operation | reads | writes | scalars |\n| --- | --- | --- | --- |\n";
  for (const kernels::Schema& schema : kernels::all_schemas()) {
    overview +=
        fmt::format("| [`{}`](../ptx/{}) | {} | {} |\n", schema.name, schema.file, schema.summary, sizes_cell(schema));
    arguments += fmt::format("| `{}` | {} | {} | {} |\n", schema.name, tensors_cell(schema, false),
                             tensors_cell(schema, true), scalars_cell(schema));
  }
  return overview + "\n" + arguments;
}

}  // namespace

TEST_CASE("the manual's tables of operations are current", "[manual]") {
  const std::filesystem::path path = std::filesystem::path(PTXKIT_SOURCE_DIR) / "docs/kernels.md";
  std::string page = read_file(path);
  const std::size_t begin = page.find("| operation |", page.find("<!-- Generated"));
  const std::size_t end = page.find("\n<!-- End", begin);
  REQUIRE(end != std::string::npos);
  page.replace(begin, end - begin, operation_tables());
  if (std::getenv("PTXKIT_UPDATE_DOCS") != nullptr) write_file(path, page, kAnyFile);
  CHECK(read_file(path) == page);
}

}  // namespace ptxkit::test
