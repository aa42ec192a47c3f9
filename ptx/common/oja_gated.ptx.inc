// What the forms of the gated rule share. A file defines K, which V equals.
#include "memory.ptx.inc"

#assert K == 64 || K == 128

#define THREADS 2 * K
#define PASS_ROWS 8  // Of W, which the threads move four values at a time.
#define PASSES K / PASS_ROWS
#define PASS_BYTES THREADS * 16

#macro gated_parameters()
    .param .u64 .ptr .global .align 16 q,
    .param .u64 .ptr .global .align 16 k,
    .param .u64 .ptr .global .align 16 v,
    .param .u64 .ptr .global .align 4 beta,
    .param .u64 .ptr .global .align 16 g,  // May be null.
    .param .u64 .ptr .global .align 4 cu_seqlens,
    .param .u64 .ptr .global .align 16 state_init,  // May be null.
    .param .u64 .ptr .global .align 16 o,
    .param .u64 .ptr .global .align 16 state,
    .param .u32 heads,
    .param .f32 scale
#end

#macro declare_head()
    .reg .u32 %thread, %heads;
    .reg .s32 %left;      // The tokens that are still to come.
    .reg .u64 %index;     // Of the next token and this head.
    .reg .u64 %in_state;  // Where the thread's first values of W lie in the states, in bytes.
    .reg .pred %has_g, %has_init;
#end

#macro find_head()
    .reg .u32 %block, %sequence, %head, %start;
    mov.u32      %thread, %tid.x;
    mov.u32      %block, %ctaid.x;
    ld.param.u32 %heads, [heads];
    div.u32      %sequence, %block, %heads;
    rem.u32      %head, %block, %heads;
    find_sequence(%start, %left, %sequence)
    flatten(%index, %start, %heads, %head)
    mul.wide.u32 %in_state, %block, 4 * K * K;
    mad.wide.u32 %in_state, %thread, 16, %in_state;
    test_given(%has_g, g)
    test_given(%has_init, state_init)
#end
