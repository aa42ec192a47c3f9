// The life of a connection, and the changes to its documents. Requests are answered at once, in order.
#include "ptxkit/editor/server.h"

#include <fmt/format.h>

#include "ptxkit/support/text.h"
#include "server/positions.h"
#include "server/requests.h"

namespace ptxkit::editor {
namespace {

class Server {
 public:
  Server(std::FILE* input, std::FILE* output) : channel_(input, output) {}

  bool run() {
    while (!has_exited_) {
      try {
        const std::optional<Json> message = channel_.read();
        if (!message) break;
        take(*message);
      } catch (const Refusal& refusal) {
        channel_.refuse(nullptr, refusal);
      }
    }
    return stage_ == Stage::ShutDown;
  }

 private:
  enum class Stage : std::uint8_t { Starting, Running, ShutDown };

  void take(const Json& message) {
    const auto field = [&](const char* name) -> const Json& {
      static const Json missing;
      return message.contains(name) ? message.at(name) : missing;
    };
    const Json& id = field("id");
    if (!id.is_null() && !id.is_number() && !id.is_string())
      throw Refusal{Refusal::kInvalidRequest, "an id is a number or a string"};
    if (!field("method").is_string()) {
      const bool is_response = message.contains("result") || message.contains("error");
      if (!is_response) channel_.refuse(id, {Refusal::kInvalidRequest, "a message is an object with a method"});
      return;
    }
    const std::string method = field("method");
    const auto fail = [&](const Refusal& refusal) {
      if (!id.is_null()) return channel_.refuse(id, refusal);
      // A notification has no answer to carry it.
      channel_.notify("window/showMessage",
                      {{"type", 1}, {"message", fmt::format("ptxkit: {}: {}", method, refusal.message)}});
    };
    try {
      id.is_null() ? note(method, field("params")) : channel_.answer(id, answer(method, field("params")));
    } catch (const Refusal& refusal) {
      fail(refusal);
    } catch (const Json::exception& error) {
      fail({Refusal::kInvalidParams, error.what()});
    } catch (const std::exception& error) {
      fail({Refusal::kRequestFailed, error.what()});
    }
  }

  static std::string uri_in(const Json& parameters) { return parameters.at("textDocument").at("uri"); }

  Json answer(const std::string& method, const Json& parameters) {
    if (stage_ == Stage::Starting) {
      if (method != "initialize") throw Refusal{Refusal::kNotInitialized, "the first request must be 'initialize'"};
      stage_ = Stage::Running;
      return {{"capabilities", capabilities()}, {"serverInfo", {{"name", "ptxkit"}, {"version", PTXKIT_VERSION}}}};
    }
    if (stage_ == Stage::ShutDown || method == "initialize")
      throw Refusal{Refusal::kInvalidRequest,
                    stage_ == Stage::ShutDown ? "the server has been shut down" : "the server is running already"};
    if (method == "shutdown") {
      linter_.wait_until_idle();
      stage_ = Stage::ShutDown;
      return nullptr;
    }
    const auto kind = std::ranges::find(document_requests(), method, &RequestKind::method);
    if (kind == document_requests().end())
      throw Refusal{Refusal::kMethodNotFound, "there is no request " + quote(method)};
    const std::string uri = uri_in(parameters);
    return kind->answer({parameters, workspace_, workspace_.document(uri), workspace_.view_of(uri), linter_});
  }

  // The protocol lets a server ignore notifications that it does not know.
  void note(const std::string& method, const Json& parameters) {
    has_exited_ = method == "exit";
    if (stage_ != Stage::Running) return;
    if (method == "textDocument/didOpen") {
      const Json& opened = parameters.at("textDocument");
      workspace_.open(uri_in(parameters), opened.value("version", 0), opened.at("text"));
      lint_after_change_to(uri_in(parameters));
    } else if (method == "textDocument/didChange") {
      change(uri_in(parameters), parameters.at("textDocument").value("version", 0), parameters.at("contentChanges"));
    } else if (method == "textDocument/didClose") {
      workspace_.close(uri_in(parameters));
      linter_.forget(uri_in(parameters));
      lint_after_change_to(uri_in(parameters));
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      workspace_.find_modules();
      for (const auto& [uri, document] : workspace_.documents()) linter_.submit(workspace_, uri);
    }
  }

  // All of the changes, or none.
  void change(const std::string& uri, std::int64_t version, const Json& changes) {
    std::string text(workspace_.document(uri).source->text());
    for (const Json& each : changes) {
      const Span span = each.contains("range") ? span_of(SourceFile("", text), each.at("range"))
                                               : Span{0, static_cast<std::uint32_t>(text.size())};
      text.replace(span.begin, span.size(), each.at("text").get_ref<const std::string&>());
    }
    workspace_.replace(uri, version, std::move(text));
    lint_after_change_to(uri);
  }

  // An include is part of other documents, and is linted through them.
  void lint_after_change_to(const std::string& changed) {
    if (workspace_.documents().contains(changed)) linter_.submit(workspace_, changed);
    for (const auto& [uri, document] : workspace_.documents()) {
      const bool may_depend = changed.ends_with(".inc") ? written_dialect_of(*document.source) == Dialect::Expandable
                                                        : workspace_.uri_for(document.module_path) == changed;
      if (uri != changed && may_depend) linter_.submit(workspace_, uri);
    }
  }

  Channel channel_;
  Workspace workspace_;
  LinterThread linter_{channel_};
  Stage stage_ = Stage::Starting;
  bool has_exited_ = false;
};

}  // namespace

bool serve(std::FILE* input, std::FILE* output) { return Server(input, output).run(); }

}  // namespace ptxkit::editor
