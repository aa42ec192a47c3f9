// Names for the opcodes and modifiers that code asks about; their order means nothing.
// The table may hold others: they decode as Other.
// An instruction of a newer PTX, which the table lacks, is Unknown.
#pragma once

#include <cstdint>

namespace ptxkit::isa {

// clang-format off
#define PTXKIT_OPCODES(X)                                                                                           \
  X(Add, "add") X(Sub, "sub") X(Mul, "mul") X(MulLo, "mul.lo") X(MulHi, "mul.hi") X(MulWide, "mul.wide")            \
  X(Mad, "mad") X(MadLo, "mad.lo") X(MadHi, "mad.hi") X(MadWide, "mad.wide") X(Fma, "fma")                          \
  X(Mul24Lo, "mul24.lo") X(Mul24Hi, "mul24.hi") X(Mad24Lo, "mad24.lo") X(Mad24Hi, "mad24.hi")                       \
  X(Addc, "addc") X(Subc, "subc") X(MadcLo, "madc.lo") X(MadcHi, "madc.hi")                                         \
  X(Sad, "sad") X(Div, "div") X(DivFull, "div.full") X(Rem, "rem") X(Abs, "abs") X(Neg, "neg")                      \
  X(Min, "min") X(Max, "max") X(Dp4a, "dp4a") X(Dp2aLo, "dp2a.lo") X(Dp2aHi, "dp2a.hi")                             \
  X(Rcp, "rcp") X(Sqrt, "sqrt") X(Rsqrt, "rsqrt") X(Sin, "sin") X(Cos, "cos") X(Lg2, "lg2") X(Ex2, "ex2")           \
  X(Tanh, "tanh") X(Testp, "testp") X(Copysign, "copysign")                                                         \
  X(Popc, "popc") X(Clz, "clz") X(Bfind, "bfind") X(Fns, "fns") X(Brev, "brev") X(Bfe, "bfe") X(Bfi, "bfi")         \
  X(Szext, "szext") X(Bmsk, "bmsk") X(And, "and") X(Or, "or") X(Xor, "xor") X(Not, "not") X(Cnot, "cnot")           \
  X(Lop3, "lop3") X(ShfL, "shf.l") X(ShfR, "shf.r") X(Shl, "shl") X(Shr, "shr") X(Prmt, "prmt")                     \
  X(Set, "set") X(Setp, "setp") X(Selp, "selp") X(Slct, "slct") X(Mov, "mov") X(Cvt, "cvt") X(CvtPack, "cvt.pack")  \
  X(Ld, "ld") X(Ldu, "ldu") X(St, "st") X(Atom, "atom") X(Red, "red")                                               \
  X(Cvta, "cvta") X(CvtaTo, "cvta.to") X(Isspacep, "isspacep") X(Mapa, "mapa")                                      \
  X(Alloca, "alloca") X(StackSave, "stacksave") X(StackRestore, "stackrestore")                                     \
  X(Bra, "bra") X(BrxIdx, "brx.idx") X(Call, "call") X(Ret, "ret") X(Exit, "exit") X(Trap, "trap")                  \
  X(Shfl, "shfl") X(Vote, "vote") X(Match, "match") X(Redux, "redux") X(Activemask, "activemask")                   \
  X(BarSync, "bar|bar.cta|barrier|barrier.cta") X(BarWarp, "bar.warp")                                              \
  X(BarArrive, "bar.arrive|bar.cta.arrive|barrier.arrive|barrier.cta.arrive")                                       \
  X(BarRed, "bar.red|bar.cta.red|barrier.red|barrier.cta.red")                                                      \
  X(Ldmatrix, "ldmatrix") X(Stmatrix, "stmatrix") X(Movmatrix, "movmatrix") X(Mma, "mma")                           \
  X(WmmaLoadA, "wmma.load.a") X(WmmaLoadB, "wmma.load.b") X(WmmaLoadC, "wmma.load.c")                               \
  X(WmmaStoreD, "wmma.store.d") X(WmmaMma, "wmma.mma") X(WgmmaMma, "wgmma.mma_async")                               \
  X(SetMaxNReg, "setmaxnreg.inc|setmaxnreg.dec") X(Txq, "txq|txq.level") X(Suq, "suq") X(Elect, "elect")            \
  X(Nanosleep, "nanosleep")                                                                                         \
  X(Fence, "membar|fence") X(FenceProxy, "membar.proxy|fence.proxy")                                                \
  X(Prefetch, "prefetch|prefetchu|applypriority")                                                                   \
  X(CreatePolicy, "createpolicy.range|createpolicy.fractional|createpolicy.cvt") X(Discard, "discard")              \
  X(Brkpt, "brkpt") X(PmEvent, "pmevent|pmevent.mask") X(GridDepControl, "griddepcontrol")                          \
  X(CpAsync, "cp.async") X(CpAsyncCommit, "cp.async.commit_group") X(CpAsyncWait, "cp.async.wait_group")            \
  X(CpAsyncWaitAll, "cp.async.wait_all") X(CpAsyncArrive, "cp.async.mbarrier.arrive")                               \
  X(MbarrierInit, "mbarrier.init") X(MbarrierInval, "mbarrier.inval")                                               \
  X(MbarrierArrive, "mbarrier.arrive|mbarrier.arrive.expect_tx")                                                    \
  X(MbarrierArriveDrop, "mbarrier.arrive_drop|mbarrier.arrive_drop.expect_tx")                                      \
  X(MbarrierWait, "mbarrier.test_wait|mbarrier.try_wait")                                                           \
  X(MbarrierWaitParity, "mbarrier.test_wait.parity|mbarrier.try_wait.parity")                                       \
  X(MbarrierPendingCount, "mbarrier.pending_count")                                                                 \
  X(CpBulk, "cp.async.bulk|cp.reduce.async.bulk") X(CpBulkCommit, "cp.async.bulk.commit_group")                     \
  X(CpBulkTensor, "cp.async.bulk.tensor|cp.reduce.async.bulk.tensor") X(CpBulkWait, "cp.async.bulk.wait_group")     \
  X(WgmmaFence, "wgmma.fence") X(WgmmaCommit, "wgmma.commit_group") X(WgmmaWait, "wgmma.wait_group")                \
  X(ClusterArrive, "barrier.cluster.arrive") X(ClusterWait, "barrier.cluster.wait")                                 \
  X(MbarrierExpectTx, "mbarrier.expect_tx") X(MbarrierCompleteTx, "mbarrier.complete_tx")                           \
  X(MbarrierCheckLayout, "mbarrier.check_layout") X(Getctarank, "getctarank") X(Clmad, "clmad")                     \
  X(StAsync, "st.async") X(RedAsync, "red.async")                                                                   \
  X(TensorMapReplace, "tensormap.replace") X(TensorMapPublish, "tensormap.cp_fenceproxy")                           \
  X(TensorMapIsLarge, "tensormap.query.alloc_class_large")                                                          \
  X(Vadd, "vadd|vadd2|vadd4") X(Vsub, "vsub|vsub2|vsub4") X(Vabsdiff, "vabsdiff|vabsdiff2|vabsdiff4")               \
  X(Vmin, "vmin|vmin2|vmin4") X(Vmax, "vmax|vmax2|vmax4") X(Vavrg, "vavrg2|vavrg4") X(Vset, "vset|vset2|vset4")     \
  X(Vshl, "vshl") X(Vshr, "vshr") X(Vmad, "vmad")

#define PTXKIT_MODIFIERS(X)                                                                                         \
  X(Rn, "rn") X(Rz, "rz") X(Rm, "rm") X(Rp, "rp") X(Rna, "rna")                                                     \
  X(Rni, "rni") X(Rzi, "rzi") X(Rmi, "rmi") X(Rpi, "rpi")                                                           \
  X(Ftz, "ftz") X(Sat, "sat") X(Satfinite, "satfinite") X(Relu, "relu") X(Approx, "approx") X(Cc, "cc")             \
  X(Eq, "eq") X(Ne, "ne") X(Lt, "lt") X(Le, "le") X(Gt, "gt") X(Ge, "ge")                                           \
  X(Lo, "lo") X(Ls, "ls") X(Hi, "hi") X(Hs, "hs")                                                                   \
  X(And, "and") X(Or, "or") X(Xor, "xor") X(Uni, "uni") X(Sync, "sync") X(Aligned, "aligned")                       \
  X(Equ, "equ") X(Neu, "neu") X(Ltu, "ltu") X(Leu, "leu") X(Gtu, "gtu") X(Geu, "geu") X(Num, "num")                 \
  X(Unordered, "nan")                                                                                               \
  X(Finite, "finite") X(Infinite, "infinite") X(Number, "number") X(NotANumber, "notanumber") X(Normal, "normal")   \
  X(Subnormal, "subnormal")                                                                                         \
  X(KeepNan, "NaN") X(Xorsign, "xorsign") X(Abs, "abs") X(Noftz, "noftz") X(Shiftamt, "shiftamt") X(Clamp, "clamp") \
  X(Wrap, "wrap") X(Po, "po") X(Shr7, "shr7") X(Shr15, "shr15")                                                     \
  X(F4e, "f4e") X(B4e, "b4e") X(Rc8, "rc8") X(Ecl, "ecl") X(Ecr, "ecr") X(Rc16, "rc16")                             \
  X(Up, "up") X(Down, "down") X(Bfly, "bfly") X(Idx, "idx") X(All, "all") X(Any, "any") X(Ballot, "ballot")         \
  X(Add, "add") X(Min, "min") X(Max, "max") X(Inc, "inc") X(Dec, "dec") X(Exch, "exch") X(Cas, "cas")               \
  X(Popc, "popc")                                                                                                   \
  X(Row, "row") X(Col, "col") X(Trans, "trans") X(Sparse, "sp|sp::ordered_metadata") X(Noinc, "noinc")              \
  X(NoComplete, "noComplete") X(LayoutV0, "layout::v0") X(LayoutV1, "layout::v1")                                   \
  X(PhaseType, "phase_type::primary|phase_type::conditional") X(Oob, "oob") X(Turns, "2pi")                         \
  X(Completion, "bulk_group|mbarrier::complete_tx::bytes") X(Proxy, "tensormap::generic")                           \
  X(Read, "read") X(IgnoreOob, "ignore_oob") X(Multicast, "multicast::cluster|multicast::cluster::16b")             \
  X(Tile, "tile") X(Dimensions, "1d|2d|3d|4d|5d") X(WholeMap, "b1024")                                              \
  X(GlobalAddress, "global_address") X(Rank, "rank") X(BoxDim, "box_dim") X(GlobalDim, "global_dim")                \
  X(GlobalStride, "global_stride") X(ElementStride, "element_stride") X(Elemtype, "elemtype")                       \
  X(InterleaveLayout, "interleave_layout") X(SwizzleMode, "swizzle_mode") X(FillMode, "fill_mode")                  \
  X(AllocSmall, "alloc_small") X(AllocLarge, "alloc_large") X(AllocSame, "alloc_same")                              \
  X(AsyncProxyOnly, "sync_restrict::proxy::async")                                                                  \
  X(Mmio, "mmio") X(ReadOnly, "nc|proxy::readonly")                                                                 \
  X(Uncached, "cg|cv") X(CachePolicy, "L2::cache_hint")                                                             \
  X(Hint, "ca|cs|lu|wb|wt|L2::64B|L2::128B|L2::256B|L2::evict_normal|L2::evict_first|L2::evict_last|"               \
          "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate")
// clang-format on

#define PTXKIT_ENUMERATOR(name, spelling) name,
enum class Op : std::uint8_t { PTXKIT_OPCODES(PTXKIT_ENUMERATOR) Other, Unknown };
enum class Mod : std::uint8_t { PTXKIT_MODIFIERS(PTXKIT_ENUMERATOR) Other };
#undef PTXKIT_ENUMERATOR

}  // namespace ptxkit::isa
