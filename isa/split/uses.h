#pragma once

#include <unordered_map>

#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// Which top-level statements of a module need which others.
class Uses {
 public:
  explicit Uses(const Module& module);

  /// The statement that holds this text.
  [[nodiscard]] std::uint32_t statement_at(Span span) const;
  /// The statements that declare these names, all that those need, and what every module needs. Sorted.
  [[nodiscard]] std::vector<std::uint32_t> closure(std::span<const std::string_view> names) const;

 private:
  void add_statement(std::uint32_t at);
  void add_references(Span user, std::span<const Operand> references);

  const Module& module_;
  const syntax::Tree& tree_;
  std::unordered_map<std::string_view, std::vector<std::uint32_t>> declarations_;
  std::vector<std::vector<std::string_view>> needs_;  // For each statement.
  std::vector<std::uint32_t> always_;
};

}  // namespace ptxkit::isa
