// Indices that say what they index.
#pragma once

#include <cassert>
#include <concepts>
#include <vector>

#include "ptxkit/parser/tree.h"

namespace ptxkit {

/// It reads as a number, since the module's arrays take one. It is never made from one by accident, nor from or
/// compared with an index of another kind. By default it is kNone.
template <typename Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::integral auto number) : number_(static_cast<std::uint32_t>(number)) {}

  constexpr operator std::uint32_t() const { return number_; }
  [[nodiscard]] constexpr Id next() const { return ++Id(*this); }
  constexpr Id& operator++() {
    assert(number_ != kNone);
    ++number_;
    return *this;
  }

 private:
  std::uint32_t number_ = kNone;
};

template <typename A, typename B>
requires(!std::same_as<A, B>) bool operator==(Id<A>, Id<B>) = delete;
template <typename A, typename B>
requires(!std::same_as<A, B>) auto operator<=>(Id<A>, Id<B>) = delete;

// In the tree.
using StatementId = Id<struct StatementTag>;
using VariableDeclarationId = Id<struct VariableDeclarationTag>;
using FunctionDeclarationId = Id<struct FunctionDeclarationTag>;
// In the module.
using FunctionId = Id<struct FunctionTag>;
using VariableId = Id<struct VariableTag>;
// In a function.
using BlockId = Id<struct BlockTag>;
using InstructionId = Id<struct InstructionTag>;
using RegisterId = Id<struct RegisterTag>;

/// A vector that only one kind of index can index.
template <typename Index, typename Item>
class IdVector : public std::vector<Item> {
 public:
  using std::vector<Item>::vector;

  Item& operator[](Index id) {
    assert(id < this->size());
    return this->data()[id];
  }
  const Item& operator[](Index id) const {
    assert(id < this->size());
    return this->data()[id];
  }

  [[nodiscard]] Index next_id() const { return Index(this->size()); }
  [[nodiscard]] Index last_id() const {
    assert(!this->empty());
    return Index(this->size() - 1);
  }
  Index add(const Item& item) {
    this->push_back(item);
    return last_id();
  }
};

}  // namespace ptxkit

template <typename Tag>
struct std::hash<ptxkit::Id<Tag>> : std::hash<std::uint32_t> {};
