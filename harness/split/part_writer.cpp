#include "split/part_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptxkit/support/text.h"

namespace ptxkit::harness {
namespace {

bool holds(const isa::Part& part, Span span) {
  return std::ranges::any_of(part.pieces, [&](Span piece) { return piece.contains(span.begin); });
}

}  // namespace

PartWriter::PartWriter(const SourceFile& source, std::filesystem::path way_back)
    : source_(source), way_back_(std::move(way_back)), blocks_(parse_blocks(source)) {
  // A block with a mistake stays as it is, so that it fails in the parts too.
  std::erase_if(blocks_.blocks, [](const Block& block) { return block.has_mistake; });
}

std::optional<std::string> PartWriter::entries_in(const isa::Part& part, const Check& check) const {
  // With no `entry:`, a check belongs to what it stands above. In the header, that is the whole module.
  if (check.entries.empty()) {
    return check.span.begin >= part.pieces.front().end && holds(part, check.span) ? std::optional("") : std::nullopt;
  }
  std::string names;
  for (const Span name : check.entries) {
    if (std::ranges::count(part.kernels, source_.text(name)) > 0) names += fmt::format(" {}", source_.text(name));
  }
  return names.empty() ? std::nullopt : std::optional(names);
}

std::optional<std::string> PartWriter::moved_path(Span path) const {
  std::string_view written = source_.text(path);
  if (written.starts_with('"')) written = written.substr(1, written.size() - 2);
  const std::string moved = (way_back_ / written).generic_string();
  if (!std::ranges::all_of(moved, [](char each) { return each >= ' ' && each <= '~' && each != '"'; }))
    return std::nullopt;
  return moved.find_first_of(" }") == std::string::npos ? moved : fmt::format("\"{}\"", moved);
}

std::string PartWriter::text_of(const Check& check, const Block& block) const {
  std::string text;
  std::uint32_t copied = check.span.begin;
  for (const Span path : block.paths) {
    const std::optional<std::string> moved = check.span.contains(path.begin) ? moved_path(path) : std::nullopt;
    if (!moved) continue;
    text.append(source_.text({copied, path.begin})) += *moved;
    copied = path.end;
  }
  return text.append(source_.text({copied, check.span.end}));
}

std::string PartWriter::text_of(const Block& block, const isa::Part& part) const {
  std::string checks;
  std::string entries;
  Span launch;
  for (const Check& check : block.checks) {
    const std::optional<std::string> names = entries_in(part, check);
    if (!names) continue;
    if (std::exchange(entries, *names) != *names) checks += "\n// entry:" + entries;
    if (std::holds_alternative<Case>(check.what) && std::exchange(launch, check.launch).begin != check.launch.begin) {
      checks += fmt::format("\n// {}", source_.text(launch));
    }
    checks += "\n// " + text_of(check, block);
  }
  const bool is_in_place = holds(part, block.span);
  std::string text;
  // The description may also be that of the kernel or the file, and may hold comments for the linter.
  for (const std::string_view line : split(source_.text(block.description), "\r\n")) {
    if (line.find("//") == std::string_view::npos) continue;
    const bool is_for_linter = line.find("ptxlint:") != std::string_view::npos;
    if (is_in_place || (!checks.empty() && !is_for_linter)) text += fmt::format("{}\n", line);
  }
  if (!checks.empty()) {
    const std::string tags =
        blocks_.tags.empty() ? "" : fmt::format("\n// tags {{ {} }}", fmt::join(blocks_.tags, " "));
    text += fmt::format("// =={}{}\n", tags, checks);
  }
  for (const std::string_view line : split(source_.text({block.description.end, block.span.end}), "\r\n")) {
    if (is_in_place && line.find("ptxlint:") != std::string_view::npos) text += fmt::format("{}\n", line);
  }
  // Two blocks that touch would be read as one.
  if (is_in_place && !text.empty()) text.pop_back();
  return is_in_place || text.empty() ? text : fmt::format("\n{}\n", text);
}

std::string PartWriter::text_of(const isa::Part& part) const {
  std::string text;
  auto block = blocks_.blocks.begin();
  std::uint32_t copied = 0;
  for (const Span piece : part.pieces) {
    copied = std::max(copied, piece.begin);
    for (; block != blocks_.blocks.end() && block->span.begin < piece.end; ++block) {
      if (block->span.begin >= copied) text += source_.text({copied, block->span.begin});
      text += text_of(*block, part);
      copied = std::max(copied, block->span.end);
    }
    if (copied < piece.end) text += source_.text({copied, piece.end});
  }
  for (; block != blocks_.blocks.end(); ++block) text += text_of(*block, part);
  return text;
}

void PartWriter::warn(std::span<const isa::Part> parts, std::vector<Diagnostic>& warnings) const {
  for (const Diagnostic& mistake : blocks_.mistakes) warnings.emplace_back(mistake).severity = Severity::Warning;
  for (const Block& block : blocks_.blocks) {
    for (const Check& check : block.checks) {
      if (std::ranges::any_of(parts, [&](const isa::Part& part) { return entries_in(part, check).has_value(); }))
        continue;
      warnings.push_back(
          isa::split_warning(source_, check.span, "no part gets this test", "name its kernel with 'entry:'"));
    }
    for (const Span path : block.paths) {
      if (moved_path(path)) continue;
      warnings.push_back(isa::split_warning(
          source_, path, "the parts keep this path as it is, because the way to it from their folder is not ASCII",
          "copy the file beside the parts"));
    }
  }
}

}  // namespace ptxkit::harness
