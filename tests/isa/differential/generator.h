// Writes instructions from the table, and near misses of them.
#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "ptxkit/isa/table.h"

namespace ptxkit::differential {

struct Sample {
  const isa::Form* form = nullptr;
  isa::Platform platform;
  std::vector<std::string> modifiers;
  std::vector<std::string> operands;
  isa::Signature signature;  ///< Before any edit.
  bool is_near_miss = false;

  [[nodiscard]] std::string text() const;
};

class Generator {
 public:
  /// Nothing newer than `newest` is written.
  Generator(unsigned seed, isa::Version newest);

  /// Later samples are for this platform alone.
  void restrict_to(const isa::Platform& platform) { platforms_ = {platform}; }

  /// An instruction that the form should accept, or nothing if no platform has the form.
  std::optional<Sample> valid(const isa::Form& form);
  /// The sample with one edit to its modifiers, operands or platform.
  Sample near_miss(Sample sample);

  /// The type itself if registers can have it, else the bits that hold it.
  static Type register_type(Type type);

  /// A module up to the first statement of a kernel, with all that samples name.
  static std::string prologue(const isa::Platform& platform);

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  template <typename List>
  auto pick(const List& list) {
    return list[below(std::size(list))];
  }

  std::string operand(const isa::OperandRule& rule, const isa::Signature& signature);
  std::string value(const isa::OperandRule& rule);
  std::string vector(Type type, unsigned count, std::uint64_t register_types);
  std::string constant(const isa::OperandRule& rule);
  std::string any_register(Type type);
  std::string any_operand();
  std::string any_modifier(const isa::Form& form);
  void edit_modifiers(Sample& sample);
  void edit_operands(Sample& sample);

  std::mt19937 random_;
  std::vector<isa::Platform> platforms_;
  std::vector<std::string_view> vocabulary_;
};

}  // namespace ptxkit::differential
