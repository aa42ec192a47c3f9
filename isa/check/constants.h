// Constant expressions.
#pragma once

#include "ptxkit/parser/tree.h"

namespace ptxkit::isa {

struct Constant {
  Type type = Type::S64;  ///< S64, U64, F64, or F32 for a `0f` literal.
  std::uint64_t bits = 0;

  [[nodiscard]] bool is_float() const { return class_of(type) == TypeClass::Float; }
  /// A floating-point constant's bits as a value of this many bits.
  [[nodiscard]] std::uint64_t float_bits(unsigned width) const;
};

/// A name with an optional `+ constant`, or a constant alone.
struct OffsetName {
  const syntax::Expr* base = nullptr;
  std::int64_t offset = 0;
};

/// These throw a Problem if the expression is not what they expect.
Constant evaluate(const syntax::Tree& tree, const syntax::Expr& expr);
OffsetName split_offset(const syntax::Tree& tree, const syntax::Expr& expr);

/// Whether the expression starts with the name of something, rather than being a constant.
bool starts_with_name(const syntax::Tree& tree, const syntax::Expr& expr);

}  // namespace ptxkit::isa
