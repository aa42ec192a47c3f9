// The instruction table as data. `isa/table/row.h` explains the notation that it is written in.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptxkit/isa/signature.h"

namespace ptxkit::isa {

struct Row;

struct Choice {
  std::string_view word;
  Gate gate;
};

/// A place for at most one modifier.
struct Slot {
  std::vector<Choice> choices;
  bool is_optional = false;
  bool was_optional = false;  ///< Up to PTX 9.0.
  bool is_type = false;
};

/// A rule between modifiers. It applies when each list of `when` has a word in the instruction.
struct Condition {
  enum class Kind : std::uint8_t { Needs, Excludes, Gated };

  Kind kind = Kind::Needs;
  std::vector<std::vector<std::string_view>> when;
  std::vector<std::string_view> words;
  Gate gate;
};

/// One row, for one of the opcodes that it names.
struct Form {
  const Row* row = nullptr;
  std::string_view name;
  Op op = Op::Other;
  std::vector<Slot> slots;
  std::vector<std::string_view> implied;
  std::vector<Condition> conditions;
  Gate gate;
  Gate removed;  ///< Where this gate admits, the form no longer exists.
};

/// All forms, sorted by name.
std::span<const Form> all_forms();
std::span<const Form> forms_named(std::string_view name);

/// Either the signatures of a mnemonic, one for each list of operands that it takes, or why it has none.
struct Decoding {
  std::vector<Signature> signatures;
  std::string message;
  std::string help;
  std::string culprit;  ///< The modifier at fault, with its dot, if there is one.
};

/// `joined` is the mnemonic without the spaces and comments of `written`.
Decoding decode(std::string_view written, std::string_view joined, const Platform& platform);

/// Those of one form with these modifiers, which have no dots. None if they do not fit it.
std::vector<Signature> signatures_of(const Form& form, const std::vector<std::string_view>& modifiers,
                                     const Platform& platform);

/// How an instruction or one of its operands is written: "ld.global.v2.f32 {2 x f32}, [address]".
std::string synopsis(const Signature& signature);
std::string synopsis(const OperandRule& rule, const Signature& signature);

/// For a mnemonic of a newer PTX than the table's.
Signature unknown_signature(std::string mnemonic);

/// Whether a constant is among an OperandRule's `values`.
bool is_among(std::string_view values, std::int64_t value);

}  // namespace ptxkit::isa
