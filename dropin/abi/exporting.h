// What turns a row of a table of calls into C functions.
#pragma once

#include <cstdio>
#include <mutex>

#include "abi/results.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
// PTXKIT_EACH(f, A, B) is f(A, p2), f(B, p1).
#define PTXKIT_EACH_1(f, type) f(type, p1)
#define PTXKIT_EACH_2(f, type, ...) f(type, p2), PTXKIT_EACH_1(f, __VA_ARGS__)
#define PTXKIT_EACH_3(f, type, ...) f(type, p3), PTXKIT_EACH_2(f, __VA_ARGS__)
#define PTXKIT_EACH_4(f, type, ...) f(type, p4), PTXKIT_EACH_3(f, __VA_ARGS__)
#define PTXKIT_EACH_5(f, type, ...) f(type, p5), PTXKIT_EACH_4(f, __VA_ARGS__)
#define PTXKIT_EACH_6(f, type, ...) f(type, p6), PTXKIT_EACH_5(f, __VA_ARGS__)
#define PTXKIT_EACH_7(f, type, ...) f(type, p7), PTXKIT_EACH_6(f, __VA_ARGS__)
#define PTXKIT_EACH_8(f, type, ...) f(type, p8), PTXKIT_EACH_7(f, __VA_ARGS__)
#define PTXKIT_EACH_9(f, type, ...) f(type, p9), PTXKIT_EACH_8(f, __VA_ARGS__)
#define PTXKIT_EACH_10(f, type, ...) f(type, p10), PTXKIT_EACH_9(f, __VA_ARGS__)
#define PTXKIT_EACH_11(f, type, ...) f(type, p11), PTXKIT_EACH_10(f, __VA_ARGS__)
#define PTXKIT_EACH_12(f, type, ...) f(type, p12), PTXKIT_EACH_11(f, __VA_ARGS__)
#define PTXKIT_EACH_OF(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, count, ...) PTXKIT_EACH_##count
#define PTXKIT_EACH(f, ...) \
  __VA_OPT__(PTXKIT_EACH_OF(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)(f, __VA_ARGS__))
#define PTXKIT_PARAMETER(type, name) type name
#define PTXKIT_ARGUMENT(type, name) name

// A program that is compiled with per-thread default streams calls a twin, whose name has a suffix.
// PTXKIT_WITH_TWIN_twin(f, name, ...) is f(name, false, ...), and f(its twin's name, true, ...) if there is one.
#define PTXKIT_WITH_TWIN_none(f, name, ...) f(name, false __VA_OPT__(, ) __VA_ARGS__)
#define PTXKIT_WITH_TWIN_ptsz(f, name, ...) \
  f(name, false __VA_OPT__(, ) __VA_ARGS__) f(name##_ptsz, true __VA_OPT__(, ) __VA_ARGS__)
#define PTXKIT_WITH_TWIN_ptds(f, name, ...) \
  f(name, false __VA_OPT__(, ) __VA_ARGS__) f(name##_ptds, true __VA_OPT__(, ) __VA_ARGS__)

// A call that we lack. It takes any arguments, since it reads none.
#define PTXKIT_DEFINE_LACKING(symbol, is_per_thread, name, noted) \
  Result symbol() {                                               \
    static std::once_flag once;                                   \
    return noted(lack(name, once));                               \
  }
#define PTXKIT_DEFINE_GAP(symbol, twin) PTXKIT_WITH_TWIN_##twin(PTXKIT_DEFINE_LACKING, symbol, #symbol, Result)
// NOLINTEND(bugprone-macro-parentheses)

namespace ptxkit::dropin {

/// Thrown to make the call that is under way return an error.
struct Refusal {
  Result result;
};

inline void require(bool holds, Result otherwise = Result::InvalidValue) {
  if (!holds) throw Refusal{otherwise};
}

/// What a pointer that must not be null points at.
template <typename T>
T& at(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

template <typename T, typename Value>
void set_if_asked(T* optional, const Value& value) {
  if (optional != nullptr) *optional = static_cast<T>(value);
}

/// The body of a call that we lack.
inline Result lack(const char* name, std::once_flag& once) {
  std::call_once(once, [&] { std::fprintf(stderr, "ptxkit: error: %s is not supported on the emulator\n", name); });
  return Result::NotSupported;
}

}  // namespace ptxkit::dropin
