// Which family runs each instruction. What has none is an unsupported-instruction fault.
#include <fmt/format.h>

#include "instructions/families.h"
#include "ptxkit/support/text.h"

namespace ptxkit::emulator {
namespace {

Family family_of_arithmetic(const isa::Signature& signature) {
  const bool is_float = is_float_format(element_of(signature.type()));
  // clang-format off
  switch (signature.op) {
    using enum Op;
    case Add: case Sub: case Abs: case Neg: case Min: case Max:
      return is_float ? lower_floating : lower_integer;
    case Div:
      return !is_float ? lower_integer : signature.has(Mod::Approx) ? lower_approximate : lower_floating;
    case Rcp: case Sqrt:
      return signature.has(Mod::Approx) ? lower_approximate : lower_floating;
    case MulLo: case MulHi: case MulWide: case MadLo: case MadHi: case MadWide: case Mul24Lo: case Mul24Hi:
    case Mad24Lo: case Mad24Hi: case Addc: case Subc: case MadcLo: case MadcHi: case Sad: case Rem: case Dp4a:
    case Dp2aLo: case Dp2aHi:
      return lower_integer;
    case Mul: case Mad: case Fma: case Testp: case Copysign:
      return lower_floating;
    case DivFull: case Rsqrt: case Sin: case Cos: case Lg2: case Ex2: case Tanh:
      return lower_approximate;
    case Popc: case Clz: case Bfind: case Fns: case Brev: case Bfe: case Bfi: case Szext: case Bmsk: case And: case Or:
    case Xor: case Not: case Cnot: case Lop3: case ShfL: case ShfR: case Shl: case Shr: case Prmt:
    case Clmad:
      return lower_bits;
    case Set: case Setp: case Slct:
      return lower_compare;
    case Mov: case Selp: case Cvta: case CvtaTo:
      return lower_move;
    case Cvt: case CvtPack:
      return lower_convert;
    case Vadd: case Vsub: case Vabsdiff: case Vmin: case Vmax: case Vavrg: case Vset: case Vshl: case Vshr: case Vmad:
      return lower_video;
    default:
      return nullptr;
  }
  // clang-format on
}

Family family_of_query(Op op) {
  switch (op) {
    case Op::Isspacep: return lower_move;
    case Op::StackSave: return lower_stack;
    case Op::Activemask: return lower_warp_wide;
    case Op::CreatePolicy: return lower_control;
    case Op::Mapa:
    case Op::Getctarank: return lower_cluster;
    case Op::MbarrierCheckLayout:
    case Op::MbarrierPendingCount: return lower_mbarrier;
    case Op::TensorMapIsLarge: return lower_tensor_map;
    default: return nullptr;
  }
}

Family family_of_access(const isa::Signature& signature) {
  if (signature.op == Op::TensorMapReplace) return lower_tensor_map;
  if (signature.has(Role::Mbarrier)) return lower_async_store;
  if (signature.effects.kind == Effect::Atomic) return lower_atomic;
  return signature.effects.participants == isa::Participants::Warp ? lower_fragment_move : lower_memory;
}

Family family_by_effect(const isa::Signature& signature) {
  using isa::Participants;
  const isa::Effects& effects = signature.effects;
  const Participants by = effects.participants;
  // These have nothing to do here, whatever their modifiers. A launch is over before the next one starts.
  if (effects.kind == Effect::Hint || by == Participants::Grid || signature.op == Op::Discard) return lower_control;
  if (effects.kind == Effect::Fence) return lower_fence;
  if (signature.op == Op::Other) return nullptr;
  switch (effects.kind) {
    case Effect::Compute: return family_of_arithmetic(signature);
    case Effect::Query: return family_of_query(signature.op);
    case Effect::Allocate: return by == Participants::Warpgroup ? lower_register_count : lower_stack;
    case Effect::Load:
    case Effect::Store:
    case Effect::Atomic: return family_of_access(signature);
    case Effect::Copy:
      if (effects.completion == isa::Completion::CopyGroup) return lower_async_copy;
      return signature.has(Role::TensorMap) ? lower_tensor_copy : lower_bulk_copy;
    case Effect::Commit:
    case Effect::Wait: return lower_group;
    case Effect::Exchange: return by == Participants::Warp ? lower_fragment_move : lower_warp_wide;
    case Effect::MatrixMultiply: return by == Participants::Warpgroup ? lower_wgmma : lower_matrix_product;
    case Effect::Barrier:
    case Effect::BarrierArrive:
    case Effect::BarrierWait:
      return by == Participants::Cluster ? lower_cluster : by == Participants::Block ? lower_barrier : lower_warp_wide;
    case Effect::MbarrierSetUp:
    case Effect::MbarrierArrive:
    case Effect::MbarrierTransact:
    case Effect::MbarrierWait: return lower_mbarrier;
    case Effect::Branch:
    case Effect::Exit: return lower_control;
    case Effect::Call:
    case Effect::Return: return lower_call;
    default: return nullptr;
  }
}

bool is_known_type(Type type) {
  const bool is_small_integer = bits_of(type) < 8 && type != Type::E2M1;
  return class_of(type) != TypeClass::Format || is_small_integer || is_float_format(type) || element_of(type) != type;
}

using Modifiers = decltype(isa::Signature::modifiers);

Modifiers set_of(std::initializer_list<Mod> modifiers) {
  Modifiers set;
  for (const Mod modifier : modifiers) set.set(static_cast<std::size_t>(modifier));
  return set;
}

// The modifiers that an instruction's family acts on. The table may come to allow more, and those must not be ignored.
Modifiers heeded_by(const isa::Signature& signature) {
  using enum Mod;
  const bool is_float = is_float_format(element_of(signature.type()));
  const Modifiers rounding = set_of({Rn, Rz, Rm, Rp});
  const Modifiers order = set_of({Eq, Ne, Lt, Le, Gt, Ge});
  const Modifiers logic = set_of({And, Or, Xor});
  const Modifiers reductions = logic | set_of({Add, Min, Max, Inc, Dec, Noftz});
  // clang-format off
  switch (signature.op) {
    case Op::Add: case Op::Sub: case Op::Mul: case Op::Mad: case Op::Fma:
      return is_float ? rounding | set_of({Ftz, Sat, Relu, Oob}) : set_of({Sat, Cc});
    case Op::MadLo: case Op::Addc: case Op::Subc: case Op::MadcLo: case Op::MadcHi: return set_of({Cc});
    case Op::MadHi: return set_of({Sat, Cc});
    case Op::Mad24Hi: case Op::CvtPack: return set_of({Sat});
    case Op::Min: case Op::Max: return is_float ? set_of({Ftz, KeepNan, Xorsign, Abs}) : set_of({Relu});
    case Op::Abs: case Op::Neg: case Op::DivFull: case Op::Slct: return set_of({Ftz});
    case Op::Div: case Op::Rcp: case Op::Sqrt: return is_float ? rounding | set_of({Approx, Ftz}) : Modifiers{};
    case Op::Rsqrt: case Op::Sin: case Op::Cos: case Op::Lg2: case Op::Ex2: case Op::Tanh:
      return set_of({Approx, Ftz, Turns});
    case Op::Clmad: return set_of({Lo, Hi});
    case Op::Testp: return set_of({Finite, Infinite, Number, NotANumber, Normal, Subnormal});
    case Op::Bfind: return set_of({Shiftamt});
    case Op::Szext: case Op::Bmsk: case Op::ShfL: case Op::ShfR: return set_of({Clamp, Wrap});
    case Op::Lop3: return logic;
    case Op::Prmt: return set_of({F4e, B4e, Rc8, Ecl, Ecr, Rc16});
    case Op::Set: case Op::Setp:
      return order | logic | set_of({Lo, Ls, Hi, Hs, Equ, Neu, Ltu, Leu, Gtu, Geu, Num, Unordered, Ftz});
    case Op::Cvt: return rounding | set_of({Rna, Rni, Rzi, Rmi, Rpi, Ftz, Sat, Satfinite, Relu});
    case Op::Atom: case Op::Red: case Op::RedAsync: return reductions | set_of({Exch, Cas});
    case Op::CpBulk: case Op::CpBulkTensor: return reductions | set_of({Multicast, IgnoreOob, Tile, Dimensions});
    case Op::CpBulkWait: return set_of({Read, AsyncProxyOnly});
    case Op::TensorMapReplace:
      return set_of({Tile, GlobalAddress, Rank, BoxDim, GlobalDim, GlobalStride, ElementStride, Elemtype,
                     InterleaveLayout, SwizzleMode, FillMode, AllocSmall, AllocLarge, AllocSame});
    case Op::SetMaxNReg: return set_of({Inc, Dec});
    case Op::Shfl: return set_of({Up, Down, Bfly, Idx});
    case Op::Vote: case Op::Match: return set_of({All, Any, Ballot});
    case Op::Redux: return logic | set_of({Add, Min, Max});
    case Op::BarRed: return set_of({And, Or, Popc});
    case Op::Ldmatrix: case Op::Stmatrix: case Op::Movmatrix: return set_of({Trans});
    case Op::WmmaLoadA: case Op::WmmaLoadB: case Op::WmmaLoadC: case Op::WmmaStoreD: return set_of({Row, Col});
    case Op::Mma: case Op::WmmaMma: case Op::WgmmaMma:
      return set_of({Row, Col, Sparse}) | (is_float ? rounding : set_of({And, Xor, Popc})) | set_of({Satfinite});
    case Op::CpAsyncArrive: return set_of({Noinc});
    case Op::MbarrierArrive: case Op::MbarrierArriveDrop: return set_of({NoComplete});
    case Op::MbarrierInit: case Op::MbarrierCheckLayout: case Op::MbarrierPendingCount: return set_of({LayoutV0, LayoutV1});
    case Op::MbarrierWait: case Op::MbarrierWaitParity: return set_of({PhaseType});
    case Op::Vadd: case Op::Vsub: case Op::Vabsdiff: case Op::Vmin: case Op::Vmax: case Op::Vavrg: case Op::Vshl:
    case Op::Vshr: return set_of({Sat, Add, Min, Max, Clamp, Wrap});
    case Op::Vset: return order | set_of({Add, Min, Max});
    case Op::Vmad: return set_of({Sat, Po, Shr7, Shr15});
    default: return {};
  }
  // clang-format on
}

// The first modifier that would be ignored, though it may change a result.
std::string unheeded_modifier(const isa::Signature& signature) {
  // These say how threads meet, or how memory is cached and ordered.
  static const Modifiers kHarmless =
      set_of({Mod::Uni, Mod::Sync, Mod::Aligned, Mod::Mmio, Mod::Uncached, Mod::CachePolicy, Mod::Hint, Mod::ReadOnly,
              Mod::Completion, Mod::Proxy, Mod::WholeMap});
#define PTXKIT_SPELLING(name, spelling) spelling,
  static constexpr std::array kSpellings{PTXKIT_MODIFIERS(PTXKIT_SPELLING)};
#undef PTXKIT_SPELLING
  const Modifiers rest = signature.modifiers & ~kHarmless & ~heeded_by(signature);
  const Family family = family_by_effect(signature);
  if (rest.none() || family == lower_control || family == lower_fence) return {};
  for (std::size_t at = 0; at < kSpellings.size(); ++at) {
    if (rest[at]) return fmt::format("the modifier .{} here", split(kSpellings[at], "|").front());
  }
  return "one of its modifiers";
}

}  // namespace

std::string unsupported_reason(const isa::Signature& signature) {
  const Op op = signature.op;
  if (family_by_effect(signature) == nullptr) return "this instruction";
  for (const Type type : signature.types) {
    if (!is_known_type(type)) return fmt::format("the type .{}", name_of(type));
  }
  if (op == Op::Set && signature.types[1] == Type::None) return "a comparison of packed integers";
  if (!signature.address_parts.empty() && signature.effects.kind == Effect::Copy)
    return "a tensor map that is overridden";
  if (family_by_effect(signature) == lower_floating && signature.types[1] != Type::None) return "mixed precision";
  if (op == Op::Redux && signature.type() == Type::F32) return "the type .f32";
  if ((op == Op::Ldmatrix || op == Op::Stmatrix) && signature.type() != Type::B16 && signature.type() != Type::S8)
    return "this shape";
  return unheeded_modifier(signature);
}

Family family_of(const isa::Signature& signature) {
  return unsupported_reason(signature).empty() ? family_by_effect(signature) : nullptr;
}

}  // namespace ptxkit::emulator
