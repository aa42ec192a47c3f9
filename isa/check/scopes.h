#pragma once

#include <array>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptxkit/parser/tree.h"

namespace ptxkit::isa {

struct Symbol {
  enum class Kind : std::uint8_t {
    Register,
    Special,
    Variable,
    Function,
    Label,
    BranchTargets,
    CallTargets,
    Prototype
  };

  Kind kind = Kind::Register;
  Type type = Type::None;
  std::uint8_t vector_size = 1;
  std::string_view name;
  Span span;                          ///< Of the name where it is declared.
  std::uint32_t declaration = kNone;  ///< In the tree's variables.
  std::uint32_t count = kNone;        ///< For `name<count>`.
  std::uint32_t id = kNone;           ///< What an Operand calls it. Registers and numbered names get one on first use.
};

/// Nested scopes of names. `%r<100>` is one entry, however large its count.
class Scopes {
 public:
  struct Found {
    const Symbol* symbol = nullptr;  ///< Valid until the next declaration.
    std::uint32_t number = 0;        ///< The 12 of `%r12`.
    std::uint32_t* id = nullptr;     ///< The place for this very name's id.
  };

  /// Tables of numbered names take memory in proportion to the file.
  explicit Scopes(std::size_t source_bytes) : spare_dense_ids_(source_bytes) {}

  void open() { marks_.push_back(static_cast<std::uint32_t>(bindings_.size())); }
  void close();

  /// Returns the symbol of this scope that stands in the way, or null once `symbol` is declared.
  const Symbol* declare(const Symbol& symbol);
  Found find(std::string_view name);

  /// The latest names in scope, for suggestions.
  [[nodiscard]] std::vector<std::string_view> plain_names(std::size_t most_bytes) const;
  /// The `stem<count>` that this name would belong to if its number were smaller.
  [[nodiscard]] const Symbol* overrun_range(std::string_view name) const;

 private:
  // What is known about one spelling: each member is the innermost of a chain of bindings.
  struct Entry {
    std::uint32_t plain = kNone;
    std::uint32_t range = kNone;
    std::uint32_t lowest_numbered = kNone;  // Of the plain names that are this spelling and a number.
  };

  struct Binding {
    Symbol symbol;
    std::uint32_t* chain = nullptr;
    std::uint32_t shadowed = kNone;
    Entry* stem = nullptr;  // Set if this binding became its stem's lowest_numbered.
    std::uint32_t previous_lowest = kNone;
    std::vector<std::uint32_t> low_ids;
    std::unordered_map<std::uint32_t, std::uint32_t> high_ids;
  };

  [[nodiscard]] bool is_innermost(std::uint32_t binding) const { return binding != kNone && binding >= marks_.back(); }
  [[nodiscard]] std::uint32_t covering(const Entry& stem, std::uint32_t number) const;
  const Entry* find_stem(std::string_view stem);
  std::uint32_t* id_of(Binding& range, std::uint32_t number);

  std::unordered_map<std::string_view, Entry> entries_;
  // Nearly every operand is one of a few short stems, such as %r and %rd. They are kept here, packed into a number.
  std::array<std::pair<std::uint64_t, const Entry*>, 61> recent_stems_{};
  std::vector<Binding> bindings_;
  std::vector<std::uint32_t> marks_;
  std::size_t spare_dense_ids_;
};

}  // namespace ptxkit::isa
