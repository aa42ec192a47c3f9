// JSON-RPC messages, each behind a Content-Length header.
#pragma once

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>

namespace ptxkit::editor {

using Json = nlohmann::json;

/// A request's failure, with the protocol's code.
struct Refusal {
  enum Code : std::int32_t {
    kParseError = -32700,
    kInvalidRequest = -32600,
    kMethodNotFound = -32601,
    kInvalidParams = -32602,
    kNotInitialized = -32002,
    kRequestFailed = -32803,
  };

  Code code;
  std::string message;
};

class Channel {
 public:
  Channel(std::FILE* input, std::FILE* output) : input_(input), output_(output) {}

  /// Nothing once the input ends. Throws a Refusal for what is no message, and can then be called again.
  std::optional<Json> read();

  /// Any thread may call these.
  void answer(const Json& id, Json result) { write({{"id", id}, {"result", std::move(result)}}); }
  void refuse(const Json& id, const Refusal& refusal) {
    write({{"id", id}, {"error", {{"code", refusal.code}, {"message", refusal.message}}}});
  }
  void notify(std::string_view method, Json parameters) {
    write({{"method", method}, {"params", std::move(parameters)}});
  }

 private:
  std::optional<std::string> read_line();
  void write(Json message);

  std::FILE* input_;
  std::FILE* output_;
  std::mutex writing_;
};

}  // namespace ptxkit::editor
