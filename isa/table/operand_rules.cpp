// Reads a row's operands, for one choice of its modifiers.
#include <algorithm>
#include <bit>
#include <charconv>
#include <stdexcept>

#include "ptxkit/support/text.h"
#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define PTXKIT_NAMED(name, spelling) {spelling, Role::name},
constexpr auto kRoles = std::to_array<Named<Role>>({PTXKIT_ROLES(PTXKIT_NAMED)});
#undef PTXKIT_NAMED

constexpr auto kFlags = std::to_array<Named<OperandRule::Flag>>({
    {"wider", OperandRule::kWider},
    {"sreg", OperandRule::kSpecial},
    {"var", OperandRule::kVariable},
    {"func", OperandRule::kFunction},
    {"reg", OperandRule::kRegister},
    {"sink", OperandRule::kSink},
    {"minus", OperandRule::kMinus},
    {"unified", OperandRule::kUnified},
    {"exact", OperandRule::kExact},
    {"bare", OperandRule::kMayBeBare},
    {"widened", OperandRule::kWidened},
});

constexpr auto kSelectors = std::to_array<Named<OperandRule::Selector>>({
    {"part", OperandRule::Selector::Scalar},

    {"half_mask", OperandRule::Selector::HalfMask},
    {"halves", OperandRule::Selector::Halves},
    {"byte_mask", OperandRule::Selector::ByteMask},
    {"byte_parts", OperandRule::Selector::Bytes},
});

constexpr auto kShapes = std::to_array<Named<OperandShape>>({
    {"[tmem]", OperandShape::TensorMemory},
    {"[map]", OperandShape::TensorMap},
    {"[fabric]", OperandShape::Fabric},
    {"[texture]", OperandShape::Texture},
    {"[surface]", OperandShape::Surface},
    {"[handle]", OperandShape::Handle},
    {"label", OperandShape::Label},
    {"targets", OperandShape::BranchTargets},
});

// Cuts `text` at the first `mark`, and returns what stood after it.
std::optional<std::string_view> cut(std::string_view& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view tail = text.substr(at + 1);
  text = text.substr(0, at);
  return tail;
}

std::int64_t number(std::string_view digits) {
  std::int64_t value = 0;
  std::from_chars(digits.begin(), digits.end(), value);
  return value;
}

Type resized(Type type, unsigned bits) {
  const auto* found = std::ranges::find_if(
      kTypeInfo, [&](const TypeInfo& info) { return info.type_class == class_of(type) && info.bits == bits; });
  return static_cast<Type>(found - kTypeInfo.begin());
}

Type read_type(std::string_view text, const Signature& signature) {
  if (text.size() == 1) return signature.types.at(text.front() - 'T');
  const Type first = signature.type();
  if (text == "wide") return resized(first, bits_of(first) * 2);
  if (text == "half") return resized(first, bits_of(first) / 2);
  if (text == "quarter") return resized(first, bits_of(first) / 4);
  if (type_named(text) == Type::None) throw std::logic_error("the table has no operand " + std::string(text));
  return type_named(text);
}

void read_address(OperandRule& rule, std::string_view text, const Signature& signature) {
  if (std::optional<std::string_view> size = cut(text, ':')) {
    rule.alignment = number(cut(*size, '%').value_or(*size));
    rule.bytes = number(*size);
  }
  const auto has = [&](char letter) { return text.find(letter) != std::string_view::npos; };
  rule.shape = OperandShape::Address;
  // ptxas expands these instructions into others, and widens their addresses on the way.
  for (const std::string_view family :
       split("applypriority.async clusterlaunchcontrol. cp. fabric. fence. multimem. red.async st.async st.bulk "
             "tcgen05. tensormap. wmma. ldmatrix stmatrix",
             " ")) {
    if (signature.form->name.starts_with(family)) rule.flags |= OperandRule::kWidened;
  }
  rule.space = signature.spaces[has('2') ? 1 : 0];
  rule.window = signature.windows[has('2') ? 1 : 0];
  if (has('2')) rule.role = Role::SourceAddress;
  rule.access = has('r') ? (has('w') ? Access::ReadWrite : Access::Read) : has('w') ? Access::Write : Access::None;
}

void read_value(OperandRule& rule, std::string_view text, const Signature& signature) {
  if (text == "_") {
    rule.access = Access::Write;
    rule.flags |= OperandRule::kOnlySink | OperandRule::kSink;
    return;
  }
  if (text.starts_with(',')) rule.flags |= OperandRule::kAddressPart;
  if (text.starts_with('=')) rule.access = Access::Write;
  if (text.starts_with('+')) rule.access = Access::ReadWrite;
  if (text.starts_with('#')) rule.flags |= OperandRule::kConstant;
  text.remove_prefix(text.find_first_not_of("=+#,"));
  rule.values = cut(text, ':').value_or("");
  if (cut(text, '|')) rule.flags |= OperandRule::kMayPair;
  if (cut(text, '&')) rule.flags |= OperandRule::kMayPair | OperandRule::kMustPair;
  if (const auto count = cut(text, '*')) {
    rule.count = count == "v" ? signature.vector_size : count == "x" ? signature.repeats : number(*count);
    if (count != "v" || rule.count > 1) rule.flags |= OperandRule::kBraces;
  }
  rule.type = read_type(text, signature);
  if (type_named(text) != Type::None) rule.flags |= OperandRule::kFixedType;
  rule.space = signature.space();
}

OperandRule read_operand(std::string_view text, const Signature& signature) {
  OperandRule rule;
  for (const std::string_view name : split(cut(text, '/').value_or(""), "/")) {
    if (const auto* flag = find_named(kFlags, name)) {
      rule.flags |= *flag;
    } else if (const auto* role = find_named(kRoles, name)) {
      rule.role = *role;
    } else if (const auto* selector = find_named(kSelectors, name)) {
      rule.selector = *selector;
    } else {
      throw std::logic_error("the table has no operand flag " + std::string(name));
    }
  }
  if (const auto* shape = find_named(kShapes, text)) {
    rule.shape = *shape;
  } else if (text.starts_with('[')) {
    read_address(rule, text, signature);
  } else {
    read_value(rule, text, signature);
  }
  return rule;
}

bool register_fits(Type type, Type held, std::uint32_t flags) {
  const bool may_be_wider = (flags & OperandRule::kWider) != 0;
  if (type == Type::Pred || held == Type::Pred) return type == held;
  if (class_of(held) > TypeClass::Float || held == Type::None) return false;
  const unsigned bits = 8 * bytes_of(type);
  const bool is_wider = bits_of(held) > bits;
  if (bits_of(held) < bits || (is_wider && (!may_be_wider || class_of(type) == TypeClass::Format))) return false;
  if (class_of(type) == TypeClass::Bits || class_of(held) == TypeClass::Bits) return true;
  // ptxas lets a pair of halves pass for a value of the instruction's own integer type.
  const bool is_whole = is_integer(type) || type == Type::U16x2 || type == Type::S16x2;
  if (held == Type::F16x2 && is_whole) return (flags & (OperandRule::kFixedType | OperandRule::kExact)) == 0;
  return is_integer(type) ? is_integer(held) : type == held;
}

}  // namespace

std::vector<std::vector<OperandRule>> operand_lists(const Row& row, const Signature& signature) {
  std::vector<std::vector<OperandRule>> lists(1);
  for (std::string_view text : split(row.operands, " ")) {
    const Gate gate = cut(text, '@').value_or("");
    const std::optional<std::string_view> condition = cut(text, '?');
    if (condition && !condition->empty() && !has_word(signature, *condition)) continue;
    OperandRule rule = read_operand(text, signature);
    rule.gate = gate;
    const std::size_t count = lists.size();
    for (std::size_t at = 0; at < count; ++at) {
      if (condition && condition->empty()) lists.push_back(lists[at]);
      lists[at].push_back(rule);
    }
  }
  return lists;
}

std::uint64_t register_types_for(Type type, std::uint32_t flags) {
  static_assert(kTypeInfo.size() <= 64);
  std::uint64_t types = 0;
  for (std::size_t held = 0; held <= static_cast<std::size_t>(Type::F64); ++held) {
    if (register_fits(type, static_cast<Type>(held), flags)) types |= std::uint64_t{1} << held;
  }
  return types;
}

bool is_among(std::string_view values, std::int64_t value) {
  for (std::string_view rest = values; !rest.empty();) {
    std::string_view range = rest;
    rest = cut(range, '|').value_or("");
    const bool is_spaced = !cut(range, '^') || std::has_single_bit(static_cast<std::uint64_t>(value));
    const std::int64_t step = number(cut(range, '%').value_or("1"));
    const std::optional<std::string_view> last = cut(range, '.');
    const bool is_within = value >= number(range) && value <= number(last ? last->substr(1) : range);
    if (is_within && is_spaced && value % step == 0) return true;
  }
  return values.empty();
}

}  // namespace ptxkit::isa
