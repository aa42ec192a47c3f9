// libFuzzer's way into one target.
#include <cstdint>

#include "fuzz/mutate.h"
#include "fuzz/targets.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ptxkit::fuzz::PTXKIT_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}

// Where the input is no text, libFuzzer's own mutations are the right ones.
#ifndef PTXKIT_FUZZ_BYTES
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  ptxkit::fuzz::Random random(seed);
  auto* text = reinterpret_cast<char*>(data);
#ifdef PTXKIT_FUZZ_ONLY_VALID
  // Otherwise the corpus would fill with input that shows the parser something new, and never runs.
  for (int tries = 0; tries < 8; ++tries) {
    const std::string next = ptxkit::fuzz::mutated({text, size}, random);
    if (next.size() <= capacity && ptxkit::fuzz::is_runnable(next)) return next.copy(text, capacity);
  }
  return size;
#else
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, capacity);
  return ptxkit::fuzz::mutated({text, size}, random).copy(text, capacity);
#endif
}
#endif
