// What the two prefills for sm_80 share. ssd_exp_trap.ptx shows how the warps divide the products.
//
// A file defines what chunked.ptx.inc needs, and VALUES_BYTES: what a stage holds after k and q. In shared memory:
//
//   | the file's own | S | k, columns 0-63 | q, 0-63 | k, 64-127 | q, 64-127 | values | ... a second stage |
//                        '------------------------ one stage --------------------------'
//
// b and c arrive in a stage, and become k and q in place.
#include "chunked.ptx.inc"

#define THREADS 128
#define WARPS THREADS / WARP
#define SCORES_AT TILE_BYTES
#define STAGES_AT 2 * TILE_BYTES
#define VALUES_AT KEYS_BYTES  // Within a stage.
#define STAGE_BYTES VALUES_AT + VALUES_BYTES
#define SHARED_BYTES STAGES_AT + 2 * STAGE_BYTES

#macro part_parameters()
    .param .u32 y_stride,
    .param .u64 cuts,  // Byte j is where part j starts, in 128ths of the sequence.
    .param .u32 first_band
#end

#macro find_band(band)
    .reg .u32 %first;
    mov.u32      band, %ctaid.z;
    ld.param.u32 %first, [first_band];
    add.u32      band, band, %first;
#end

#macro declare_scan()
    // For each token of the chunk. Logarithms are to base 2.
    .shared .align 16 .f32 steps[TOKENS], gammas[TOKENS];
    .shared .align 16 .f32 log_decays[TOKENS];     // L_t
    .shared .align 16 .f32 log_weights[TOKENS];    // log w_s - L_s
    .shared .align 16 .b16 final_weights[TOKENS];  // exp(L_e - L_s) w_s, as bf16

    .reg .f32 %m<8 * SLICES>;  // M, as accumulators.
    .reg .b32 %w<4 * SLICES>;  // M at the chunk's start, as A fragments.
    .reg .f32 %angle<4 * TURNING_HALVES>, %skip;
    .reg .b32 %b_bias<4 * HALVES>, %c_bias<4 * HALVES>;
    .reg .u32 %thread, %lane, %warp, %piece, %state, %sequence, %head, %heads, %start, %tiles, %stage, %values_tile;
    .reg .u32 %down_first, %across_first;  // Within 16 rows of a tile, what this lane gives to ldmatrix.
    .reg .s32 %length, %chunk, %first_output, %end_chunk;
    .reg .s32 %left;                       // The tokens from this chunk's first on.
    .reg .u32 %key_offset, %value_offset;  // Of this thread's piece of a token, in bytes: in b and c, and in x and z.
    .reg .pred %is_last_part, %has_init, %has_z, %has_chunk, %makes_outputs, %more;
#end

// ---- Before the chunks ----------------------------------------------------------------------------------------------

// The chunk where a part starts, from the low byte of `bytes`.
#macro find_cut(chunk, bytes, chunks)
    .reg .u64 %scaled;
    cvt.u32.u8   chunk, bytes;
    mul.wide.u32 %scaled, chunk, chunks;
    shr.u64      %scaled, %scaled, 7;
    cvt.u32.u64  chunk, %scaled;
#end

// The block's sequence and head, and the chunks of its part.
#macro find_part()
    .reg .u32 %part, %parts, %chunks, %shift;
    .reg .u64 %cuts;
    find_thread(%thread, %lane, %warp)
    mov.u32      %state, %ctaid.x;
    ld.param.u32 %heads, [heads];
    div.u32      %sequence, %state, %heads;
    rem.u32      %head, %state, %heads;
    find_sequence(%start, %length, %sequence)
    add.u32      %chunks, %length, TOKENS - 1;
    shr.u32      %chunks, %chunks, log2(TOKENS);

    mov.u32      %part, %ctaid.y;
    mov.u32      %parts, %nctaid.y;
    ld.param.u64 %cuts, [cuts];
    shl.b32      %shift, %part, 3;
    shr.u64      %cuts, %cuts, %shift;
    find_cut(%first_output, %cuts, %chunks)
    shr.u64      %cuts, %cuts, 8;
    find_cut(%end_chunk, %cuts, %chunks)
    add.u32      %part, %part, 1;
    setp.eq.u32  %is_last_part, %part, %parts;
#end

#macro find_options()
    .reg .u64 %address;
    .reg .pred %has_skip;
    test_given(%has_init, ssm_init)
    test_given(%has_z, z)
    test_given(%has_skip, d)
    find_item(%address, d, %head, 4)
    load_or_clear(%has_skip, ld.global.nc.f32, %skip, %address)
#end

// A thread copies piece thread % 8 of token thread / 8, and of each 16th row after it.
#macro find_places()
    .reg .u32 %groups, %group;
    mov.u32 %tiles, tiles;
    and.b32 %piece, %thread, 7;
    find_quarters(%down_first, %across_first, %lane)

    ld.param.u32 %groups, [groups];
    div.u32      %group, %heads, %groups;
    div.u32      %group, %head, %group;
    mad.lo.u32   %key_offset, %group, N / PIECE, %piece;
    mul.lo.u32   %key_offset, %key_offset, PIECE_BYTES;
    find_band_of(%value_offset, %head)
    mad.lo.u32   %value_offset, %value_offset, BAND / PIECE, %piece;
    mul.lo.u32   %value_offset, %value_offset, PIECE_BYTES;
#end

// For each half, four values and the four that lie `apart` from them. All distances are in values.
#macro load_biases(row, piece_stride, apart, half_stride)
    .reg .f32 %value<8>;
    .reg .u64 %offset, %address;
    mul.wide.u32                %offset, %piece, 4 * piece_stride;
    mad.wide.u32                %offset, row, 4 * N, %offset;
    #for tensor in {b_bias, %b_bias}, {c_bias, %c_bias}
        find_byte(%address, tensor[0], %offset)
        #for half in 0..HALVES
            ld.global.nc.v4.f32 {%value[0..4]}, [%address + 4 * half * half_stride];
            ld.global.nc.v4.f32 {%value[4..8]}, [%address + 4 * (half * half_stride + apart)];
            pack(part(tensor[1], half, 4), %value[0..8])
        #end
    #end
#end

// M passes through shared memory, so that its accesses to global memory are whole. Padding spreads its rows over the
// banks. In each pass, a thread moves four values of one row.
#define STATE_ROW_BYTES 4 * N + 32
#define PASS_ROWS THREADS * 4 / N
#define PASSES BAND / PASS_ROWS

#macro find_passes(row, quad, staged, address, array)
    divide(row, quad, %thread, N / 4)
    mad.lo.u32   staged, quad, 16, %tiles;
    mad.lo.u32   staged, row, STATE_ROW_BYTES, staged;
    find_band_state(address, array, 4 * N)
    mad.wide.u32 address, %thread, 16, address;
#end

// Calls move(pair, address) for each two accumulators.
#macro for_staged_pairs(move)
    .reg .u32 %row, %at;
    bfe.u32    %row, %lane, 2, 3;
    mad.lo.u32 %row, %warp, BLOCK, %row;
    and.b32    %at, %lane, 3;
    mad.lo.u32 %at, %at, 8, %tiles;
    mad.lo.u32 %at, %row, STATE_ROW_BYTES, %at;
    #for i in 0..8 * SLICES by 2
        move(%m[i..i + 2], %at + i / 4 * 32 + row_of(i) * 8 * STATE_ROW_BYTES)
    #end
#end

#macro take_pair(pair, address)
    ld.shared.v2.f32 {pair}, [address];
#end

#macro give_pair(pair, address)
    st.shared.v2.f32 [address], {pair};
#end

// The term of the token before the sequence: (1 - lambda_0) dt_0 times the sum over r of u'_r k'_r^T.
#macro add_earlier_token(row, quad, staged)
    .reg .f32 %weight, %k<4>, %four<4>, %u;
    .reg .b32 %pair<2>;
    .reg .u32 %rank;
    .reg .u64 %k_at, %v_at, %scale_at;
    find_earlier_weight(%weight)
    find_earlier_token(%k_at, %v_at, %scale_at, row)
    mad.wide.u32         %k_at, quad, 8, %k_at;
    mov.u32              %rank, 0;
next_rank:
    .pragma "nounroll";
    ld.global.v2.b32     {%pair[0..2]}, [%k_at];
    unpack(%k, %pair[0..2])
    #for pass in 0..PASSES
        load_earlier_value(%u, %weight, %v_at, %scale_at, pass * PASS_ROWS)
        ld.shared.v4.f32 {%four[0..4]}, [staged + pass * PASS_ROWS * STATE_ROW_BYTES];
        add_scaled(%four, %u, %k[0..4])
        st.shared.v4.f32 [staged + pass * PASS_ROWS * STATE_ROW_BYTES], {%four[0..4]};
    #end
    #if R > 1
        go_to_next_rank(%k_at, %scale_at)
        add.u32          %rank, %rank, 1;
        setp.lt.u32      %more, %rank, R;
        @%more bra       next_rank;
    #end
#end

#macro load_state()
    .reg .f32 %four<4>;
    .reg .u32 %row, %quad, %staged;
    .reg .u64 %address;
    .reg .pred %leans_back;
    find_passes(%row, %quad, %staged, %address, ssm_init)
    #for pass in 0..PASSES
        load_or_clear(%has_init, ld.global.v4.f32, %four[0..4], %address + pass * THREADS * 16)
        st.shared.v4.f32 [%staged + pass * PASS_ROWS * STATE_ROW_BYTES], {%four[0..4]};
    #end
    setp.gt.and.s32      %leans_back, %length, 0, %has_init;
    @!%leans_back bra    staged;
    add_earlier_token(%row, %quad, %staged)
staged:
    bar.sync             0;
    for_staged_pairs(take_pair)
#end

// ---- In a chunk -----------------------------------------------------------------------------------------------------

#macro find_stage(address, chunk)
    and.b32    address, chunk, 1;
    mad.lo.u32 address, address, STAGE_BYTES, %tiles;
    add.u32    address, address, STAGES_AT;
#end

#macro await_chunk()
    setp.ge.s32 %has_chunk, %chunk, 0;
    setp.ge.s32 %makes_outputs, %chunk, %first_output;
    mad.lo.s32  %left, %chunk, -TOKENS, %length;
    find_stage(%stage, %chunk)
    cp.async.wait_all;
    bar.sync    0;
#end

// Where this thread's copies go, within a tile, and the token of its row in this chunk.
#macro find_copied(offset, row, token)
    shr.u32    row, %thread, 3;
    mad.lo.s32 token, %chunk, TOKENS, %start;
    add.u32    token, token, row;
    swizzle(offset, row)
    xor.b32    offset, offset, %thread;
    mul.lo.u32 offset, offset, PIECE_BYTES;
#end

// One piece in each half of a row of b, and of c if the chunk makes outputs.
#macro copy_keys(to, b_at, c_at, needs_q, bytes)
    #for half in 0..HALVES
        copy_piece(to + half * HALF_BYTES, b_at + half * ROW_BYTES, bytes)
    #end
    #for half in 0..HALVES
        @needs_q copy_piece(to + half * HALF_BYTES + Q_AT, c_at + half * ROW_BYTES, bytes)
    #end
#end

// The swizzle puts the four blocks across a tile at addresses of their own. slice_at gives that of any across the rows.
#macro find_slices(slices, first)
    #for i in 0..4
        xor.b32 slices[i], first, i * BLOCK_BYTES;
    #end
#end
#define slice_at(slices, i) slices[i % 4] + i / 4 * HALF_BYTES

#macro go_to_next_rows(slices)
    #for i in 0..4
        add.u32 slices[i], slices[i], BLOCK_ROWS_BYTES;
    #end
#end

// Weighs x^T by token, with the weights from `first` on.
#macro weigh_values(weighted, values, first)
    .reg .b32 %weights<2>;
    .reg .u32 %column;
    and.b32           %column, %lane, 3;
    shl.b32           %column, %column, 1;
    #for i in 0..2
        ld.shared.b32 %weights[i], final_weights[%column + first + 8 * i];
    #end
    #for i in 0..4
        multiply_pair(weighted[i], values[i], %weights[i / 2])
    #end
#end

// Keeps M as bf16 for the outputs, decays it, and adds u^T k, where make_u(u, i) gives the fragment of rows 16 i on.
#macro update_state(make_u)
    .reg .f32 %decay;
    .reg .b32 %u<4>, %k<4>;
    .reg .u32 %at, %slice<4>;
    pack(%w, %m[0..8 * SLICES])
    ld.shared.f32      %decay, log_decays[TOKENS - 1];
    ex2.approx.ftz.f32 %decay, %decay;
    scale_all(%m[0..8 * SLICES], %decay)

    add.u32 %at, %stage, %down_first;
    find_slices(%slice, %at)
    #for i in 0..ROWS / BLOCK
        make_u(%u[0..4], i)
        #for n in 0..SLICES
            load_transposed(%k[0..4], slice_at(%slice, n) + i * BLOCK_ROWS_BYTES)
            add_product(sums_of(%m, n), %u[0..4], %k, 0)
        #end
    #end
#end

// The warp's 16 rows of k, as A fragments.
#macro load_keys(keys)
    .reg .u32 %at, %slice<4>;
    mad.lo.u32 %at, %warp, BLOCK_ROWS_BYTES, %stage;
    add.u32    %at, %at, %down_first;
    find_slices(%slice, %at)
    #for n in 0..SLICES
        load_block(fragment_of(keys, n), slice_at(%slice, n))
    #end
#end

#macro find_queries(slices)
    .reg .u32 %at;
    add.u32 %at, %stage, Q_AT;
    add.u32 %at, %at, %across_first;
    find_slices(slices, %at)
#end

// M q and k . q for 16 rows of q, whose fragments they share.
#macro multiply_queries(outputs, scores, keys, slices)
    .reg .b32 %q<4>;
    #for n in 0..SLICES
        load_block(%q[0..4], slice_at(slices, n))
        add_product(outputs, fragment_of(%w, n), %q, n == 0)
        add_product(scores, fragment_of(keys, n), %q, n == 0)
    #end
#end

// What masks S, for this lane's rows s from `row` and its columns t from `column`.
#macro load_row_terms(log_weights_of, gammas_of, row)
    #for i in 0..2
        ld.shared.f32 log_weights_of[i], log_weights[row + 8 * i];
        ld.shared.f32 gammas_of[i], gammas[row + 8 * i];
    #end
#end

#macro load_column_terms(logs, decays, column)
    #for i in 0..2
        ld.shared.v2.f32   {part(logs, i, 2)}, log_decays[column + 8 * i];
    #end
    #for i in 0..4
        ex2.approx.ftz.f32 decays[i], logs[i];
    #end
#end

#macro find_own_scores(address)
    .reg .u32 %row, %column;
    bfe.u32    %row, %lane, 2, 3;
    find_piece(address, %row, 0)
    and.b32    %column, %lane, 3;
    mad.lo.u32 address, %column, 4, address;
    mad.lo.u32 address, %warp, BLOCK_ROWS_BYTES, address;
    add.u32    address, address, %tiles;
    add.u32    address, address, SCORES_AT;
#end

// The warps pool their rows of one column of blocks of S. `pooled` is then where load_transposed finds the first.
#macro pool_scores(pooled, scores, own_scores, block)
    .reg .b32 %pair<4>;
    .reg .u32 %across, %at;
    pack(%pair, scores)
    mul.lo.u32        %across, block, BLOCK_BYTES;
    xor.b32           %at, %across, own_scores;
    #for i in 0, 2
        st.shared.b32 [%at], %pair[i];
        st.shared.b32 [%at + 8 * ROW_BYTES], %pair[i + 1];
        #if i == 0
            xor.b32   %at, %at, PIECE_BYTES;
        #end
    #end
    bar.sync          0;
    xor.b32           pooled, %across, %down_first;
    add.u32           pooled, pooled, %tiles;
    add.u32           pooled, pooled, SCORES_AT;
#end

// y^T += u^T S, for block i of s.
#macro add_scores(outputs, values, pooled, i)
    .reg .b32 %scores<4>;
    load_transposed(%scores[0..4], pooled + i * BLOCK_ROWS_BYTES)
    add_product(outputs, fragment_of(values, i), %scores, 0)
#end

// y^T is transposed through rows of q that are no longer needed. The lane has `rows_left` tokens before the end.
#macro find_outputs(write_at, read_at, address, rows_left)
    .reg .u32 %at, %token, %own_piece;
    mad.lo.u32 %at, %warp, TRANSPOSER_BYTES, %stage;
    add.u32    %at, %at, Q_AT;
    find_transposer(write_at, read_at, %at, %lane)
    find_transposed(%token, %own_piece, %lane, %warp)
    sub.s32    rows_left, %left, %token;
    mad.lo.u32 %at, %chunk, TOKENS, %start;
    add.u32    %token, %token, %at;
    and.b32    %at, %value_offset, -2 * BAND;
    mad.lo.u32 %at, %own_piece, PIECE_BYTES, %at;
    find_in_token(address, y, y_stride, %token, %at, 1)
#end

#macro store_outputs(outputs, write_at, read_at, address, rows_left)
    .reg .b32 %pair<4>;
    .reg .pred %exists;
    transpose_block(%pair[0..4], outputs, write_at, read_at)
    setp.gt.s32               %exists, rows_left, 0;
    @%exists st.global.v4.b32 [address], {%pair[0..4]};
#end

// ---- After the chunks -----------------------------------------------------------------------------------------------

// Several threads hold each angle.
#macro store_last_angles(quad, is_holder)
    keep_if_last_band(is_holder)
    store_angles(%angle, %state, quad, is_holder)
#end

#macro store_state()
    .reg .f32 %four<4>;
    .reg .u32 %row, %quad, %staged;
    .reg .u64 %address;
    bar.sync             0;
    for_staged_pairs(give_pair)
    bar.sync             0;
    find_passes(%row, %quad, %staged, %address, ssm_state)
    #for pass in 0..PASSES
        ld.shared.v4.f32 {%four[0..4]}, [%staged + pass * PASS_ROWS * STATE_ROW_BYTES];
        st.global.v4.f32 [%address + pass * THREADS * 16], {%four[0..4]};
    #end
#end
