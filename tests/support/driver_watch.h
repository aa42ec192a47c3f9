#pragma once

#include <dlfcn.h>

#include <cstring>

#include "loader/standin/state.h"
#include "ptxkit/ptxkit.h"
#include "support/helpers.h"

namespace ptxkit::test {

/// A fixture. On the stand-in, each test starts afresh and must leave no violation and no leak. On a GPU, `standin` is
/// null.
struct DriverWatch {
  DriverWatch() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    REQUIRE(library != nullptr);
    if (void* find_state = dlsym(library, "standin_state"))
      standin = reinterpret_cast<standin::State* (*)()>(find_state)();
    if (standin != nullptr) *standin = {};
  }

  ~DriverWatch() {
    if (standin == nullptr) return;
    for (const std::string& violation : standin->violations) FAIL_CHECK(violation);
    CHECK(standin->live.empty());
    CHECK(standin->retained == 0);
    CHECK(standin->contexts_pushed == 0);
    CHECK(standin->modes_changed == 0);
  }

  /// Checks that the stand-in, if this is it, was never asked for a call that starts so.
  void check_never_called(std::string_view prefix) const {
    if (standin == nullptr) return;
    CHECK(std::ranges::none_of(standin->calls, [&](const std::string& call) { return call.starts_with(prefix); }));
  }

  template <typename... Arguments>
  void check_last_arguments(const Arguments&... arguments) const {
    const auto bytes = [](const auto& value) {
      const auto view = std::as_bytes(std::span(&value, 1));
      return std::vector<std::byte>(view.begin(), view.end());
    };
    REQUIRE(!standin->launches.empty());
    const bool are_same =
        standin->launches.back().arguments == std::vector<std::vector<std::byte>>{bytes(arguments)...};
    CHECK(are_same);
  }

  standin::State* standin = nullptr;
};

template <typename Signature>
Signature* driver_function(const char* name) {
  return reinterpret_cast<Signature*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

/// A CUDA graph that the loader's caller captures, from its construction to `end`.
class CallersGraph {
 public:
  explicit CallersGraph(const Stream& stream, standin::CaptureMode mode = standin::CaptureMode::Global)
      : stream_(stream.native()) {
    driver_function<int(void*, standin::CaptureMode)>("cuStreamBeginCapture_v2")(stream_, mode);
  }
  CallersGraph(const CallersGraph&) = delete;
  CallersGraph& operator=(const CallersGraph&) = delete;
  ~CallersGraph() {
    if (stream_ != nullptr) end();
    if (graph_ != nullptr) driver_function<int(standin::Graph*)>("cuGraphDestroy")(graph_);
  }

  /// Returns the CUresult.
  int end() {
    return driver_function<int(void*, standin::Graph**)>("cuStreamEndCapture")(std::exchange(stream_, nullptr),
                                                                               &graph_);
  }

 private:
  void* stream_;
  standin::Graph* graph_ = nullptr;
};

using Shape = std::array<unsigned, 3>;

}  // namespace ptxkit::test
