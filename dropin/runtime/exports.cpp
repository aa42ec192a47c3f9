// The C functions of libcudart. This is the one file that is compiled for each major version.
#include "abi/runtime_gaps.h"
#include "entry.h"

namespace ptxkit::dropin::runtime {

const int runtime_version = PTXKIT_RUNTIME_VERSION;

struct ChannelFormat {
  int x, y, z, w, kind;
};

extern "C" {

#define PTXKIT_RESOLVED(type, name) resolved(name)
#define PTXKIT_DEFINE_CALL(symbol, is_per_thread, needs, checked, function, ...)             \
  Result symbol(PTXKIT_EACH(PTXKIT_PARAMETER, __VA_ARGS__)) {                                \
    const auto body = [&] { checked(function(PTXKIT_EACH(PTXKIT_RESOLVED, __VA_ARGS__))); }; \
    return enter(Needs::needs, is_per_thread, std::cref(body));                              \
  }
#define PTXKIT_OWN(symbol, twin, needs, ...) PTXKIT_WITH_TWIN_##twin(PTXKIT_DEFINE_CALL, symbol, needs, , __VA_ARGS__)
#define PTXKIT_FORWARDED(symbol, twin, needs, ...) \
  PTXKIT_WITH_TWIN_##twin(PTXKIT_DEFINE_CALL, symbol, needs, check, __VA_ARGS__)
#define PTXKIT_DEFINE_RUNTIME_GAP(symbol, twin) \
  PTXKIT_WITH_TWIN_##twin(PTXKIT_DEFINE_LACKING, symbol, #symbol, remember)

PTXKIT_RUNTIME_CALLS(PTXKIT_OWN, PTXKIT_FORWARDED)
PTXKIT_RUNTIME_GAPS(PTXKIT_DEFINE_RUNTIME_GAP)
#if PTXKIT_RUNTIME_VERSION >= 13000
PTXKIT_RUNTIME_CALLS_13(PTXKIT_OWN, PTXKIT_FORWARDED)
PTXKIT_RUNTIME_GAPS_13(PTXKIT_DEFINE_RUNTIME_GAP)
#else
PTXKIT_RUNTIME_CALLS_12(PTXKIT_OWN, PTXKIT_FORWARDED)
PTXKIT_RUNTIME_GAPS_12(PTXKIT_DEFINE_RUNTIME_GAP)
#endif

ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, int kind) { return {x, y, z, w, kind}; }
}

}  // namespace ptxkit::dropin::runtime
