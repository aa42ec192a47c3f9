// What the two kernels of the gated rule for sm_80 share: a block of 2 K threads for each sequence and head.
#include "gated_rule.ptx.inc"

#define THREADS 2 * K
#define PASS_ROWS 8  // Of W, which the threads move four values at a time.
#define PASSES K / PASS_ROWS
#define PASS_BYTES THREADS * 16

#macro declare_head()
    .reg .u32 %thread, %head, %heads, %next_token;
    .reg .s32 %left;      // The tokens that are still to come.
    .reg .u64 %in_state;  // Where the thread's first values of W lie in the states, in bytes.
    .reg .pred %has_g, %has_init;
#end

#macro find_head()
    .reg .u32 %block, %sequence;
    mov.u32      %thread, %tid.x;
    mov.u32      %block, %ctaid.x;
    ld.param.u32 %heads, [heads];
    div.u32      %sequence, %block, %heads;
    rem.u32      %head, %block, %heads;
    find_sequence(%next_token, %left, %sequence)
    mul.wide.u32 %in_state, %block, 4 * K * K;
    mad.wide.u32 %in_state, %thread, 16, %in_state;
    test_given(%has_g, g)
    test_given(%has_init, state_init)
#end
