#include <algorithm>

#include "isa/differential/generator.h"
#include "ptxkit/support/text.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

using isa::Completion;
using isa::Effect;
using isa::Order;
using isa::Participants;
using isa::Proxy;
using isa::Role;
using isa::Scope;

isa::Signature signature_of(std::string_view mnemonic) {
  const isa::Decoding decoding =
      isa::decode(mnemonic, mnemonic, {isa::kNewestVersion, {90, isa::Target::Reach::Exact}});
  INFO(mnemonic << ": " << decoding.message);
  REQUIRE(!decoding.signatures.empty());
  return decoding.signatures.back();
}

// By what the instruction looks like, which is independent of its row's effects.
void check_effects_fit_spelling(const isa::Signature& signature) {
  const isa::Effects& effects = signature.effects;
  const auto says = [&](std::string_view words) {
    return std::ranges::any_of(split(signature.mnemonic, ".:_"),
                               [&](std::string_view part) { return std::ranges::count(split(words, " "), part) > 0; });
  };
  const bool is_inert =
      effects.kind == Effect::Compute || effects.kind == Effect::Query || effects.kind == Effect::Hint;
  if (!signature.has(Role::Destination)) CHECK(effects.kind != Effect::Compute);
  if (says("bar barrier membar fence wait commit arrive")) CHECK(!is_inert);
  if (std::ranges::count(signature.words, "sync") > 0) CHECK(effects.participants != Participants::Thread);
  if (says("complete") && says("async")) CHECK(effects.completion == Completion::Mbarrier);
  if (effects.is_strong() && effects.proxy == Proxy::Generic) CHECK(effects.scope != Scope::None);
  if (says("mbarrier") && effects.kind != Effect::Query && effects.kind != Effect::Fence && !says("st"))
    CHECK(signature.has(Role::Mbarrier));
  for (const isa::OperandRule& rule : signature.operands) {
    if (rule.shape != isa::OperandShape::Value) CHECK(effects.kind != Effect::Compute);
    if (rule.shape != isa::OperandShape::Address) continue;
    CHECK(rule.role != Role::Other);
    CHECK((rule.space == Space::Shared) == (rule.window != isa::Window::None));
    if (writes(rule.access)) CHECK(!is_inert);
    if (rule.access != isa::Access::None && effects.kind != Effect::Query && effects.kind != Effect::Allocate)
      CHECK(effects.order != Order::None);
  }
}

}  // namespace

TEST_CASE("every row that touches memory or synchronises has its effects", "[isa]") {
  differential::Generator generator(1, isa::kNewestVersion);
  for (const isa::Form& form : isa::all_forms()) {
    const std::optional<differential::Sample> sample = generator.valid(form);
    REQUIRE(sample.has_value());
    INFO(sample->text());
    check_effects_fit_spelling(sample->signature);
  }
}

TEST_CASE("effects have the manual's defaults, and modifiers replace them", "[isa]") {
  struct Expected {
    std::string_view mnemonic;
    Effect kind;
    Order order;
    Scope scope;
    Proxy proxy = Proxy::Generic;
    Completion completion = Completion::AtOnce;
  };
  // clang-format off
  for (const Expected& expected : std::to_array<Expected>({
      {"ld.global.f32",                     Effect::Load,             Order::Weak,           Scope::None},
      {"ld.acquire.sys.u32",                Effect::Load,             Order::Acquire,        Scope::System},
      {"st.volatile.shared.u32",            Effect::Store,            Order::Volatile,       Scope::None},
      {"atom.add.u32",                      Effect::Atomic,           Order::Relaxed,        Scope::Gpu},
      {"red.release.cluster.add.u32",       Effect::Atomic,           Order::Release,        Scope::Cluster},
      {"fence.gpu",                         Effect::Fence,            Order::AcquireRelease, Scope::Gpu},
      {"membar.gl",                         Effect::Fence,            Order::Sequential,     Scope::Gpu},
      {"fence.proxy.async",                 Effect::Fence,            Order::AcquireRelease, Scope::None, Proxy::Async},
      {"barrier.cluster.arrive",            Effect::BarrierArrive,    Order::Release,        Scope::Cluster},
      {"barrier.cluster.arrive.relaxed",    Effect::BarrierArrive,    Order::Relaxed,        Scope::Cluster},
      {"mbarrier.arrive.expect_tx.b64",     Effect::MbarrierArrive,   Order::Release,        Scope::Cta},
      {"mbarrier.expect_tx.b64",            Effect::MbarrierTransact, Order::Relaxed,        Scope::Cta},
      {"mbarrier.try_wait.parity.b64",      Effect::MbarrierWait,     Order::Acquire,        Scope::Cta},
      {"cp.async.cg.shared.global",         Effect::Copy,  Order::Weak, Scope::None, Proxy::Generic, Completion::CopyGroup},
      {"cp.async.bulk.global.shared::cta.bulk_group",
                                            Effect::Copy,  Order::Weak, Scope::None, Proxy::Async,   Completion::BulkGroup},
      {"cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes",
                                            Effect::Copy,  Order::Weak, Scope::None, Proxy::Async,   Completion::Mbarrier},
  })) {
    // clang-format on
    INFO(expected.mnemonic);
    const isa::Effects effects = signature_of(expected.mnemonic).effects;
    CHECK(effects.kind == expected.kind);
    CHECK(effects.order == expected.order);
    CHECK(effects.scope == expected.scope);
    CHECK(effects.proxy == expected.proxy);
    CHECK(effects.completion == expected.completion);
  }
}

TEST_CASE("operands have roles, windows and sizes", "[isa]") {
  const isa::Signature copy = signature_of("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes");
  CHECK(copy.rule_of(Role::Address).window == isa::Window::Cluster);
  CHECK(copy.rule_of(Role::SourceAddress).window == isa::Window::Cta);
  CHECK(copy.position_of(Role::ByteCount) == 2);
  CHECK(copy.rule_of(Role::Mbarrier).alignment == 8);
  CHECK(signature_of("ld.shared.v4.f32").rule_of(Role::Address).bytes == 16);
  CHECK(signature_of("shfl.sync.idx.b32").position_of(Role::C) == 3);
  CHECK(!signature_of("add.f32").has(Role::C));
}

}  // namespace ptxkit::test
