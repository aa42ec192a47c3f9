// Integer arithmetic on Values. Sums and multiples are taken not to wrap around, as addresses and indices do not.
#pragma once

#include "analysis/walk/value.h"

namespace ptxkit::lint {

class Arithmetic {
 public:
  /// A directed walk may take it that shared memory is as aligned as any code asks.
  Arithmetic(const isa::Module& module, Threads& threads, bool is_directed)
      : module_(module), threads_(threads), is_directed_(is_directed) {}

  /// The result of an instruction that has one, on the operands that it reads.
  Value evaluate(const isa::Signature& signature, std::span<const Value> inputs);
  Value add(const Value& a, const Value& b);
  /// Adds to `thresholds` if it is one.
  Value compare(const isa::Signature& signature, Value a, Value b, std::vector<Threshold>& thresholds);
  Value join_words(const Value& low, const Value& high);
  /// Of a known number or a descriptor.
  std::array<Value, 2> split_words(const Value& value);
  /// For each thread, `a` if `choice` is not 0 and else `b`.
  Value select(const Value& choice, const Value& a, const Value& b);
  /// One of the two, by a choice that varies as `choice` does.
  [[nodiscard]] Value merge(const Value& choice, const Value& a, const Value& b) const;
  /// The same, but remembered, so that a test of the result is known to be one of `predicate`.
  Value choose(const Value& predicate, std::int64_t if_true, std::int64_t if_false);
  [[nodiscard]] const Choice* choice_of(const Value& value) const {
    const auto found = value.has(Value::kChoice) ? choices_.find(value.hash()) : choices_.end();
    return found == choices_.end() ? nullptr : &found->second;
  }
  /// The start address of a matrix descriptor, without its other fields.
  Value address_in(const Value& descriptor);
  /// From the offset of a descriptor, which is 16 times its bits, but with the top four moved down.
  static std::uint64_t bits_of_descriptor(std::int64_t offset);
  /// The low bits that are 0 in all that is added to the variable's address.
  [[nodiscard]] unsigned trailing_zeros_of(const Value& value) const;

  /// An unknown function of the inputs.
  static Value uninterpreted(std::uint64_t function, std::span<const Value> inputs);

 private:
  Value scale(const Value& value, std::int64_t factor);
  Value widen(const Value& value, Type from);
  Value multiply(const isa::Signature& signature, const Value& a, const Value& b);
  std::optional<Value> evaluate_known(const isa::Signature& signature, std::span<const Value> inputs);
  [[nodiscard]] std::uint64_t alignment_of(const Value& address) const;
  std::optional<Value> evaluate_low_bits(const isa::Signature& signature, const Value& address, const Value& other);
  std::optional<Value> evaluate_on_address(const isa::Signature& signature, std::span<const Value> inputs);
  std::optional<Value> evaluate_unknown(const isa::Signature& signature, std::span<const Value> inputs);

  template <typename Function>
  Value map_threads(std::uint64_t key, std::span<const Value> inputs, const Function& function);

  const isa::Module& module_;
  Threads& threads_;
  bool is_directed_;
  std::unordered_map<std::uint64_t, Choice> choices_;
};

/// A number as the walk keeps one of this type: its bits, extended by their sign.
constexpr std::int64_t sign_extended(std::uint64_t bits, Type type) {
  const unsigned spare = bits_of(type) > 1 && bits_of(type) < 64 ? 64 - bits_of(type) : 0;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

constexpr bool is_scalar_integer(Type type) { return is_integer_or_bits(type) && bits_of(type) <= 64; }

}  // namespace ptxkit::lint
