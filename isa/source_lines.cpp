#include "ptxkit/isa/source_lines.h"

#include <algorithm>

#include "ptxkit/support/text.h"

namespace ptxkit::isa {
namespace {

constexpr std::size_t kDeepestInlining = 256;
constexpr int kDeepestLibraryCall = 16;

constexpr std::array kToolkitPaths{"/usr/local/cuda*/include/*",
                                   "/opt/cuda*/include/*",
                                   "*/targets/*-linux/include/*",
                                   "*/bin/../include/*",
                                   "*/bin/..//include/*",
                                   "*include/cccl/*",
                                   "*include/crt/*",
                                   "*/nvidia/cu*/include/*",
                                   "/usr/include/cub/*",
                                   "/usr/include/thrust/*",
                                   "/usr/include/cuda*",
                                   "/usr/include/cooperative_groups*",
                                   "/usr/include/sm_*_*.hpp",
                                   "/usr/include/device_*functions.h*"};

// Besides the toolkit's.
constexpr std::array kLibraryPaths{"/usr/include/*",    "/usr/local/include/*", "/usr/lib/*",
                                   "/usr/local/cuda*",  "*/include/c++/*",      "*/lib/clang/*",
                                   "*/site-packages/*", "*/dist-packages/*",    "*triton/language/*",
                                   "/rustc/*",          "*/rustlib/src/*",      "*/.cargo/registry/*"};

}  // namespace

bool is_toolkit_header(const std::string& path) {
  return std::ranges::any_of(kToolkitPaths, [&](const char* each) { return matches(each, path); });
}

SourceLines::SourceLines(const Module& module) {
  if (module.source_files.empty()) return;
  for (const auto& [index, name] : module.source_files) {
    const std::string path(name);
    files_[index] = {name, is_toolkit_header(path) || std::ranges::any_of(kLibraryPaths, [&](const char* each) {
                             return matches(each, path);
                           })};
  }

  const syntax::Tree& tree = *module.tree;
  std::map<std::array<std::uint64_t, 3>, std::uint32_t> latest;
  for (const syntax::Function& function : tree.functions) {
    if (!function.has_body) continue;
    const auto first = static_cast<std::uint32_t>(lines_.size());
    for (const syntax::Statement& statement : slice(tree.statements, function.body)) {
      if (statement.kind != syntax::StatementKind::Loc) continue;
      const std::span<const syntax::Expr> loc = tree.arguments(statement);
      const auto position = [&](int at) {
        return std::array{loc[at].value(), loc[at + 1].value(), loc[at + 2].value()};
      };
      Line line{statement.span.begin, nullptr, static_cast<std::uint32_t>(loc[1].value()),
                static_cast<std::uint32_t>(loc[2].value())};
      if (const auto file = files_.find(loc[0].value()); file != files_.end() && line.line > 0)
        line.file = &file->second;
      // `inlined_at` means the last .loc with that position, which may itself have been inlined.
      if (const auto call = loc.size() > 3 ? latest.find(position(4)) : latest.end(); call != latest.end())
        line.inlined_at = call->second;
      latest[position(0)] = lines_.size();
      lines_.push_back(line);
    }
    bodies_.push_back({function.span, {first, static_cast<std::uint32_t>(lines_.size() - first)}});
  }

  for (const Operand& mention : module.references) {
    if (mention.kind != OperandKind::Function || module.functions[mention.id].is_entry) continue;
    const Body* callee = body_at(module.syntax_of(module.functions[mention.id]).name.begin);
    if (callee != nullptr && callee->first_call == kNone && !callee->span.contains(mention.span.begin))
      bodies_[callee - bodies_.data()].first_call = mention.span.begin;
  }
}

const SourceLines::Body* SourceLines::body_at(std::uint32_t offset) const {
  const auto after = std::ranges::upper_bound(bodies_, offset, {}, [](const Body& body) { return body.span.begin; });
  return after != bodies_.begin() && (after - 1)->span.contains(offset) ? &*(after - 1) : nullptr;
}

std::vector<const SourceLines::Line*> SourceLines::frames_at(const Body& body, std::uint32_t offset) const {
  const std::span<const Line> lines = slice(lines_, body.lines);
  const auto after = std::ranges::upper_bound(lines, offset, {}, &Line::offset);
  std::vector<const Line*> frames;
  std::uint32_t at = after == lines.begin() ? kNone : body.lines.first + (after - lines.begin() - 1);
  for (std::size_t depth = 0; at != kNone && depth < kDeepestInlining; at = lines_[at].inlined_at, ++depth) {
    const Line& line = lines_[at];
    const bool repeats = !frames.empty() && frames.back()->file == line.file && frames.back()->line == line.line;
    if (line.file != nullptr && !repeats) frames.push_back(&line);
  }
  if (frames.empty() && !lines.empty() && lines.front().file != nullptr) frames.push_back(&lines.front());
  return frames;
}

std::optional<SourceOrigin> SourceLines::at(std::uint32_t offset) const {
  const auto is_library = [](const Line* line) { return line->file->is_library; };
  const Body* body = body_at(offset);
  std::vector<const Line*> chosen;
  for (int depth = 0; body != nullptr && depth < kDeepestLibraryCall; ++depth) {
    std::vector<const Line*> frames = frames_at(*body, offset);
    if (depth == 0) chosen = frames;
    std::erase_if(frames, is_library);
    if (!frames.empty()) {
      chosen = std::move(frames);
      break;
    }
    offset = body->first_call;
    body = body_at(offset);
  }
  if (chosen.empty()) return std::nullopt;

  const auto position = [](const Line* line) {
    return SourcePosition{std::string(line->file->name), line->line, line->column};
  };
  SourceOrigin origin{position(chosen.front())};
  std::transform(chosen.begin() + 1, chosen.end(), std::back_inserter(origin.inlined_at), position);
  return origin;
}

}  // namespace ptxkit::isa
