// Lists of modifiers that several rows use.
#include <algorithm>
#include <array>
#include <stdexcept>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

struct Set {
  std::string_view name;
  std::string_view words;
};

// clang-format off
constexpr auto kSets = std::to_array<Set>({
    {"bits",        "b16|b32|b64"},
    {"unsigned",    "u16|u32|u64"},
    {"signed",      "s16|s32|s64"},
    {"int",         "$unsigned|$signed"},
    {"int32",       "u32|s32"},
    {"int64",       "u64|s64"},
    {"any_int",     "u8|s8|$int"},
    {"float",       "f32|f64"},
    {"half",        "f16|f16x2"},
    {"bhalf",       "bf16|bf16x2"},
    {"fp8",         "e4m3|e5m2"},
    {"fp864",       "$fp8|e3m2|e2m3|e2m1"},
    {"fp8x4",       "e4m3x4|e5m2x4"},
    {"fp864x4",     "$fp8x4|e2m3x4|e3m2x4|e2m1x4|e2m1p4x4|ue8m0x4"},
    {"scalar",      "$bits|$int|$float"},
    {"memory",      "b8|u8|s8|$scalar|b128@8.3/70"},
    {"size8",       "b8|u8|s8"},
    {"size16",      "b16|u16|s16"},
    {"size32",      "b32|u32|s32|f32"},
    {"size64",      "b64|u64|s64|f64"},
    {"address",     "u32|u64"},

    {"round",       "rn|rz|rm|rp"},
    {"round_int",   "rni|rzi|rmi|rpi"},
    {"equality",    "eq|ne"},
    {"order",       "lt|le|gt|ge"},
    {"unsigned_order", "lo|ls|hi|hs"},
    {"unordered",   "equ|neu|ltu|leu|gtu|geu|num|nan"},
    {"compare",     "$equality|$order|$unsigned_order|$unordered"},
    {"bool",        "and|or|xor"},
    {"layout",      "row|col"},

    {"cta",         "shared|shared::cta@7.8/30"},
    {"cluster",     "shared::cluster@7.8/90"},
    {"shared",      "$cta|$cluster"},
    {"scope",       "cta|cluster@7.8/90|gpu|sys"},
    {"hint",        "L2::cache_hint@7.4/80"},
    {"prefetch",    "L2::64B@7.4/75|L2::128B@7.4/75|L2::256B@7.4/80"},
    {"l1_evict",    "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate"},
    {"l2_evict",    "L2::evict_normal|L2::evict_first|L2::evict_last"},
    {"load_cache",  "ca|cg|cs|lu|cv"},
    {"store_cache", "wb|cg|cs|wt"},
    {"complete_tx", "mbarrier::complete_tx::bytes"},
    {"multicast",   "multicast::cluster|multicast::cluster::16b@9.4|multicast::cluster::32b@9.4/107f"},
    {"validity",    "mbarrier::report::validity::per_16bytes::80000000|mbarrier::report::validity::per_16bytes::8000|"
                    "mbarrier::report::validity::per_16bytes::80|mbarrier::report::validity::per_16bytes::8|"
                    "mbarrier::report::validity::per_element::ff"},
    {"report",      "mbarrier::report::disabled@9.4/107f|$validity@9.4/107f"},
    {"override_shape", "override::global_dim|override::global_dim_stride"},
    {"reduce",      "and|or|xor|add|inc|dec|min|max"},
    {"cta_group",   "cta_group::1|cta_group::2"},
    {"collector_b", "collector::b::fill|collector::b::use|collector::b::lastuse|collector::b::discard"},
    {"dimension",   "1d|2d|3d|4d|5d"},
    {"clamp",       "trap|clamp@2.0/20|zero@2.0/20"},
});
// clang-format on

}  // namespace

std::string_view set_named(std::string_view name) {
  const auto* found = std::ranges::find(kSets, name, &Set::name);
  if (found == kSets.end()) throw std::logic_error("the instruction table has no set $" + std::string(name));
  return found->words;
}

}  // namespace ptxkit::isa
