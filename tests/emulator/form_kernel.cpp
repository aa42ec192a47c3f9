#include "emulator/form_kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "emulator/reference/reference.h"
#include "ptxkit/emulator/formats.h"
#include "ptxkit/emulator/machine.h"
#include "ptxkit/support/text.h"

namespace ptxkit::test {
namespace {

using differential::Generator;
using isa::Mod;
using isa::Op;
using isa::OperandRule;

constexpr std::size_t kThreads = 1024;
constexpr std::size_t kCellsEach = 64;
constexpr std::size_t kMemoryCells = 4;
constexpr std::size_t kEdges = 24;

bool is_among(Op op, std::initializer_list<Op> ops) { return std::ranges::count(ops, op) > 0; }
bool is_approximate(const isa::Signature& signature) {
  return signature.has(Mod::Approx) || signature.op == Op::DivFull;
}

std::uint64_t integer_edge(unsigned bits, std::size_t which) {
  const std::uint64_t top = std::uint64_t{1} << (bits - 1);
  const std::uint64_t all = top * 2 - 1;
  const std::array<std::uint64_t, kEdges> edges{
      0,  1,   2,   3,   7,        8,         15,      16,  31,      32,      33,  63,
      64, 127, 128, 255, 0x7FFFFF, 0x1000001, top - 1, top, top + 1, all - 1, all, 0x9E3779B97F4A7C15};
  return edges[which] & all;
}

// Matrix products get small integers, whose sums are exact in any order; approximations stay where their bounds hold.
std::uint64_t float_edge(Type type, std::size_t which, const isa::Signature& signature) {
  if (signature.op == Op::Mma) return emulator::encode(type, static_cast<double>(which % 7) - 3);
  if (is_approximate(signature)) return emulator::encode(type, 0.13 * static_cast<double>(which + 1));
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double tiniest = emulator::decode(type, 1);
  const double largest = emulator::decode(type, emulator::encode(type, kInfinity, emulator::Rounding::Zero, true));
  const std::array<double, kEdges / 2> edges{0,   tiniest, 3 * tiniest, 1.0 / 3, 0.5,       1,
                                             2.5, 65519,   0x1p31,      largest, kInfinity, std::nan("")};
  return emulator::encode(type, which % 2 == 0 ? edges[which / 2] : -edges[which / 2]);
}

}  // namespace

bool FormKernel::can_run(const isa::Signature& signature) {
  const auto is_plain = [](const OperandRule& rule) {
    return rule.shape <= isa::OperandShape::Address && rule.type != Type::B128;
  };
  const bool has_result =
      std::ranges::any_of(signature.operands, [](const OperandRule& rule) { return isa::writes(rule.access); });
  const bool has_own_memory = std::ranges::count(std::array{Space::Const, Space::Param}, signature.space()) == 0;
  const bool is_left_out =
      signature.mnemonic.starts_with("mbarrier") || signature.mnemonic.starts_with("wmma") ||
      signature.mnemonic.starts_with("cp.") || signature.effects.is_asynchronous() ||
      signature.effects.proxy == isa::Proxy::TensorMap || signature.has(Mod::Sparse) ||
      is_among(signature.op, {Op::Call, Op::BarRed, Op::Alloca, Op::StackSave, Op::Cvta, Op::CvtaTo, Op::Isspacep,
                              Op::Ldu, Op::CreatePolicy, Op::Discard, Op::Elect, Op::Mapa, Op::Getctarank}) ||
      signature.mnemonic.find("cache_hint") != std::string::npos ||
      signature.mnemonic.find(".mmio") != std::string::npos;
  return emulator::unsupported_reason(signature).empty() && has_result && has_own_memory && !is_left_out &&
         std::ranges::all_of(signature.operands, is_plain);
}

FormKernel::FormKernel(const differential::Sample& sample) : sample_(sample), cells_(kMemoryCells, Type::B64) {
  const isa::Signature& signature = sample_.signature;
  for (std::size_t at = 0; at < signature.operands.size(); ++at) {
    const OperandRule& rule = signature.operands[at];
    std::string& operand = sample_.operands[at];
    const bool is_address = rule.shape == isa::OperandShape::Address;
    const std::size_t first = cells_.size();
    operand = is_address ? add_address(rule) : add_value(rule, operand);
    places_.push_back(is_address ? Place{0, kMemoryCells} : Place{first, cells_.size() - first});
  }
  if (is_among(signature.op, {Op::Shfl, Op::Vote, Op::Match, Op::Redux})) sample_.operands.back() = "-1";
  if (signature.has(Mod::Cc) || is_among(signature.op, {Op::Addc, Op::Subc, Op::MadcLo, Op::MadcHi})) add_carry();
  vary_selectors_and_signs();
}

// The generator writes one selector of each kind, and negates nothing.
void FormKernel::vary_selectors_and_signs() {
  constexpr std::array kSelectors{
      "", "b0 b1 b2 b3 h0 h1", "h0 h1 h10", "h01 h23 h30 h22", "b0 b2 b31 b320 b3210", "b0123 b7351 b4460"};
  const isa::Signature& signature = sample_.signature;
  std::seed_seq seed(signature.mnemonic.begin(), signature.mnemonic.end());
  std::mt19937 random(seed);
  bool negates_product = false;
  for (std::size_t at = 0; at < signature.operands.size(); ++at) {
    const OperandRule& rule = signature.operands[at];
    std::string& operand = sample_.operands[at];
    if (rule.selector != OperandRule::Selector::None && operand.find('.') != std::string::npos) {
      const std::vector<std::string_view> choices = split(kSelectors.at(static_cast<std::size_t>(rule.selector)), " ");
      operand.replace(operand.find('.') + 1, std::string::npos, choices[random() % choices.size()]);
    }
    if (random() % 2 == 0) continue;
    if (rule.type == Type::Pred && at > 0 && is_among(signature.op, {Op::Set, Op::Setp, Op::Vote}))
      operand.insert(0, "!");
    // vmad may negate its product or its addend.
    if (!rule.has(OperandRule::kMinus) || (at == 3 && negates_product)) continue;
    operand.insert(0, "-");
    negates_product = !negates_product;
  }
}

// The flag is set and read by instructions of the same kind, since a GPU does not keep a borrow as it does a carry.
void FormKernel::add_carry() {
  places_.push_back({cells_.size(), 1});
  const std::string flag = add_register(Type::Pred, Type::Pred, isa::Access::ReadWrite);
  const bool subtracts = is_among(sample_.signature.op, {Op::Sub, Op::Subc});
  before_ += subtracts ? "sub.cc.u32 %word, 0, %word;\n" : "add.cc.u32 %word, %word, -1;\n";
  after_.insert(0, fmt::format("{}.u32 %word, 0, 0; setp.ne.u32 {}, %word, 0;\n", subtracts ? "subc" : "addc", flag));
}

std::string FormKernel::add_register(Type type, Type register_type, isa::Access access) {
  std::string name = fmt::format("%cell{}", cells_.size());
  const std::string place = fmt::format("[%cells+{}]", 8 * cells_.size());
  cells_.push_back(type);
  before_ += fmt::format(".reg .{} {};\n", name_of(register_type), name);
  const bool is_predicate = type == Type::Pred;
  const unsigned bits = bits_of(register_type);
  before_ += is_predicate ? fmt::format("ld.u32 %word, {}; setp.ne.u32 {}, %word, 0;\n", place, name)
                          : fmt::format("ld.b{} {}, {};\n", bits, name, place);
  if (!isa::writes(access)) return name;
  after_ += is_predicate ? fmt::format("selp.u32 %word, 1, 0, {}; st.u32 {}, %word;\n", name, place)
                         : fmt::format("st.b{} {}, {};\n", bits, place, name);
  return name;
}

std::string FormKernel::add_value(const OperandRule& rule, const std::string& written) {
  if (!written.starts_with('%') && !written.starts_with('{')) return written;
  Type held = Generator::register_type(rule.type);
  if (!rule.takes(held)) held = static_cast<Type>(std::countr_zero(rule.register_types));
  std::vector<std::string> names(rule.count);
  for (std::string& name : names) name = add_register(rule.type, held, rule.access);
  if (written.starts_with('{')) return fmt::format("{{{}}}", fmt::join(names, ", "));
  const std::size_t suffix = std::min(written.find_first_of(".|"), written.size());
  return names.front() +
         (written[suffix] == '|' ? "|" + add_register(Type::Pred, Type::Pred, rule.access) : written.substr(suffix));
}

// The thread's first cells serve as its memory, copied to the state space and back.
std::string FormKernel::add_address(const OperandRule& rule) {
  std::fill_n(cells_.begin(), kMemoryCells, sample_.signature.type());
  const bool is_shared = rule.space == Space::Shared || is_among(sample_.signature.op, {Op::Ldmatrix, Op::Stmatrix});
  if (!is_shared && rule.space != Space::Local) return "[%cells]";
  before_ +=
      is_shared ? ".shared .align 32 .b8 own[32768]; cvta.shared.u64 %own, own; mad.wide.u32 %own, %thread, 32, %own;\n"
                : ".local .align 32 .b8 own[32]; cvta.local.u64 %own, own;\n";
  after_ += "bar.sync 0;\n";
  for (std::size_t at = 0; at < 8 * kMemoryCells; at += 8) {
    before_ += fmt::format("ld.u64 %wide, [%cells+{0}]; st.u64 [%own+{0}], %wide;\n", at);
    after_ += fmt::format("ld.u64 %wide, [%own+{0}]; st.u64 [%cells+{0}], %wide;\n", at);
  }
  before_ += "bar.sync 0;\n";
  if (rule.space == Space::Generic) return "[%own]";
  before_ += fmt::format("cvta.to.{}.u64 %wide, %own;\n", name_of(rule.space));
  return "[%wide]";
}

// Any two cells meet in most pairs of edges.
std::uint64_t FormKernel::operand_for(std::size_t thread, std::size_t cell) const {
  const Type element = emulator::element_of(cells_[cell]);
  const unsigned bits = std::clamp(bits_of(element), 1U, 64U);
  const bool is_divisor = is_among(sample_.signature.op, {Op::Div, Op::Rem}) && cell + 1 == cells_.size();
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < std::max(bits_of(cells_[cell]), cell < kMemoryCells ? 64U : 0U); shift += bits) {
    const std::size_t which =
        (thread + thread / kEdges * (cell + shift / bits) + thread / (kEdges * kEdges) * cell * cell) % kEdges;
    // The manual leaves an integer's division by zero open.
    value |=
        (emulator::is_float_format(element) ? float_edge(element, which, sample_.signature)
                                            : std::max<std::uint64_t>(integer_edge(bits, which), is_divisor ? 1 : 0))
        << shift;
  }
  return value;
}

std::vector<std::uint64_t> FormKernel::initial_cells() const {
  std::vector<std::uint64_t> cells(kThreads * kCellsEach);
  for (std::size_t thread = 0; thread < kThreads; ++thread) {
    for (std::size_t cell = 0; cell < cells_.size(); ++cell)
      cells.at(thread * kCellsEach + cell) = operand_for(thread, cell);
  }
  return cells;
}

std::optional<std::vector<std::uint64_t>> FormKernel::expected() const {
  constexpr std::size_t kLanes = 32;
  const reference::Instruction instruction(sample_);
  std::vector<std::uint64_t> cells = initial_cells();
  std::vector<reference::Thread> threads(kThreads);
  for (std::size_t thread = 0; thread < kThreads; ++thread) {
    for (std::size_t at = 0; at < places_.size(); ++at) {
      const std::uint64_t* first = &cells[thread * kCellsEach + places_[at].first_cell];
      threads[thread].push_back(places_[at].count > 0 ? reference::Values(first, first + places_[at].count)
                                                      : reference::Values{std::stoull(sample_.operands[at])});
    }
  }
  for (std::size_t first = 0; first < kThreads; first += kLanes) {
    if (!reference::execute(instruction, std::span(threads).subspan(first, kLanes))) return std::nullopt;
  }
  for (std::size_t thread = 0; thread < kThreads; ++thread) {
    for (std::size_t at = 0; at < places_.size(); ++at) {
      for (std::size_t part = 0; part < places_[at].count; ++part) {
        const std::size_t cell = places_[at].first_cell + part;
        cells[thread * kCellsEach + cell] =
            reference::field(threads[thread][at][part], 0, cell < kMemoryCells ? 64 : bits_of(cells_[cell]));
      }
    }
  }
  return cells;
}

std::vector<std::uint64_t> FormKernel::run(const Device& device) const {
  const std::vector<std::uint64_t> cells = initial_cells();
  const std::string text = fmt::format(R"(.version {}
.target {}
.address_size 64
.entry k(.param .u64 cells) .maxntid {} {{
.reg .u64 %cells, %own, %wide;  .reg .u32 %thread, %word;
mov.u32 %thread, %tid.x;  ld.param.u64 %cells, [cells];  mad.wide.u32 %cells, %thread, {}, %cells;
{}{}
{}}})",
                                       sample_.platform.version.name(), sample_.platform.target.name(), kThreads,
                                       8 * kCellsEach, before_, sample_.text(), after_);
  Buffer<std::uint64_t> buffer = device.upload(std::span{cells});
  device.load(verify(text)).kernel<void(std::uint64_t*)>("k").launch({.grid = 1, .block = kThreads}, buffer);
  return buffer.download();
}

bool FormKernel::agree(Type type, std::uint64_t left, std::uint64_t right) const {
  type = emulator::element_of(type);
  if (!emulator::is_float_format(type)) return left == right;
  const unsigned bits = bits_of(type);
  const double tolerance = bits == 16 ? 0x1p-6 : sample_.signature.op == Op::Tanh ? 0x1p-10 : 0x1p-18;
  for (unsigned shift = 0; shift < 64; shift += bits) {
    const auto part = [&](std::uint64_t cell) { return cell >> shift & ~std::uint64_t{0} >> (64 - bits); };
    const double a = emulator::decode(type, part(left));
    const double b = emulator::decode(type, part(right));
    const bool is_near = is_approximate(sample_.signature) && std::abs(a - b) <= tolerance * std::max(1.0, std::abs(a));
    if (part(left) != part(right) && !(std::isnan(a) && std::isnan(b)) && !is_near) return false;
  }
  return true;
}

std::string FormKernel::difference(std::span<const std::uint64_t> left, std::span<const std::uint64_t> right) const {
  for (std::size_t at = 0; at < left.size(); ++at) {
    const std::size_t cell = at % kCellsEach;
    if (cell >= cells_.size() || left[at] == right[at] || agree(cells_[cell], left[at], right[at])) continue;
    std::vector<std::uint64_t> operands(cells_.size());
    for (std::size_t each = 0; each < operands.size(); ++each) operands[each] = operand_for(at / kCellsEach, each);
    return fmt::format("{} leaves {:#x} or {:#x} in cell {}, from {:#x}", sample_.text(), left[at], right[at], cell,
                       fmt::join(operands, " "));
  }
  return {};
}

}  // namespace ptxkit::test
