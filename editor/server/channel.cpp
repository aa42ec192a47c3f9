#include "server/channel.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "ptxkit/diagnostics/source.h"

namespace ptxkit::editor {

std::optional<std::string> Channel::read_line() {
  // Only the end of a line can be a header.
  constexpr std::size_t kKeptBytes = 4096;
  std::string line;
  for (int byte = std::getc(input_); byte != '\n'; byte = std::getc(input_)) {
    if (byte == EOF) return std::nullopt;
    if (byte != '\r') line += static_cast<char>(std::tolower(byte));
    if (line.size() == 2 * kKeptBytes) line.erase(0, kKeptBytes);
  }
  return line;
}

std::optional<Json> Channel::read() {
  constexpr std::string_view kLength = "content-length:";
  std::size_t length = SIZE_MAX;
  for (bool has_header = false;;) {
    const std::optional<std::string> line = read_line();
    if (!line) return std::nullopt;
    if (line->empty() && has_header) break;
    has_header |= !line->empty();
    // After a wrong length, the rest of a body lies before the next header, on its line.
    const std::size_t found = line->rfind(kLength);
    if (found == std::string::npos) continue;
    const std::size_t digits = std::min(line->find_first_not_of(' ', found + kLength.size()), line->size());
    std::from_chars(line->data() + digits, line->data() + line->size(), length);
  }
  if (length > kMaxSourceBytes)
    throw Refusal{Refusal::kParseError, "a message needs a Content-Length of at most 1 GiB"};

  constexpr std::size_t kChunkBytes = 1 << 20;
  std::string body;
  while (body.size() < length) {
    const std::size_t had = body.size(), wanted = std::min(kChunkBytes, length - had);
    body.resize(had + wanted);
    if (std::fread(&body[had], 1, wanted, input_) != wanted) return std::nullopt;
  }
  try {
    return Json::parse(body);
  } catch (const Json::exception& error) {
    throw Refusal{Refusal::kParseError, error.what()};
  }
}

void Channel::write(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::string whole = fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
  const std::scoped_lock lock(writing_);
  std::fwrite(whole.data(), 1, whole.size(), output_);
  std::fflush(output_);
}

}  // namespace ptxkit::editor
