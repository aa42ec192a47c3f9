#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "ptxkit/diagnostics/diagnostic.h"
#include "ptxkit/support/files.h"

namespace ptxkit {

/// Byte offsets into a source file; `end` is exclusive.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin == end; }
  [[nodiscard]] bool contains(std::uint32_t offset) const { return begin <= offset && offset < end; }
};

/// The largest source file. It keeps every offset and index within 32 bits.
inline constexpr std::size_t kMaxSourceBytes = std::size_t{1} << 30;

struct SourceMap;

/// A named text, followed in memory by a NUL that the lexer uses as its sentinel.
class SourceFile {
 public:
  /// Drops trailing NUL bytes, which the driver accepts and NVRTC leaves in its output. An expanded text has a map.
  SourceFile(std::string name, std::string text, std::shared_ptr<const SourceMap> map = nullptr);
  static SourceFile read(const std::filesystem::path& path);

  SourceFile(SourceFile&& other) noexcept
      : name_(std::move(other.name_)), text_(std::move(other.text_)), map_(std::move(other.map_)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view text(Span span) const { return {text_.data() + span.begin, span.size()}; }

  [[nodiscard]] std::uint32_t line_of(std::uint32_t offset) const;
  /// The line without its ending. Numbers out of range give the nearest line.
  [[nodiscard]] Span line_span(std::uint32_t line) const;

  // Lines and spans are those of the text. What follows is as the user wrote it, which differs if it was expanded.
  [[nodiscard]] const SourceMap* map() const { return map_.get(); }
  [[nodiscard]] Place place(Span span) const;
  [[nodiscard]] const std::string& name_at(Span span) const;
  [[nodiscard]] std::uint32_t written_line_of(std::uint32_t offset) const;
  /// Equal for the copies that the trips of a loop make of one token.
  [[nodiscard]] std::uint64_t origin_of(std::uint32_t offset) const;

 private:
  [[nodiscard]] const std::vector<std::uint32_t>& line_starts() const;

  std::string name_;
  std::string text_;
  std::shared_ptr<const SourceMap> map_;
  // Built on first use: a clean file never needs line numbers.
  mutable std::once_flag lines_indexed_;
  mutable std::vector<std::uint32_t> line_starts_;
};

}  // namespace ptxkit
