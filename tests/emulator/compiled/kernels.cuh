// Each file here is compiled twice: to PTX, and with -DANSWERS to a program that prints test blocks for that PTX.
// All kernels run on kBlocks blocks of kBlock threads, read kWords random words, and write to kWords zeroed ones.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr u32 kBlocks = 4;
constexpr u32 kBlock = 96;
constexpr u32 kThreads = kBlocks * kBlock;
constexpr u32 kWordsEach = 16;
constexpr u32 kWords = kThreads * kWordsEach;

// What a file adds to each launch.
#ifndef LAUNCH
#define LAUNCH ""
#endif

#define SHARED_CODE __host__ __device__ inline

template <typename To, typename From>
SHARED_CODE To bits_as(From from) {
  To to{};
  memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

#ifdef ANSWERS

inline void print_array(const std::vector<u32>& words) {
  for (std::size_t at = 0; at < words.size(); ++at) std::printf(at == 0 ? "[%uu32" : ", %u", words[at]);
  std::printf("]");
}

inline bool print_block(const char* name, void (*answer)(const u32*, u32*)) {
  std::vector<u32> in(kWords);
  std::vector<u32> out(kWords);
  static std::mt19937 random;
  for (u32& word : in) word = random();
  std::printf("// ==\n// entry: %s\n// launch { grid %u block %u %s }\n// input { ", name, kBlocks, kBlock, LAUNCH);
  print_array(in);
  std::printf(" inout ");
  print_array(out);
  answer(in.data(), out.data());
  std::printf(" } output { ");
  print_array(out);
  std::printf(" }\n\n");
  return true;
}

int main() {}

#define KERNEL(name) __device__ inline void unused_##name(const u32* in, u32* out)
#define ANSWER(name)                                     \
  void answer_##name(const u32* in, u32* out);           \
  bool printed_##name = print_block(#name, answer_##name); \
  void answer_##name(const u32* in, u32* out)

#else

#define KERNEL(name) extern "C" __global__ void name(const u32* in, u32* out)
#define ANSWER(name) inline void unused_##name(const u32* in, u32* out)

#endif

__device__ inline u32 thread_index() { return blockIdx.x * kBlock + threadIdx.x; }

// The same code on both sides, for one thread's own words.
#define EACH_THREAD(name)                                                                              \
  SHARED_CODE void each_##name(const u32* in, u32* out);                                               \
  KERNEL(name) { each_##name(in + kWordsEach * thread_index(), out + kWordsEach * thread_index()); }   \
  ANSWER(name) {                                                                                       \
    for (u32 at = 0; at < kWords; at += kWordsEach) each_##name(in + at, out + at);                    \
  }                                                                                                    \
  SHARED_CODE void each_##name(const u32* in, u32* out)
