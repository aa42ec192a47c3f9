// The protocol counts lines from 0, and characters in units of UTF-16.
#pragma once

#include "ptxkit/diagnostics/source.h"
#include "server/channel.h"

namespace ptxkit::editor {

/// A position past the end of its line, or of the file, stands for that end.
std::uint32_t offset_of(const SourceFile& source, const Json& position);
Span span_of(const SourceFile& source, const Json& range);

std::uint32_t utf16_size(std::string_view text);
Json range_of(const SourceFile& source, Span span);

}  // namespace ptxkit::editor
