#pragma once

#include <unordered_map>

#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// By the path that a `.file` gives.
bool is_toolkit_header(const std::string& path);

/// What a module's `.loc` directives say of each place in its text.
class SourceLines {
 public:
  explicit SourceLines(const Module& module);

  /// The innermost line that the author can change: code of the toolkit or a standard library is laid to the line that
  /// inlined or called it. Code without a line of its own gets that of its function.
  [[nodiscard]] std::optional<SourceOrigin> at(std::uint32_t offset) const;

 private:
  struct File {
    std::string_view name;
    bool is_library = false;
  };
  struct Line {
    std::uint32_t offset = 0;
    const File* file = nullptr;  // Null for a .loc that names no line.
    std::uint32_t line = 0;
    std::uint32_t column = 0;
    std::uint32_t inlined_at = kNone;
  };
  struct Body {
    Span span;
    Range lines;
    std::uint32_t first_call = kNone;  // An offset.
  };

  [[nodiscard]] const Body* body_at(std::uint32_t offset) const;
  /// The innermost first.
  [[nodiscard]] std::vector<const Line*> frames_at(const Body& body, std::uint32_t offset) const;

  std::unordered_map<std::uint64_t, File> files_;
  std::vector<Line> lines_;
  std::vector<Body> bodies_;  // One for each of the tree's functions that has one, in order.
};

}  // namespace ptxkit::isa
