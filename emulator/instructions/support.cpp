// Which family runs each instruction. What has none is an unsupported-instruction fault.
#include <fmt/format.h>

#include "instructions/families.h"

namespace ptxkit::emulator {
namespace {

Family family_by_opcode(const isa::Signature& signature) {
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
      return lower_bits;
    case Set: case Setp: case Slct:
      return lower_compare;
    case Mov: case Selp: case Cvta: case CvtaTo: case Isspacep:
      return lower_move;
    case Cvt: case CvtPack:
      return lower_convert;
    case Ld: case Ldu: case St:
      return lower_memory;
    case Atom: case Red:
      return lower_atomic;
    case Alloca: case StackSave: case StackRestore:
      return lower_stack;
    case Call: case Ret:
      return lower_call;
    case Bra: case BrxIdx: case Exit: case Trap: case Brkpt: case Nanosleep: case Fence: case FenceProxy: case Prefetch:
    case CreatePolicy: case Discard: case PmEvent: case GridDepControl:
      return lower_control;
    case Shfl: case Vote: case Match: case Redux: case Activemask: case Elect: case BarWarp:
      return lower_warp_wide;
    case BarSync: case BarArrive: case BarRed:
      return lower_barrier;
    case Ldmatrix: case Stmatrix: case Movmatrix: case WmmaLoadA: case WmmaLoadB: case WmmaLoadC: case WmmaStoreD:
      return lower_fragment_move;
    case Mma: case WmmaMma:
      return lower_matrix_product;
    case CpAsync: case CpAsyncCommit: case CpAsyncWait: case CpAsyncWaitAll:
      return lower_async_copy;
    case CpAsyncArrive: case MbarrierInit: case MbarrierInval: case MbarrierArrive: case MbarrierArriveDrop:
    case MbarrierWait: case MbarrierWaitParity: case MbarrierPendingCount:
      return lower_mbarrier;
    case Vadd: case Vsub: case Vabsdiff: case Vmin: case Vmax: case Vavrg: case Vset: case Vshl: case Vshr: case Vmad:
      return lower_video;
    default:
      return nullptr;
  }
  // clang-format on
}

bool is_known_type(Type type) {
  const bool is_small_integer = type >= Type::B1 && type <= Type::S4;
  return class_of(type) != TypeClass::Format || is_small_integer || is_float_format(type) || element_of(type) != type;
}

// The instructions that have no effect here, whatever their modifiers.
bool is_only_advice(Op op) { return (op >= Op::Fence && op <= Op::Discard) || op == Op::GridDepControl; }

}  // namespace

std::string unsupported_reason(const isa::Signature& signature) {
  const Op op = signature.op;
  if (family_by_opcode(signature) == nullptr) return "this instruction";
  for (const Type type : signature.types) {
    if (!is_known_type(type)) return fmt::format("the type .{}", name_of(type));
  }
  if (signature.has(Mod::Other) && !is_only_advice(op)) return "one of its modifiers";
  if (signature.has(Mod::Sparse)) return "a sparse matrix";
  if (op == Op::Atom && signature.type() == Type::B128) return "a 128-bit atomic";
  if ((op == Op::Add || op == Op::Sub || op == Op::Fma) && signature.types[1] != Type::None) return "mixed precision";
  if (op == Op::Redux && signature.type() == Type::F32) return "the type .f32";
  if ((op == Op::Ldmatrix || op == Op::Stmatrix) && signature.type() != Type::B16) return "this shape";
  return {};
}

Family family_of(const isa::Signature& signature) {
  return unsupported_reason(signature).empty() ? family_by_opcode(signature) : nullptr;
}

}  // namespace ptxkit::emulator
