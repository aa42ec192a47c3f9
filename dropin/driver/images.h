// From what a program hands over to verified PTX.
#pragma once

#include <functional>

#include "abi/types.h"
#include "ptxkit/loader/verify.h"

namespace ptxkit::dropin {

/// The PTX that suits the device best, or several to be linked. Refuses an image that has none, and says what to do.
std::vector<LinkInput> ptx_in(std::string_view bytes, const std::string& name);
VerifiedModule verified(std::vector<LinkInput> inputs);
std::string contents_of(const char* path);

/// The options of a compilation. Those that tune the code mean nothing to the emulator.
class JitLog {
 public:
  JitLog() = default;
  JitLog(unsigned count, const int* options, void** values);

  /// Reports what the body throws, to the user and in the program's buffer, and refuses.
  void run(const std::function<void()>& body) const;

 private:
  struct Text {
    char* room = nullptr;
    size_t room_bytes = 0;
    void** written_bytes = nullptr;

    void set(std::string_view text) const;
  };

  Text information_, errors_;
};

}  // namespace ptxkit::dropin
