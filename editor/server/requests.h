// The requests about a document, each as the protocol words it.
#pragma once

#include <span>

#include "server/linter_thread.h"

namespace ptxkit::editor {

struct Request {
  const Json& parameters;
  const Workspace& workspace;
  const Document& document;
  const View& view;
  LinterThread& linter;
};

struct RequestKind {
  std::string_view method;
  Json (*answer)(const Request& request);
};

std::span<const RequestKind> document_requests();

/// What the server tells a client that it can do.
Json capabilities();

}  // namespace ptxkit::editor
