#include <bit>

#include "ptxkit/isa/table.h"
#include "support/helpers.h"

namespace ptxkit::test {

using isa::Operand;
using isa::OperandKind;

TEST_CASE("instructions are decoded into flat operands with roles", "[isa]") {
  const lint::CheckedFile file(SourceFile("t", module_with(R"(
    .entry k() {
      .reg .v2 .f32 %v; .reg .u64 %a; .reg .pred %p;
      @!%p ld.global.v2.f32 %v, [%a+2*4];
      add.rn.f32 %v.y, %v.x, 0.5;
    })")));
  REQUIRE(file.errors.empty());
  const isa::Module& module = file.module;
  const isa::Instruction& load = module.instructions.at(0);
  CHECK(load.op == isa::Op::Ld);
  CHECK(load.signature->space() == Space::Global);
  const std::span<const Operand> operands = module.operands_of(load);
  REQUIRE(operands.size() == 4);
  CHECK(operands[1].writes_register());
  CHECK(operands[1].id == operands[0].id + 1);
  CHECK(operands[2].has(Operand::kAddress));
  CHECK(operands[2].value == 8);
  CHECK(operands[3].position == Operand::kGuard);
  CHECK(operands[3].has(Operand::kNegated));

  const isa::Instruction& add = module.instructions.at(1);
  CHECK(add.signature->has(isa::Mod::Rn));
  CHECK(module.operands_of(add)[0].id == operands[1].id);
  CHECK(module.operands_of(add)[2].value == std::bit_cast<std::uint32_t>(0.5F));
}

TEST_CASE("inner names shadow outer ones, and a range costs nothing for its size", "[isa]") {
  const lint::CheckedFile file(SourceFile("t", module_with(R"(
    .entry k() {
      .reg .b32 %r<16000000>;
      mov.b32 %r1, %r15999999;
      { .reg .b32 %r<2>; mov.b32 %r1, %r15999999; }
      { .reg .b32 %r1; mov.b32 %r1, %r01; }
    })")));
  REQUIRE(file.errors.empty());
  std::vector<std::uint32_t> ids;
  for (const Operand& operand : file.module.operands) ids.push_back(operand.id);
  CHECK(ids == std::vector<std::uint32_t>{0, 1, 2, 1, 3, 0});
}

TEST_CASE("constant expressions follow PTX's rules", "[isa]") {
  const auto value_of = [](const std::string& expression) {
    const lint::CheckedFile file(
        SourceFile("t", module_with(".entry k() { .reg .b64 d; mov.b64 d, " + expression + "; }")));
    REQUIRE(file.errors.empty());
    return file.module.operands.at(1).value;
  };
  CHECK(value_of("-7 / 2") == -3);
  CHECK(value_of("-8 >> 1") == -4);
  CHECK(value_of("(.u64)-8 >> 60") == 15);
  CHECK(value_of("-1 < 1U") == 0);
  CHECK(value_of("1 ? 010 : 2") == 8);
  CHECK(value_of("WARP_SZ | 0b11") == 35);
  CHECK(value_of("(1 << 63) / -1") == INT64_MIN);
  CHECK(value_of("1.5 * 2.0") == std::bit_cast<std::int64_t>(3.0));
}

TEST_CASE("a target reaches later GPUs, its family, or itself", "[isa]") {
  const auto runs = [](const char* target, const char* gpu) {
    return isa::Target::parse(target).value().runs_on(isa::Target::parse(gpu).value());
  };
  CHECK(runs("sm_80", "sm_120"));
  CHECK(!runs("sm_86", "sm_80"));
  CHECK(runs("sm_90a", "sm_90"));
  CHECK(!runs("sm_90a", "sm_100"));
  CHECK(runs("sm_100f", "sm_103"));
  CHECK(!runs("sm_100f", "sm_120f"));
  CHECK(runs("sm_101a", "sm_110"));
  CHECK(!isa::Target::parse("sm_80a"));
}

TEST_CASE("every named opcode is in the table", "[isa]") {
  for (int op = 0; op < static_cast<int>(isa::Op::Other); ++op) {
    INFO(op);
    CHECK(std::ranges::count(isa::all_forms(), static_cast<isa::Op>(op), &isa::Form::op) > 0);
  }
}

}  // namespace ptxkit::test
