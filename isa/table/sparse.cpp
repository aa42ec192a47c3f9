// Compression of a thread's vector to a structured-sparse one, and back.
#include <algorithm>
#include <array>
#include <cstdio>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

std::uint8_t registers_for(unsigned bits) { return (bits + 31) / 32; }

// Each repeat makes one register of data from two, and an index for each element that it keeps.
std::string size_compression(Signature& signature) {
  signature.operands[0].count = (signature.repeats * bits_of(signature.types[1]) - 1) / bits_of(signature.type()) + 1;
  signature.operands[1].count = signature.repeats;
  signature.operands[2].count = 2 * signature.repeats;
  return {};
}

// Each repeat spreads the elements that were kept over a group.
std::string size_decompression(Signature& signature) {
  unsigned kept = 0;
  unsigned group = 0;
  for (const std::string_view word : signature.words)
    std::sscanf(std::string(word).c_str(), "sp::%u:%u", &kept, &group);
  const unsigned element_bits = bits_of(signature.type());
  const unsigned index_bits = bits_of(signature.types[1]);
  const unsigned dense_bits = group * element_bits * signature.repeats;
  if (kept * element_bits > 32) return "the elements kept of a group must fit in 32 bits";
  if (group > 1U << index_bits) return "a group of more than 4 elements needs .b4 indices";
  if (dense_bits < 32 || dense_bits > 4096) return "the result must have from 32 to 4096 bits";
  signature.operands[0].count = registers_for(dense_bits);
  signature.operands[1].count = registers_for(kept * index_bits * signature.repeats);
  signature.operands[2].count = registers_for(kept * element_bits * signature.repeats);
  unsigned registers = 0;
  for (const OperandRule& rule : signature.operands) registers += rule.count;
  return registers > 253 ? "the operands would take more than 253 registers" : "";
}

#define FORMAT "b8|b16 b2|b4 x1|x2|x4|x8|x16|x32|x64 "

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"spcompress",   FORMAT "sp::2:4", "=b32*n =b32*n b32*n b32/reg", "9.4/107a", "b8&b4!x64", size_compression},
    {"spdecompress", FORMAT "sp::1:2|sp::1:4|sp::1:8|sp::1:16|sp::2:4|sp::2:8|sp::2:16|sp::4:8|sp::4:16",
                                       "=b32*n b32*n b32*n",          "9.4/107a", "", size_decompression},
});
// clang-format on

}  // namespace

Rows sparse_rows() { return kRows; }

}  // namespace ptxkit::isa
