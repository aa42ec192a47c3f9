#include "ptxkit/support/uri.h"

#include <fmt/format.h>

#include <cctype>
#include <charconv>

namespace ptxkit {

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != std::string_view::npos;
    uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

std::string path_of_uri(std::string_view uri) {
  constexpr std::string_view kScheme = "file://";
  if (!uri.starts_with(kScheme)) return std::string(uri);
  std::string path;
  for (std::size_t at = uri.find('/', kScheme.size()); at < uri.size(); ++at) {
    const std::string_view digits = uri.substr(at + 1, 2);
    unsigned char byte = uri[at];
    if (byte == '%' && !digits.empty())
      at += std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin();
    path += static_cast<char>(byte);
  }
  return path;
}

}  // namespace ptxkit
