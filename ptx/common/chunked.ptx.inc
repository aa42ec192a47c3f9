// The chunked form of Mamba-3's recurrence, on any GPU. ssd_exp_trap.ptx has its formulas.
//
// A file defines N, A, the rank R, and the macros swizzle(to, row) and find_band(band). Each band of a head makes its
// own k and q, and the last stores them. Shared memory holds tiles of 64 bf16 to a row, in which piece p of row r lies
// at p ^ swizzle(r). A head's k and q lie side by side, 64 columns at a time:
//
//   | k, columns 0-63 | q, 0-63 | k, 64-127 | q, 64-127 |
#include "mamba.ptx.inc"
#include "tiles.ptx.inc"

#assert (N == 64 || N == 128) && (A == N / 4 || A == N / 2)

#define ROWS 64  // Of a chunk: each rank of each token.
#define TOKENS ROWS / R
#define SLICES N / BLOCK              // The blocks across M, k or q.
#define HALVES N / 64                 // The tiles across them.
#define TURNING_HALVES (A + 31) / 32  // Each 32 pairs have a set of angles.

#define TILE_BYTES ROWS * ROW_BYTES
#define Q_AT TILE_BYTES
#define HALF_BYTES 2 * TILE_BYTES
#define KEYS_BYTES HALVES * HALF_BYTES

#macro sequence_parameters()
    .param .u64 .ptr .global .align 4 cu_seqlens,  // May be null.
    .param .u64 .ptr .global .align 16 ssm_init,   // These four are all null, or none is.
    .param .u64 .ptr .global .align 16 angle_init,
    .param .u64 .ptr .global .align 16 k_init,
    .param .u64 .ptr .global .align 16 v_init,
    .param .u64 .ptr .global .align 16 y,
    .param .u64 .ptr .global .align 16 ssm_state,
    .param .u64 .ptr .global .align 16 angle_state,
    .param .u64 .ptr .global .align 16 k_state,
    .param .u64 .ptr .global .align 16 v_state,
    .param .u32 heads,
    .param .u32 groups,
    .param .u32 bands,  // P / 64
    .param .u32 even_length,
    stride_parameters()
#end

// Counts in bands what `whole` counts in heads.
#macro find_band_of(index, whole)
    .reg .u32 %band, %bands;
    find_band(%band)
    ld.param.u32 %bands, [bands];
    mad.lo.u32   index, whole, %bands, %band;
#end

#macro keep_if_last_band(holds)
    .reg .u32 %band, %bands;
    find_band(%band)
    add.u32         %band, %band, 1;
    ld.param.u32    %bands, [bands];
    setp.eq.and.u32 holds, %band, %bands, holds;
#end

// The band's rows, of `bytes` each, in an array of states.
#macro find_band_state(address, array, bytes)
    .reg .u32 %index;
    find_band_of(%index, %state)
    find_item(address, array, %index, bytes * BAND)
#end

// A decay of 2^-200 is 0 already, and a larger step would cost the sums their precision.
#macro to_log_decay(log)
    mul.f32     log, log, LOG2_E;
    max.NaN.f32 log, log, -200.0;
#end

// exp(L_t - L_s) w_s for accumulator i. The exponents are subtracted first, as either alone may overflow.
#macro find_factor(factor, i, logs, log_weights_of)
    add.f32            factor, logs[column_of(i)], log_weights_of[row_of(i)];
    ex2.approx.ftz.f32 factor, factor;
#end

// In a block on the diagonal of S, these accumulators may lie on either side of s = t; 2 and 3 have s > t.
#define NEAR_DIAGONAL 0, 1, 6, 7

// As gamma <= w, a limit on the factor does for all three cases near the diagonal: none, gamma and 0.
#macro find_limits(limits, skips, gammas_of, row, column)
    .reg .f32 %otherwise;
    .reg .u32 %odd_column;
    .reg .pred %is_before, %is_same<2>;
    setp.lt.u32      %is_before, row, column;
    setp.eq.u32      %is_same0, row, column;
    add.u32          %odd_column, column, 1;
    setp.eq.u32      %is_same1, row, %odd_column;
    selp.f32         %otherwise, INFINITY, 0.0, %is_before;
    #for odd in 0..2
        #if odd
            selp.f32 %otherwise, INFINITY, %otherwise, %is_same0;
        #end
        selp.f32     limits[odd], gammas_of[0], %otherwise, %is_same[odd];
        selp.f32     limits[2 + odd], gammas_of[1], %otherwise, %is_same[odd];
        selp.f32     skips[odd], %skip, 0.0, %is_same[odd];
    #end
#end

// Masks one of the warp's blocks of k . q in SISO, on or above the diagonal.
#macro mask_block(scores, logs, log_weights_of, limits, skips, block)
    .reg .f32 %factor<8>;
    .reg .pred %on_diagonal;
    #for i in 0..8
        find_factor(%factor[i], i, logs, log_weights_of)
    #end
    setp.eq.u32               %on_diagonal, %warp, block;
    #for i in NEAR_DIAGONAL
        @%on_diagonal min.f32 %factor[i], %factor[i], limits[column_of(i)];
    #end
    @%on_diagonal mov.f32     %factor2, 0.0;
    @%on_diagonal mov.f32     %factor3, 0.0;
    multiply_each(scores, %factor[0..8])
    #for i in NEAR_DIAGONAL
        @%on_diagonal add.f32 scores[i], scores[i], skips[i % 2];
    #end
#end

// Of a block of z^T. silu(z) = h + h tanh(h), with h = z / 2.
#macro load_silu(gates, address)
    .reg .f32 %h<8>;
    .reg .b32 %pair<4>, %halves;
    load_transposed(%pair[0..4], address)
    mov.b32             %halves, BF16_HALVES;
    #for pair in %pair[0..4]
        multiply_pair(pair, pair, %halves)
    #end
    unpack(%h, %pair[0..4])
    #for i in 0..8
        tanh.approx.f32 gates[i], %h[i];
        fma.rn.f32      gates[i], gates[i], %h[i], %h[i];
    #end
#end

// A thread follows the angles of the four pairs from 4 `quad` on, in each half.
#macro find_angles(address, array, state, quad)
    find_item(address, array, state, 4 * A)
    mad.wide.u32 address, quad, 16, address;
#end

#macro load_angles(angles, state, quad)
    .reg .u64 %address;
    .reg .pred %exists;
    find_angles(%address, angle_init, state, quad)
    setp.lt.and.u32 %exists, quad, A / 4, %has_init;
    #for half in 0..TURNING_HALVES
        load_or_clear(%exists, ld.global.v4.f32, part(angles, half, 4), %address + 4 * 32 * half)
    #end
#end

#macro store_angles(angles, state, quad, is_chosen)
    .reg .u64 %address;
    .reg .pred %stores;
    find_angles(%address, angle_state, state, quad)
    setp.lt.and.u32               %stores, quad, A / 4, is_chosen;
    #for half in 0..TURNING_HALVES
        @%stores st.global.v4.f32 [%address + 4 * 32 * half], {part(angles, half, 4)};
    #end
#end

// What the sequence's first step gives to the token before it: (1 - lambda_0) dt_0.
#macro find_earlier_weight(weight)
    .reg .f32 %step, %logit, %gamma;
    .reg .b32 %bits;
    .reg .u64 %address;
    find_in_token(%address, dt, dt_stride, %start, %head, 4)
    ld.global.nc.f32 %step, [%address];
    find_in_token(%address, trap_logit, trap_stride, %start, %head, 2)
    ld.global.nc.u16 %bits, [%address];
    widen(%logit, %bits)
    split_step(%gamma, weight, %step, %logit)
#end

// That token's first rank of k, and from row `row` on its x and the first rank of mimo_x.
#macro find_earlier_token(k_at, v_at, scale_at, row)
    .reg .u32 %rows;
    .reg .u64 %index;
    mul.lo.u32       %rows, %heads, R;
    flatten(%index, %sequence, %rows, %head)
    find_far_item(k_at, k_init, %index, 2 * N)
    find_band_state(v_at, v_init, 2)
    mad.wide.u32     v_at, row, 2, v_at;
    #if R > 1
        mul.lo.u32   %rows, %head, R;
        find_band_of(%rows, %rows)
        find_item(scale_at, mimo_x, %rows, 4 * BAND)
        mad.wide.u32 scale_at, row, 4, scale_at;
    #end
#end

#macro go_to_next_rank(k_at, scale_at)
    .reg .u32 %bands;
    #if R > 1
        ld.param.u32 %bands, [bands];
        mad.wide.u32 k_at, %heads, 2 * N, k_at;
        mad.wide.u32 scale_at, %bands, 4 * BAND, scale_at;
    #end
#end

// Its u' times the weight, `rows` further on.
#macro load_earlier_value(u, weight, v_at, scale_at, rows)
    .reg .b32 %bits;
    ld.global.u16        %bits, [v_at + 2 * rows];
    widen(u, %bits)
    mul.f32              u, u, weight;
    #if R > 1
        ld.global.nc.f32 %bits, [scale_at + 4 * rows];
        mul.f32          u, u, %bits;
    #end
#end

// The first lanes of warp r store the last k_r, and threads 16 to 23 the last x: from the last stage, or for an empty
// sequence as they came.
#macro store_last_token(keys_at, values_at)
    .reg .b32 %pair<4>;
    .reg .u32 %token, %tile, %at, %piece;
    .reg .u64 %index, %offset, %source, %target;
    .reg .pred %is_k, %stores, %reads;
    and.b32         %piece, %lane, 7;
    setp.lt.u32     %is_k, %warp, R;
    keep_if_last_band(%is_k)
    setp.lt.and.u32 %is_k, %lane, N / PIECE, %is_k;
    sub.u32         %at, %thread, 16;
    setp.lt.or.u32  %stores, %at, BAND / PIECE, %is_k;
    mul.wide.u32    %offset, %piece, PIECE_BYTES;
    find_band_of(%at, %state)
    mad.wide.u32    %offset, %at, 2 * BAND, %offset;
    ld.param.u64    %source, [v_init];
    ld.param.u64    %target, [v_state];
    mov.u32         %tile, values_at;
    @!%is_k bra     placed;
    mad.lo.u32      %token, %warp, %heads, %head;
    mul.lo.u32      %at, %heads, R;
    flatten(%index, %sequence, %at, %token)
    mul.wide.u32    %offset, %lane, PIECE_BYTES;
    mad.lo.u64      %offset, %index, 2 * N, %offset;
    ld.param.u64    %source, [k_init];
    ld.param.u64    %target, [k_state];
    shr.u32         %tile, %lane, 3;
    mad.lo.u32      %tile, %tile, HALF_BYTES, keys_at;
    mad.lo.u32      %tile, %warp, BLOCK_ROWS_BYTES, %tile;
placed:
    add.u64         %source, %source, %offset;
    add.u64         %target, %target, %offset;

    and.pred                  %reads, %stores, %has_init;
    setp.eq.and.s32           %reads, %length, 0, %reads;
    load_or_clear(%reads, ld.global.v4.b32, %pair[0..4], %source)
    sub.s32                   %token, %left, 1;
    find_piece(%at, %token, %piece)
    add.u32                   %at, %at, %tile;
    setp.gt.and.s32           %reads, %length, 0, %stores;
    @%reads ld.shared.v4.b32  {%pair[0..4]}, [%at];
    @%stores st.global.v4.b32 [%target], {%pair[0..4]};
#end
