// The gated rule on any GPU. A file defines K, which V equals. oja_gated.ptx explains the chunked form.
#include "memory.ptx.inc"
#include "mma.ptx.inc"

#assert K == 64 || K == 128

#define TOKENS BLOCK
#define SLICES K / BLOCK
#define SMALL_ROW 12  // The pairs in a padded row of 16 values.

#macro gated_parameters()
    .param .u64 .ptr .global .align 16 q,
    .param .u64 .ptr .global .align 16 k,
    .param .u64 .ptr .global .align 16 v,
    .param .u64 .ptr .global .align 4 beta,
    .param .u64 .ptr .global .align 16 g,           // May be null.
    .param .u64 .ptr .global .align 4 cu_seqlens,   // May be null.
    .param .u64 .ptr .global .align 16 state_init,  // May be null.
    .param .u64 .ptr .global .align 16 o,
    .param .u64 .ptr .global .align 16 state,
    .param .u32 heads,
    .param .f32 scale,
    .param .u32 even_length,
    .param .u32 q_stride,  // In bytes.
    .param .u32 k_stride,
    .param .u32 v_stride,
    .param .u32 beta_stride,
    .param .u32 g_stride
#end

// A product over K. Each side has the macro that loads a block, its first address, and the bytes to the next.
#macro multiply_tiles(sums, load_left, left_at, left_step, load_right, right_at, right_step)
    .reg .b32 %a<4>, %b<4>;
    #for n in 0..SLICES
        load_left(%a[0..4], left_at + n * left_step)
        load_right(%b[0..4], right_at + n * right_step)
        add_product(sums, %a[0..4], %b, n == 0)
    #end
#end

// T from A^T, as bf16, by forward substitution. Lanes s and s + 16 each hold half of row s, and have its beta.
#macro invert_overlaps(sums, beta, solver_at)
    .reg .f32 %t<8>, %minus_beta, %factor, %other;
    .reg .b32 %pair<4>;
    .reg .u32 %row, %first, %source, %at;
    .reg .pred %holds;
    shl.b32              %at, %in_small, 1;
    #for i in 0..8 by 2
        st.shared.v2.f32 overlaps[%at + row_of(i) * 8 * 2 * SMALL_ROW + i / 4 * 8], {sums[i..i + 2]};
    #end
    bar.warp.sync        ALL_LANES;

    and.b32            %row, %lane, TOKENS - 1;
    and.b32            %source, %lane, TOKENS;
    shr.u32            %first, %source, 1;
    sub.u32            %at, %row, %first;
    #for i in 0..8
        setp.eq.u32    %holds, %at, i;
        selp.f32       %t[i], beta, 0.0, %holds;
    #end
    neg.f32            %minus_beta, beta;
    #for j in 0..TOKENS - 1
        // An overlap on or above the diagonal may have overflowed, and must not be used.
        ld.shared.f32  %factor, overlaps[%row + j * 2 * SMALL_ROW];
        mul.f32        %factor, %factor, %minus_beta;
        setp.gt.u32    %holds, %row, j;
        selp.f32       %factor, %factor, 0.0, %holds;
        #for t in %t[0..8]
            take_from(%other, t, %source)
            fma.rn.f32 t, %factor, %other, t;
        #end
        add.u32        %source, %source, 1;
    #end
    pack(%pair, %t[0..8])
    shr.u32            %first, %first, 1;
    mad.lo.u32         %at, %row, SMALL_ROW, %first;
    add.u32            %at, %at, solver_at;
    st.shared.v4.b32   solver[%at], {%pair[0..4]};
#end

// k - W' grown, as an A fragment. `keys_at` is for load_transposed.
#macro subtract_from_keys(fragment, predicted, keys_at)
    .reg .f32 %key<8>;
    load_transposed(fragment[0..4], keys_at)
    unpack(%key, fragment[0..4])
    add_scaled(%key, -1.0, predicted[0..8])
    pack(fragment, %key[0..8])
#end

// Of q_t . e_s, keeps those with s <= t.
#macro keep_earlier(scores, row, column)
    .reg .pred %keeps<2>;
    setp.le.u32  %keeps0, column, row;
    setp.lt.u32  %keeps1, column, row;
    #for i in 0, 1, 6, 7
        selp.f32 scores[i], scores[i], 0.0, %keeps[i % 2];
    #end
    clear(scores[4..6])
#end
