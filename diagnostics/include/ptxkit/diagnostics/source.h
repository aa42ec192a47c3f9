#pragma once

#include <cstdint>
#include <filesystem>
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

/// A named text, followed in memory by a NUL that the lexer uses as its sentinel.
class SourceFile {
 public:
  /// Drops trailing NUL bytes, which the driver accepts and NVRTC leaves in its output.
  SourceFile(std::string name, std::string text);
  static SourceFile read(const std::filesystem::path& path);

  SourceFile(SourceFile&& other) noexcept : name_(std::move(other.name_)), text_(std::move(other.text_)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view text(Span span) const { return {text_.data() + span.begin, span.size()}; }

  [[nodiscard]] std::uint32_t line_of(std::uint32_t offset) const;
  /// The line without its ending. Numbers out of range give the nearest line.
  [[nodiscard]] Span line_span(std::uint32_t line) const;
  [[nodiscard]] Place place(Span span) const;

 private:
  [[nodiscard]] const std::vector<std::uint32_t>& line_starts() const;

  std::string name_;
  std::string text_;
  // Built on first use: a clean file never needs line numbers.
  mutable std::once_flag lines_indexed_;
  mutable std::vector<std::uint32_t> line_starts_;
};

}  // namespace ptxkit
