// The instructions that order threads, other than barriers and warp-wide operations.
#include "analysis/walk/executor.h"

namespace ptxkit::lint {

using isa::Effect;
using isa::Role;

// Code may look at an mbarrier without meaning to wait. So a test fails at first, and waits if it is made again with
// nothing done meanwhile.
bool Executor::is_polling_again(const Signal& signal) {
  const std::uint64_t test =
      mix(signal.address.hash() + reinterpret_cast<std::uintptr_t>(instruction_), signal.parity.hash());
  return !state_.failed_polls.insert(test).second;
}

void Executor::visit_mbarrier(Signal signal) {
  const isa::Signature& signature = *instruction_->signature;
  signal.address = read_address(module_.operand_of(*instruction_, Role::Mbarrier));
  if (instruction_->op == isa::Op::MbarrierWaitParity) signal.parity = read(Role::Phase);
  registers_.origins = 0;
  if (signature.has(Role::ByteCount)) {
    signal.bytes = read(Role::ByteCount);
  } else if (signature.has(Role::Value)) {
    signal.bytes.offset = bytes_of(signature.type()) * signature.vector_size;
  }
  const bool has_own_size = signature.has(Role::ByteCount) || signature.has(Role::Value);
  if ((registers_.origins & kFromGuess) != 0 ||
      (signature.effects.completion == isa::Completion::Mbarrier && !has_own_size))
    signal.bytes = fresh_symbol();
  if (!is_directed_) return walk_.signals.push_back(signal);

  if (instruction_->effect == Effect::MbarrierWait) {
    const bool waits = is_polling_again(signal);
    const isa::Operand& result = module_.operand_of(*instruction_, Role::Destination);
    if (result.writes_register()) registers_.write(register_of(result), {.offset = waits ? 1 : 0}, condition_);
    if (!waits) return;
  }
  const auto targets = signal.address.space == Space::Shared ? targets_of(signal.address) : std::nullopt;
  if (!targets) return give_up();
  for (const Value& target : *targets) {
    signal.address = target;
    walk_.signals.push_back(signal);
  }
}

void Executor::visit_signal() {
  const isa::Signature& signature = *instruction_->signature;
  const isa::Effects& effects = signature.effects;
  Signal signal{walk_.steps.last_id()};
  if (signature.has(Role::Count)) signal.count = read(Role::Count);
  switch (effects.kind) {
    case Effect::Anything: return give_up();
    case Effect::Call:
    case Effect::Exit:
      // A guess that fails an assertion says nothing of the code after it.
      if (is_directed_ && (instruction_->op == isa::Op::Trap || fails_assertion(module_, *instruction_) ||
                           (effects.kind == Effect::Exit && !frame_.is_root())))
        give_up();
      return;
    case Effect::Load:
    case Effect::Store:
    case Effect::Atomic:
      if (effects.is_asynchronous()) break;
      if (!effects.is_plain_access() || !signature.has(Role::Address)) return;
      signal.address = read_address(module_.operand_of(*instruction_, Role::Address));
      // Old code makes its shared arrays volatile so that the lanes of a warp see each other's data.
      if (effects.is_volatile() && !signal.address.is_uniform() &&
          (signature.space() == Space::Shared || signal.address.space == Space::Shared))
        return;
      if ((registers_.origins & kFromGuess) != 0) signal.address.dependence = ThreadDependence::Unknown;
      for (const isa::Operand& result : module_.operands_of(*instruction_, Role::Destination)) {
        const Relevance least = effects.kind == Effect::Atomic ? Relevance::Stored : Relevance::AddressOrControl;
        signal.is_tested |= result.writes_register() && frame_.outline.relevance()[register_of(result)] >= least;
      }
      break;
    case Effect::MatrixMultiply:
    case Effect::Copy:
      if (!effects.is_asynchronous() || effects.completion == isa::Completion::FabricGroup) return;
      break;
    case Effect::Barrier:
    case Effect::BarrierArrive:
    case Effect::BarrierWait:
      if (effects.participants != isa::Participants::Cluster) return;
      break;
    case Effect::Allocate:
      if (!signature.has(Role::Count)) return;
      break;
    case Effect::Commit:
    case Effect::Wait:
    case Effect::Fence:
    case Effect::MbarrierSetUp:
    case Effect::MbarrierArrive:
    case Effect::MbarrierTransact:
    case Effect::MbarrierWait: break;
    default: return;
  }
  if (is_directed_ && effects.kind != Effect::MbarrierWait) state_.failed_polls.clear();
  return signature.has(Role::Mbarrier) ? visit_mbarrier(signal) : walk_.signals.push_back(signal);
}

}  // namespace ptxkit::lint
