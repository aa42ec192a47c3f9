#pragma once

#include <span>
#include <string_view>

#include "ptxkit/isa/target.h"
#include "ptxkit/parser/types.h"

namespace ptxkit::isa {

// clang-format off
//  enumerator        name                       type  components  numbered  varies by  gate
#define PTXKIT_SPECIAL_REGISTERS(X)                                                         \
  X(Tid,              "%tid",                        U32,  4, 0,  Thread, "")               \
  X(NTid,             "%ntid",                       U32,  4, 0,  Block,  "")               \
  X(CtaId,            "%ctaid",                      U32,  4, 0,  Block,  "")               \
  X(NCtaId,           "%nctaid",                     U32,  4, 0,  Block,  "")               \
  X(GridId,           "%gridid",                     U64,  1, 0,  Block,  "")               \
  X(LaneId,           "%laneid",                     U32,  1, 0,  Thread, "1.3")            \
  X(WarpId,           "%warpid",                     U32,  1, 0,  Thread, "1.3")            \
  X(NWarpId,          "%nwarpid",                    U32,  1, 0,  Block,  "2.0/20")         \
  X(SmId,             "%smid",                       U32,  1, 0,  Block,  "1.3")            \
  X(NSmId,            "%nsmid",                      U32,  1, 0,  Block,  "2.0/20")         \
  X(LanemaskEq,       "%lanemask_eq",                U32,  1, 0,  Thread, "2.0/20")         \
  X(LanemaskLe,       "%lanemask_le",                U32,  1, 0,  Thread, "2.0/20")         \
  X(LanemaskLt,       "%lanemask_lt",                U32,  1, 0,  Thread, "2.0/20")         \
  X(LanemaskGe,       "%lanemask_ge",                U32,  1, 0,  Thread, "2.0/20")         \
  X(LanemaskGt,       "%lanemask_gt",                U32,  1, 0,  Thread, "2.0/20")         \
  X(ClusterId,        "%clusterid",                  U32,  4, 0,  Block,  "7.8/90")         \
  X(NClusterId,       "%nclusterid",                 U32,  4, 0,  Block,  "7.8/90")         \
  X(ClusterCtaId,     "%cluster_ctaid",              U32,  4, 0,  Block,  "7.8/90")         \
  X(ClusterNCtaId,    "%cluster_nctaid",             U32,  4, 0,  Block,  "7.8/90")         \
  X(ClusterCtaRank,   "%cluster_ctarank",            U32,  1, 0,  Block,  "7.8/90")         \
  X(ClusterNCtaRank,  "%cluster_nctarank",           U32,  1, 0,  Block,  "7.8/90")         \
  X(IsExplicitCluster, "%is_explicit_cluster",       Pred, 1, 0,  Block,  "7.8/90")         \
  X(Clock,            "%clock",                      U32,  1, 0,  Time,   "")               \
  X(ClockHi,          "%clock_hi",                   U32,  1, 0,  Time,   "5.0/20")         \
  X(Clock64,          "%clock64",                    U64,  1, 0,  Time,   "2.0/20")         \
  X(GlobalTimer,      "%globaltimer",                U64,  1, 0,  Time,   "3.1/30")         \
  X(GlobalTimerLo,    "%globaltimer_lo",             U32,  1, 0,  Time,   "3.1/30")         \
  X(GlobalTimerHi,    "%globaltimer_hi",             U32,  1, 0,  Time,   "3.1/30")         \
  X(Pm,               "%pm",                         U32,  1, 8,  Time,   "1.3")            \
  X(Pm0Wide,          "%pm0_64",                     U64,  1, 0,  Time,   "4.0/50")         \
  X(Pm1Wide,          "%pm1_64",                     U64,  1, 0,  Time,   "4.0/50")         \
  X(Pm2Wide,          "%pm2_64",                     U64,  1, 0,  Time,   "4.0/50")         \
  X(Pm3Wide,          "%pm3_64",                     U64,  1, 0,  Time,   "4.0/50")         \
  X(Pm4Wide,          "%pm4_64",                     U64,  1, 0,  Time,   "4.0/50")         \
  X(Pm5Wide,          "%pm5_64",                     U64,  1, 0,  Time,   "4.0/50")         \
  X(Pm6Wide,          "%pm6_64",                     U64,  1, 0,  Time,   "4.0/50")         \
  X(Pm7Wide,          "%pm7_64",                     U64,  1, 0,  Time,   "4.0/50")         \
  X(EnvReg,           "%envreg",                     B32,  1, 32, Block,  "")               \
  X(ReservedSmemBegin, "%reserved_smem_offset_begin", B32, 1, 0,  Block,  "7.6/80")         \
  X(ReservedSmemEnd,  "%reserved_smem_offset_end",   B32,  1, 0,  Block,  "7.6/80")         \
  X(ReservedSmemCap,  "%reserved_smem_offset_cap",   B32,  1, 0,  Block,  "7.6/80")         \
  X(ReservedSmem,     "%reserved_smem_offset_",      B32,  1, 2,  Block,  "7.6/80")         \
  X(TotalSmemSize,    "%total_smem_size",            U32,  1, 0,  Block,  "4.1/20")         \
  X(DynamicSmemSize,  "%dynamic_smem_size",          U32,  1, 0,  Block,  "4.1/20")         \
  X(AggregateSmemSize, "%aggr_smem_size",            U32,  1, 0,  Block,  "8.1/90")         \
  X(CurrentGraphExec, "%current_graph_exec",         U64,  1, 0,  Block,  "8.0/50")         \
  X(PerCtaMemoryOffset, "%perctamemoryoffset",       U64,  1, 0,  Block,  "9.4/80")         \
  X(PerCtaMemorySize, "%perctamemorysize",           U32,  1, 0,  Block,  "9.4/80")         \
  X(LocalityDomain,   "%locality_domain_id",         U32,  1, 0,  Block,  "9.5/100")        \
  X(IsSupplementalSm, "%locality_domain_supplemental_sm", U32, 1, 0, Block,  "9.5/100")
// clang-format on

#define PTXKIT_ENUMERATOR(name, ...) name,
enum class Special : std::uint8_t { PTXKIT_SPECIAL_REGISTERS(PTXKIT_ENUMERATOR) };
#undef PTXKIT_ENUMERATOR

constexpr bool is_reserved_offset(Special which) {
  return which >= Special::ReservedSmemBegin && which <= Special::ReservedSmem;
}

struct SpecialRegister {
  enum class VariesBy : std::uint8_t { Block, Thread, Time };

  std::string_view name;
  Type type;
  std::uint8_t components;
  std::uint8_t numbered;  ///< If not 0, the name is followed by a number below this.
  VariesBy varies_by;
  Gate gate;
};

/// Indexed by Special.
std::span<const SpecialRegister> special_registers();

}  // namespace ptxkit::isa
