// mma and wgmma, dense and sparse, in every shape and type, against a reference that takes one element at a time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <set>

#include "emulator/reference/tensor_core.h"
#include "ptxkit/ptxkit.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

using isa::Role;
using reference::Bits;
using reference::Matrix;

constexpr unsigned kImageBytes = 96 << 10;

// One instruction with random operands: a kernel, its input, and the right result.
class ProductTrial {
 public:
  ProductTrial(const isa::Signature& signature, EmulatedGpu gpu, std::mt19937& random)
      : signature_(signature),
        gpu_(gpu),
        random_(random),
        is_wgmma_(signature.op == isa::Op::WgmmaMma),
        threads_(is_wgmma_ ? 128 : 32) {
    const auto [m, n, k] = signature.shape;
    a_ = Matrix::drawn(signature.types[1], m, signature.has(isa::Mod::Sparse) ? k / 2 : k, random);
    b_ = Matrix::drawn(signature.types[2], n, k, random);
    c_ = Matrix::drawn(signature.types[0], m, n, random);
    std::vector<std::string> operands;
    for (const isa::OperandRule& rule : signature.operands) operands.push_back(operand(rule));
    instruction = fmt::format("{} {};", signature.mnemonic, fmt::join(operands, ", "));
  }

  void check() {
    const Device device = Device::cpu({.gpu = gpu_});
    Buffer<std::uint32_t> registers = device.upload(std::span(words_));
    const Buffer<std::uint8_t> image = device.upload(std::span(image_));
    device.load(verify(kernel()))
        .kernel<void(std::uint32_t*, const std::uint8_t*)>("k")
        .launch({.block = threads_, .shared_bytes = kImageBytes}, registers, image);
    const Matrix d = reference::product(signature_, static_cast<int>(gpu_), product_, a_, b_, c_);
    const std::vector<std::uint32_t> expected = reference::fragments_of(d, true);
    const std::vector<std::uint32_t> got = registers.download();
    const auto [wrong, right] = std::mismatch(expected.begin(), expected.end(), got.begin());
    if (wrong != expected.end())
      FAIL_CHECK(fmt::format("word {} is {:#x}, not {:#x}", wrong - expected.begin(), *right, *wrong));
  }

  std::string instruction;

 private:
  std::string in_registers(const std::vector<std::uint32_t>& words) {
    std::vector<std::string> names;
    for (std::size_t at = 0; at < words.size(); at += threads_)
      names.push_back(fmt::format("%r{}", (words_.size() + at) / threads_));
    words_.insert(words_.end(), words.begin(), words.end());
    return fmt::format("{}", fmt::join(names, ", "));
  }

  std::string in_shared(const Matrix& matrix, Role transpose, std::string_view name) {
    const bool is_transposed = transposes_[transpose] = signature_.has(transpose) && random_() % 2 == 0;
    const Bits descriptor = reference::place_in_shared(matrix, is_transposed, image_, random_);
    setup_ += fmt::format("add.u64 {}, %origin, {:#x};\n", name, descriptor);
    return std::string(name);
  }

  std::string operand(const isa::OperandRule& rule) {
    switch (rule.role) {
      case Role::Destination: return accumulators_ = "{" + in_registers(reference::fragments_of(c_, true)) + "}";
      case Role::C: return accumulators_;
      case Role::A: return "{" + in_registers(reference::fragments_of(a_, false)) + "}";
      case Role::B: return "{" + in_registers(reference::fragments_of(b_, false)) + "}";
      case Role::DescriptorA: return in_shared(a_, Role::TransposeA, "%a");
      case Role::DescriptorB: return in_shared(b_, Role::TransposeB, "%b");
      case Role::Metadata:
        return in_registers(product_.metadata = reference::drawn_metadata(a_.type, threads_, random_));
      case Role::Selector: return std::to_string(product_.selector = random_() % (rule.values.back() - '0' + 1));
      case Role::Accumulates: return (product_.accumulates = random_() % 4 != 0) ? "1" : "0";
      case Role::ScaleA:
      case Role::ScaleB: {
        const bool negates = random_() % 2 == 0;
        product_.is_negated ^= negates;
        return negates ? "-1" : "1";
      }
      default: return transposes_.at(rule.role) ? "1" : "0";
    }
  }

  [[nodiscard]] std::string kernel() const {
    std::string loads;
    std::string stores;
    for (std::size_t at = 0; at < words_.size() / threads_; ++at) {
      loads += fmt::format("ld.global.b32 %r{}, [%at+{}];\n", at, at * threads_ * 4);
      stores += fmt::format("st.global.b32 [%at+{}], %r{};\n", at * threads_ * 4, at);
    }
    const std::string work = !is_wgmma_ ? instruction
                                        : fmt::format(R"(
      mov.u32 %word, tiles;  shr.u32 %word, %word, 4;  cvt.u64.u32 %origin, %word;
      shl.b32 %thread, %thread, 4;
    fill:
      ld.param.u64 %a, [image];  cvt.u64.u32 %b, %thread;  add.u64 %a, %a, %b;  ld.global.v2.u64 {{%a, %b}}, [%a];
      mov.u32 %word, tiles;  add.u32 %word, %word, %thread;  st.shared.v2.u64 [%word], {{%a, %b}};
      add.u32 %thread, %thread, 2048;  setp.lo.u32 %more, %thread, {};  @%more bra fill;
      fence.proxy.async;  bar.sync 0;
      {}wgmma.fence.sync.aligned;
      {}
      wgmma.commit_group.sync.aligned;  wgmma.wait_group.sync.aligned 0;)",
                                                      image_.size(), setup_, instruction);
    return fmt::format(
        R"(.version 8.7
      .target {}
      .address_size 64
      .extern .shared .align 1024 .b8 tiles[];
      .entry k(.param .u64 registers, .param .u64 image) {{
        .reg .b32 %thread, %word, %r<160>;  .reg .u64 %at, %origin, %a, %b;  .reg .pred %more;
        mov.u32 %thread, %tid.x;  ld.param.u64 %at, [registers];  mad.wide.u32 %at, %thread, 4, %at;
        {}{}
        {}
      }})",
        is_wgmma_ ? "sm_90a" : fmt::format("sm_{}", gpu_ == EmulatedGpu::Any ? 90 : static_cast<int>(gpu_)), loads,
        work, stores);
  }

  const isa::Signature& signature_;
  EmulatedGpu gpu_;
  std::mt19937& random_;
  bool is_wgmma_;
  unsigned threads_;
  Matrix a_, b_, c_;
  reference::ProductOperands product_;
  std::map<Role, bool> transposes_;
  std::vector<std::uint32_t> words_;  // Each register of all threads in turn.
  std::vector<std::uint8_t> image_;
  std::string accumulators_;
  std::string setup_;
};

std::size_t check_products(isa::Op op, EmulatedGpu gpu, std::string_view target, int draws) {
  differential::Generator generator(1, {8, 7});
  generator.restrict_to({{8, 7}, isa::Target::parse(target).value()});
  std::mt19937 random(1);
  std::set<std::string> tried;
  for (const isa::Form& form : isa::all_forms()) {
    for (int draw = 0; form.op == op && draw < draws; ++draw) {
      const std::optional<differential::Sample> sample = generator.valid(form);
      // compiled/matrices.cu has the products of doubles, and those of 8 rows.
      if (!sample || sample->signature.type() == Type::F64 || sample->signature.shape.m == 8) continue;
      ProductTrial trial(sample->signature, gpu, random);
      INFO(trial.instruction);
      trial.check();
      tried.insert(sample->signature.mnemonic);
    }
  }
  return tried.size();
}

}  // namespace

TEST_CASE("mma sums as each GPU does", "[emulator]") {
  CHECK(check_products(isa::Op::Mma, EmulatedGpu::Sm80, "sm_80", 12) > 50);
  CHECK(check_products(isa::Op::Mma, EmulatedGpu::Sm89, "sm_89", 12) > 60);
  CHECK(check_products(isa::Op::Mma, EmulatedGpu::Any, "sm_90", 12) > 60);
}

TEST_CASE("wgmma reads every layout, and sums as Hopper does", "[emulator]") {
  CHECK(check_products(isa::Op::WgmmaMma, EmulatedGpu::Sm90, "sm_90a", 10) > 180);
}

}  // namespace ptxkit::test
