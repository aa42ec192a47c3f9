// The roles of the two prefills for Hopper. ssd_exp_trap_sm90.ptx shows how they work together.
//
// A block has two heads of one group, or the two bands of a wide head, which it treats as heads. Where a group has no
// second head left, the block does the first twice, and stores it once.
//
// A file defines what chunked.ptx.inc needs; the stages and registers below; and these macros:
//
//   place_bias(place, quad)             where four values of a bias lie in `biases`, in units of 8 bytes
//   find_quad(quad, is_holder)          the thread's angles, and whether it is the one to store them
//   set_up_preparer()
//   prepare_keys(makes_outputs)         makes k and q of both heads from b and c
//   angle_of(i), first_of(i), APART     a consumer's i-th angle; its first accumulator; the distance to its partner
//   set_up_consumer()
//   store_scores(scores)                masks k . q, and stores it as S
//   load_values(values, weighted)       the A fragments of u^T, as they are and weighted
//   find_gates(gates), store_outputs(outputs, gates)
#include "chunked.ptx.inc"
#include "scan_sm90.ptx.inc"

#define HEADS 2
#define THREADS (2 + HEADS) * GROUP
#assert MOVER_REGISTERS + PREPARER_REGISTERS + HEADS * CONSUMER_REGISTERS <= 65536 / GROUP

// Dynamic shared memory. b and c arrive as the first head's k and q, and y leaves from the place of z.
#define KEY_STAGE_BYTES HEADS * KEYS_BYTES
#define VALUE_TILE_BYTES TOKENS * ROW_BYTES
#define Z_AT VALUE_TILE_BYTES
#define VALUES_BYTES 2 * VALUE_TILE_BYTES
#define VALUE_STAGE_BYTES HEADS * VALUES_BYTES
#define VALUES_AT KEY_STAGES * KEY_STAGE_BYTES
#define SCORES_AT VALUES_AT + VALUE_STAGES * VALUE_STAGE_BYTES
#define SHARED_BYTES SCORES_AT + HEADS * TILE_BYTES

// Decaying M takes a multiplication for each accumulator. So it is put off until it comes to 2^MOST_OWED or the pass
// ends, and what joins M meanwhile is grown to match. O is the log of what M owes before a chunk, and O' after it.
#define MOST_OWED 16.0

// The table of a key stage and head has these rows, of an f32 for each token. Logarithms are to base 2.
#define STEPS 0
#define GAMMAS TOKENS
#define LOG_DECAYS 2 * TOKENS                // L_t
#define DECAYS 3 * TOKENS                    // exp(O + L_t)
#define LOG_WEIGHTS 4 * TOKENS               // log w_s - L_s
#define FINAL_WEIGHTS 5 * TOKENS             // exp(L_e - L_s - O') w_s, as pairs of bf16
#define STATE_DECAY 5 * TOKENS + TOKENS / 2  // Only exp(O + L_e - O'), which is mostly 1.
#define TABLE STATE_DECAY + 4
#define LANE_TOKENS (TOKENS + WARP - 1) / WARP
#define HEAD_LANES TOKENS / LANE_TOKENS  // That make one table.
#define TABLE_WARPS HEADS * HEAD_LANES / WARP

// Named barriers.
#define PREPARERS 1
#define FIRST_CONSUMERS 2

#macro map_parameters()
    MAP_PARAMETER x_map[128],  // The heads of these three are bands.
    MAP_PARAMETER z_map[128],  // Unused with no z.
    MAP_PARAMETER y_map[128],
    MAP_PARAMETER b_map[128],  // The heads of these two are each rank of each group.
    MAP_PARAMETER c_map[128]
#end

#macro declare_scan()
    .shared .align 8 .b64 keys_loaded[KEY_STAGES], keys_ready[KEY_STAGES], keys_free[KEY_STAGES], keys_tail;
    .shared .align 8 .b64 values_loaded[VALUE_STAGES], values_done[VALUE_STAGES], values_tail;
    .shared .align 16 .f32 tables[KEY_STAGES][HEADS][TABLE];
    .shared .align 16 .b16 biases[HEADS][2][R][N];
    .shared .align 16 .f32 part_turns[HEADS][32 * TURNING_HALVES], part_log_decays[HEADS];  // Of the replay.
    .reg .u32 %key_group, %first_band, %band_count;  // Counted through all heads.
    .reg .pred %has_z;
#end

#macro find_heads()
    .reg .u32 %block, %groups, %bands, %group_bands, %group_blocks, %in_group;
    mov.u32      %tiles, tiles;
    mov.u32      %block, %clusterid.x;
    ld.param.u32 %heads, [heads];
    ld.param.u32 %groups, [groups];
    ld.param.u32 %bands, [bands];
    div.u32      %group_bands, %heads, %groups;
    mul.lo.u32   %group_bands, %group_bands, %bands;
    add.u32      %group_blocks, %group_bands, HEADS - 1;
    shr.u32      %group_blocks, %group_blocks, log2(HEADS);
    rem.u32      %in_group, %block, %group_blocks;
    div.u32      %block, %block, %group_blocks;
    rem.u32      %key_group, %block, %groups;
    div.u32      %sequence, %block, %groups;
    mul.lo.u32   %in_group, %in_group, HEADS;
    mad.lo.u32   %first_band, %key_group, %group_bands, %in_group;
    sub.u32      %band_count, %group_bands, %in_group;
    min.u32      %band_count, %band_count, HEADS;
    test_given(%has_init, ssm_init)
    test_given(%has_z, z)
#end

// The block's first or second, counted through all heads.
#macro find_own_band(band, which)
    sub.u32 band, %band_count, 1;
    min.u32 band, band, which;
    add.u32 band, band, %first_band;
#end

#macro count_heads(count, band_count)
    .reg .u32 %shift;
    ld.param.u32 %shift, [bands];
    sub.u32      %shift, %shift, 1;
    shr.u32      count, band_count, %shift;
#end

// That band's head, and the index of its state.
#macro find_head(head, state, which)
    find_own_band(head, which)
    count_heads(head, head)
    mad.lo.u32 state, %sequence, %heads, head;
#end

// A consumer's, within its head.
#macro find_band(band)
    ld.param.u32 band, [bands];
    sub.u32      band, band, 1;
    and.b32      band, band, %which;
#end

#macro set_up_rings()
    set_up_barriers(keys_loaded, KEY_STAGES, 1 + TABLE_WARPS)
    set_up_barriers(keys_ready, KEY_STAGES, GROUP_WARPS)
    set_up_barriers(keys_free, KEY_STAGES, HEADS * GROUP_WARPS)
    set_up_barriers(values_loaded, VALUE_STAGES, 1)
    set_up_barriers(values_done, VALUE_STAGES, HEADS * GROUP_WARPS)
    set_up_barriers(keys_tail, 1, 1)
    set_up_barriers(values_tail, 1, 1)
#end

#macro find_table(table, stage, which)
    mad.lo.u32 table, stage, HEADS, which;
    mul.lo.u32 table, table, TABLE;
#end

// ---- The movers: a warp for b and c, one for x, z and y, and one or two for the tables ------------------------------

#macro load_keys(makes_outputs)
    .reg .u32 %at, %barrier, %groups, %row;
    wait_until_free(keys_free, %stage, %parity)
    mad.lo.u32     %at, %stage, KEY_STAGE_BYTES, %tiles;
    begin_loads(%barrier, keys_loaded, %stage, keys_tail, (1 + makes_outputs) * HALVES * TILE_BYTES)
    ld.param.u32   %groups, [groups];
    #for rank in 0..R
        mad.lo.u32 %row, %groups, rank, %key_group;
        #for half in 0..HALVES
            #define place %at + half * HALF_BYTES + rank * TOKENS * ROW_BYTES
            load_tile(place, b_map, 64 * half, %row, %barrier, %is_mover)
            #if makes_outputs
                load_tile(place + Q_AT, c_map, 64 * half, %row, %barrier, %is_mover)
            #end
        #end
    #end
    #if makes_outputs
        end_loads(keys_loaded, %stage, keys_tail, %at, KEYS_BYTES)
    #end
    advance(%stage, %parity, KEY_STAGES)
#end

#macro find_value_stage(address, stage)
    mad.lo.u32 address, stage, VALUE_STAGE_BYTES, %tiles;
    add.u32    address, address, VALUES_AT;
#end

#macro load_x_and_z(makes_outputs)
    .reg .u32 %at, %barrier, %bytes, %band;
    .reg .pred %moves_z;
    find_value_stage(%at, %stage)
    selp.u32         %bytes, (1 + makes_outputs) * HEADS * VALUE_TILE_BYTES, HEADS * VALUE_TILE_BYTES, %has_z;
    begin_loads(%barrier, values_loaded, %stage, values_tail, %bytes)
    #for which in 0..HEADS
        find_own_band(%band, which)
        load_tile(%at + which * VALUES_BYTES, x_map, 0, %band, %barrier, %is_mover)
        #if makes_outputs
            and.pred %moves_z, %is_mover, %has_z;
            load_tile(%at + which * VALUES_BYTES + Z_AT, z_map, 0, %band, %barrier, %moves_z)
        #end
    #end
    #if makes_outputs
        end_loads(values_loaded, %stage, values_tail, %at, VALUE_STAGE_BYTES)
    #end
#end

#macro store_y()
    .reg .u32 %from, %band, %all_bands;
    .reg .pred %is_done;
    find_value_stage(%from, %stage)
    add.u32               %from, %from, Z_AT;
    ld.param.u32          %all_bands, [bands];
    mul.lo.u32            %all_bands, %all_bands, %heads;
    #for which in 0..HEADS
        setp.le.u32       %is_done, %band_count, which;
        @%is_done bra.uni all_stored;
        add.u32           %band, %first_band, which;
        store_tile(y_map, y, %all_bands, BAND, 0, %band, %from)
        add.u32           %from, %from, VALUES_BYTES;
    #end
all_stored:
#end

// A lane's tokens, and in the last lane the one after them. A token past the end weighs 0 and decays nothing.
#macro load_scalars(steps, logits, logs)
    .reg .u32 %own;
    .reg .u64 %address;
    .reg .pred %exists;
    #for i in 0..LANE_TOKENS + 1
        mad.lo.u32          %own, %head_lane, LANE_TOKENS, i;
        setp.lt.s32         %exists, %own, %left;
        #if i == LANE_TOKENS
            setp.eq.and.u32 %exists, %head_lane, HEAD_LANES - 1, %exists;
        #end
        add.u32             %own, %own, %token;
        find_in_token(%address, dt, dt_stride, %own, %head, 4)
        load_or_clear(%exists, ld.global.f32, steps[i], %address)
        find_in_token(%address, trap_logit, trap_stride, %own, %head, 2)
        load_bf16_or_clear(%exists, logits[i], %address)
        #if i < LANE_TOKENS
            find_in_token(%address, adt, adt_stride, %own, %head, 4)
            load_or_clear(%exists, ld.global.f32, logs[i], %address)
        #end
    #end
#end

#macro store_row(index, list)
    #if LANE_TOKENS == 2
        st.shared.v2.f32 tables[index], {list[0..2]};
    #else
        st.shared.f32    tables[index], list[0];
    #end
#end

// `end` comes as L_e, and leaves as L_e - O'.
#macro settle_decay(decay, end, makes_outputs)
    .reg .f32 %size;
    .reg .u32 %next;
    .reg .pred %is_due;
    add.f32            decay, %owed, end;
    abs.f32            %size, decay;
    add.u32            %next, %chunk, 1;
    setp.gtu.f32       %is_due, %size, MOST_OWED;
    setp.eq.or.u32     %is_due, %next, %end_chunk[makes_outputs], %is_due;
    selp.f32           %owed, 0.0, decay, %is_due;
    sub.f32            end, end, %owed;
    ex2.approx.ftz.f32 decay, decay;
    selp.f32           decay, decay, 1.0, %is_due;
#end

#macro make_table(makes_outputs)
    .reg .f32 %step<3>, %logit<3>, %gamma<3>, %rest<3>, %log<2>, %decay<2>, %weight<2>, %sum, %end, %other;
    .reg .f32 %state_decay;
    .reg .b32 %pair;
    .reg .u32 %table, %at;
    .reg .pred %holds;
    load_scalars(%step, %logit, %log)
    #for i in 0..LANE_TOKENS + 1
        split_step(%gamma[i], %rest[i], %step[i], %logit[i])
    #end
    shfl.sync.down.b32 %other|%holds, %rest0, 1, (WARP - HEAD_LANES) << 8 | WARP - 1, ALL_LANES;
    @%holds mov.f32    %rest[LANE_TOKENS], %other;

    mov.f32                %sum, 0.0;
    #for log in %log[0..LANE_TOKENS]
        to_log_decay(log)
        add.f32            %sum, %sum, log;
    #end
    sum_prefixes(%sum, 1, HEAD_LANES)
    or.b32                 %at, %lane, HEAD_LANES - 1;
    take_from(%end, %sum, %at)
    #if LANE_TOKENS == 2
        sub.f32            %log0, %sum, %log1;
    #end
    mov.f32                %log[LANE_TOKENS - 1], %sum;
    #for i in 0..LANE_TOKENS
        add.f32            %decay[i], %log[i], %owed;
        ex2.approx.ftz.f32 %decay[i], %decay[i];
    #end
    settle_decay(%state_decay, %end, makes_outputs)
    #for i in 0..LANE_TOKENS

        add.f32            %weight[i], %gamma[i], %rest[i + 1];
        lg2.approx.ftz.f32 %weight[i], %weight[i];
        sub.f32            %weight[i], %weight[i], %log[i];
        add.f32            %rest[i], %weight[i], %end;
        ex2.approx.ftz.f32 %rest[i], %rest[i];
    #end
    #if LANE_TOKENS == 1
        trade(%rest1, %rest0, 1)
    #end
    pack({%pair}, %rest[0..2])

    wait_until_free(keys_free, %stage, %parity)
    find_table(%table, %stage, %which)
    mad.lo.u32            %at, %head_lane, LANE_TOKENS, %table;
    #for row in {STEPS, %step}, {GAMMAS, %gamma}, {LOG_DECAYS, %log}, {DECAYS, %decay}, {LOG_WEIGHTS, %weight}
        store_row(%at + row[0], row[1])
    #end
    divide(%at, %odd, %head_lane, 2 / LANE_TOKENS)
    add.u32               %at, %at, %table;
    setp.eq.u32           %holds, %odd, 0;
    @%holds st.shared.b32 tables[%at + FINAL_WEIGHTS], %pair;
    st.shared.f32         tables[%table + STATE_DECAY], %state_decay;
    arrive_as_warp(keys_loaded, %stage)
    advance(%stage, %parity, KEY_STAGES)
#end

#macro run_movers()
    .reg .f32 %owed;
    .reg .u32 %stage, %parity, %which, %head, %state, %odd, %head_lane;
    .reg .pred %is_mover;
    setmaxnreg.dec.sync.aligned.u32 MOVER_REGISTERS;
    clear({%stage, %parity, %owed})
    elect.sync                      _|%is_mover, ALL_LANES;
    setp.eq.u32                     %is_role, %warp, 0;
    @%is_role bra.uni               keys;
    setp.eq.u32                     %is_role, %warp, 1;
    @%is_role bra.uni               values;

    setp.ge.u32              %is_role, %warp, 2 + TABLE_WARPS;
    @%is_role ret;
    sub.u32                  %thread, %thread, 2 * WARP;
    divide(%which, %head_lane, %thread, HEAD_LANES)
    find_head(%head, %state, %which)
    serve_both_passes(for_each_chunk, make_table)
    ret;
keys:
    serve_both_passes(for_each_chunk, load_keys)
    ret;
values:
    serve_both_passes(circulate, {values_done, VALUE_STAGES, load_x_and_z, store_y})
    cp.async.bulk.wait_group 0;
    ret;
#end

// ---- The preparers --------------------------------------------------------------------------------------------------

#define angles_of(which) part(%angle, which, 4 * TURNING_HALVES)
#define bias_at(which, tensor, rank) ((2 * which + tensor) * R + rank) * N

// They are added to pairs of bf16.
#macro load_biases()
    .reg .f32 %value<4>;
    .reg .b32 %pair<2>;
    .reg .u32 %head, %state, %place;
    .reg .u64 %address;
    .reg .pred %is_idle;
    setp.ge.u32                 %is_idle, %thread, R * N / 4;
    @%is_idle bra               loaded;
    place_bias(%place, %thread)
    shl.b32                     %place, %place, 2;
    #for which in 0..HEADS
        find_head(%head, %state, which)
        #for tensor in 0..2
            #define arrays b_bias, c_bias
            find_item(%address, arrays[tensor], %head, 4 * R * N)
            mad.wide.u32        %address, %thread, 16, %address;
            ld.global.nc.v4.f32 {%value[0..4]}, [%address];
            pack(%pair, %value[0..4])
            st.shared.v2.b32    biases[%place + bias_at(which, tensor, 0)], {%pair[0..2]};
        #end
    #end
loaded:
    bar.sync                    PREPARERS, GROUP;
#end

// pi tanh(theta) for the thread's four pairs in one half, and the token `own` of the chunk. Both heads use them.
#macro load_rates(rates, own, half)
    .reg .b32 %pair<2>;
    .reg .u32 %row;
    .reg .u64 %address;
    .reg .pred %exists;
    setp.lt.and.s32 %exists, own, %left, %turns;
    add.u32         %row, %token, own;
    find_in_token(%address, theta, theta_stride, %row, %quad, 8)
    load_or_clear(%exists, ld.global.v2.b32, %pair[0..2], %address + 2 * 32 * half)
    unpack(rates, %pair[0..2])
    make_rates(rates)
#end

#macro prepare_chunk(makes_outputs)
    .reg .u32 %keys_at, %table;
    mad.lo.u32 %keys_at, %stage, KEY_STAGE_BYTES, %tiles;
    find_table(%table, %stage, 0)
    prepare_keys(makes_outputs)
    show_to_async()
    arrive_as_warp(keys_ready, %stage)
    advance(%stage, %parity, KEY_STAGES)
#end

#macro add_turns(earlier)
    .reg .f32 %turn<4>;
    .reg .u32 %at;
    mov.u32                       %at, part_turns;
    mad.lo.u32                    %at, %quad, 16, %at;
    mapa.shared::cluster.u32      %at, %at, earlier;
    #for i in 0..HEADS * TURNING_HALVES
        ld.shared::cluster.v4.f32 {%turn[0..4]}, [%at + 4 * 32 * i];
        add_scaled(part(%angle, i, 4), 1.0, %turn[0..4])
    #end
    wrap_angles(%angle[0..4 * HEADS * TURNING_HALVES])
#end

#macro run_preparers()
    .reg .f32 %angle<4 * HEADS * TURNING_HALVES>;
    .reg .u32 %stage, %parity, %quad, %at, %head, %state;
    .reg .pred %turns, %is_holder, %stores;
    setmaxnreg.dec.sync.aligned.u32 PREPARER_REGISTERS;
    clear({%stage, %parity, %angle[0..4 * HEADS * TURNING_HALVES]})
    find_quad(%quad, %is_holder)
    setp.lt.u32                     %turns, %quad, A / 4;
    set_up_preparer()
    load_biases()

    for_each_chunk(prepare_chunk, REPLAY)
    shl.b32                          %at, %quad, 2;
    #for i in 0..HEADS * TURNING_HALVES
        @%is_holder st.shared.v4.f32 part_turns[%at + 32 * i], {part(%angle, i, 4)};
    #end
    meet_cluster()
    #for which in 0..HEADS
        find_head(%head, %state, which)
        load_angles(angles_of(which), %state, %quad)
    #end
    for_each_earlier_part(add_turns)
    meet_cluster()

    for_each_chunk(prepare_chunk, OUTPUT)
    and.pred            %is_holder, %is_holder, %is_last_part;
    count_heads(%at, %band_count)
    #for which in 0..HEADS
        find_head(%head, %state, which)
        setp.gt.and.u32 %stores, %at, which, %is_holder;
        store_angles(angles_of(which), %state, %quad, %stores)
    #end
    ret;
#end

// ---- The consumers: a warpgroup for each head -----------------------------------------------------------------------

#define STATE %m[0..8 * SLICES]
#define slice_at(i) i % 4 * BLOCK_BYTES + i / 4 * HALF_BYTES

#macro meet_consumers()
    bar.sync %own_barrier, GROUP;
#end

// The lane's terms of four columns, or of two rows, from a row of the table.
#macro load_columns(terms, first)
    #for i in 0..2
        ld.shared.v2.f32 {part(terms, i, 2)}, tables[%column_terms + first + 8 * i];
    #end
#end

#macro load_rows(terms, first)
    #for i in 0..2
        ld.shared.f32 terms[i], tables[%row_terms + first + 8 * i];
    #end
#end

// Weighs a block of x^T by its tokens, from `first` on.
#macro weigh_values(weighted, values, first)
    .reg .b32 %weights<2>;
    .reg .u32 %at;
    and.b32           %at, %lane, 3;
    add.u32           %at, %at, %table;
    #for i in 0..2
        ld.shared.b32 %weights[i], tables[%at + FINAL_WEIGHTS + first / 2 + 4 * i];
    #end
    #for i in 0..4
        multiply_pair(weighted[i], values[i], %weights[i / 2])
    #end
#end

#macro store_score_block(block, sums)
    .reg .u32 %at;
    xor.b32 %at, %own_scores, block * BLOCK_BYTES;
    store_block(%at, sums)
#end

// k . q runs while M is rounded, and M q while k . q is masked.
#macro start_outputs(outputs)
    .reg .f32 %s<32>;
    .reg .b32 %w<4 * SLICES>;
    begin_products()
    #for n in 0..SLICES
        start_shared_product(%s[0..32], {%keys, slice_at(n), ROW_BYTES}, {%keys, Q_AT + slice_at(n), ROW_BYTES}, n > 0)
    #end
    commit_products()
    pack(%w, STATE)
    begin_products()
    #for n in 0..SLICES
        start_product(outputs, fragment_of(%w, n), {%keys, Q_AT + slice_at(n), ROW_BYTES}, ALONG_K, n > 0)
    #end
    commit_products()
    await_products(1)
    meet_consumers()  // All have read the last chunk's S.
    store_scores(%s)
    show_to_async()
#end

#macro start_update(weighted)
    .reg .f32 %decay;
    .reg .pred %is_put_off;
    ld.shared.f32        %decay, tables[%table + STATE_DECAY];
    setp.eq.f32          %is_put_off, %decay, 1.0;
    @%is_put_off bra.uni decayed;
    scale_all(STATE, %decay)
decayed:

    begin_products()
    #for i in 0..ROWS / BLOCK
        start_product(STATE, fragment_of(weighted, i), {%keys, i * BLOCK_ROWS_BYTES, ROW_BYTES}, ALONG_COLUMNS, 1)
    #end
    commit_products()
#end

// Decays M q while the update runs, and starts adding u^T S.
#macro add_scores(outputs, values)
    .reg .f32 %decay<4>;
    await_products(1)
    #for i in 0..ROWS / BLOCK
        #if i * BLOCK < TOKENS
            load_columns(%decay, DECAYS + i * BLOCK)
        #end
        scale_columns(sums_of(outputs, i), %decay)
    #end
    meet_consumers()
    begin_products()
    #for i in 0..ROWS / BLOCK
        start_product(outputs, fragment_of(values, i), {%scores, i * BLOCK_ROWS_BYTES, ROW_BYTES}, ALONG_COLUMNS, 1)
    #end
    commit_products()
#end

#macro consume_chunk(makes_outputs)
    .reg .f32 %y<32>, %gate<40>, %log;
    .reg .b32 %values<16>, %weighted<16>;
    .reg .u32 %keys, %table, %row_terms, %column_terms, %own_values;
    mad.lo.u32        %keys_at, %key_stage, KEY_STAGE_BYTES, %own_keys;
    describe(%keys, %keys_at, HALF_BYTES)
    find_table(%table, %key_stage, %which)
    add.u32           %row_terms, %table, %own_token;
    add.u32           %column_terms, %table, %column;
    wait_for(keys_ready, %key_stage, %key_parity)
    #if makes_outputs
        start_outputs(%y[0..32])
    #else
        ld.shared.f32 %log, tables[%table + LOG_DECAYS + TOKENS - 1];
        add.f32       %log_decay, %log_decay, %log;
    #end

    find_value_stage(%values_at, %value_stage)
    mad.lo.u32 %values_at, %which, VALUES_BYTES, %values_at;
    find_own_values(%own_values)
    add.u32    %own_values, %own_values, %values_at;
    wait_for(values_loaded, %value_stage, %value_parity)
    load_values(%values, %weighted)
    start_update(%weighted)

    #if makes_outputs
        add_scores(%y[0..32], %values)
        await_products(1)
        arrive_as_warp(keys_free, %key_stage)
        find_gates(%gate)
        await_products(0)
        store_outputs(%y, %gate)
        show_to_async()
    #else
        await_products(0)
        arrive_as_warp(keys_free, %key_stage)
    #end
    arrive_as_warp(values_done, %value_stage)
    advance(%key_stage, %key_parity, KEY_STAGES)
    advance(%value_stage, %value_parity, VALUE_STAGES)
#end

// The term of the token before the sequence, a rank at a time.
#macro add_earlier_token()
    .reg .f32 %weight, %u<2>, %k<2>;
    .reg .b32 %pair;
    .reg .u32 %own;
    .reg .u64 %k_at, %v_at, %scale_at;
    find_earlier_weight(%weight)
    mad.lo.u32            %own, %warp, BLOCK, %row;
    find_earlier_token(%k_at, %v_at, %scale_at, %own)
    mad.wide.u32          %k_at, %column, 2, %k_at;
    #for rank in 0..R
        #for i in 0..2
            load_earlier_value(%u[i], %weight, %v_at, %scale_at, 8 * i)
        #end
        #for j in 0..N / 8
            ld.global.b32 %pair, [%k_at + 16 * j];
            unpack(%k, {%pair})
            #for i in 0..2
                add_scaled(part(%m, 2 * j + i, 2), %u[i], %k[0..2])
            #end
        #end
        go_to_next_rank(%k_at, %scale_at)
    #end
#end

#macro find_state(address, array)
    find_band_state(address, array, 4 * N)
    find_regrouped(address, N)
#end

// A replay's angles start at 0, so its state is turned by those that the part really starts with.
#macro add_part(earlier)
    .reg .f32 %added<8 * SLICES>, %cos, %sin, %turned<2>, %value;
    .reg .u32 %at;
    mapa.shared::cluster.u32   %at, %offered, earlier;
    take_sums(%added[0..8 * SLICES], %at)
    mov.u32                    %at, part_turns;
    mad.lo.u32                 %at, %which, 4 * 32 * TURNING_HALVES, %at;
    mad.lo.u32                 %at, %first_angle, 4, %at;
    mapa.shared::cluster.u32   %at, %at, earlier;
    #for i in 0..A / 4
        cos.approx.ftz.f32     %cos, %phi[i];
        sin.approx.ftz.f32     %sin, %phi[i];
        #for first in first_of(i), first_of(i) + 2
            #define pair %added[first], %added[first + APART]
            rotate(%turned, pair, %cos, %sin)
            copy(pair, %turned[0..2])
        #end
        ld.shared::cluster.f32 %value, [%at + 4 * angle_of(i)];
        add.f32                %phi[i], %phi[i], %value;
    #end
    wrap_angles(%phi[0..A / 4])

    mov.u32                  %at, part_log_decays;
    mad.lo.u32               %at, %which, 4, %at;
    mapa.shared::cluster.u32 %at, %at, earlier;
    ld.shared::cluster.f32   %value, [%at];
    ex2.approx.ftz.f32       %value, %value;
    #for i in 0..8 * SLICES
        fma.rn.f32           %m[i], %m[i], %value, %added[i];
    #end
#end

// M at the start of the block's part.
#macro find_first_state()
    .reg .f32 %phi<A / 4>;
    .reg .u32 %first_angle;
    .reg .u64 %address;
    .reg .pred %leans_back;
    find_state(%address, ssm_init)
    load_sums(%has_init, STATE, %address)
    setp.gt.and.s32       %leans_back, %length, 0, %has_init;
    @!%leans_back bra.uni is_initial;
    add_earlier_token()
is_initial:
    shr.u32               %first_angle, %column, APART == 1;
    find_item(%address, angle_init, %state, 4 * A)
    mad.wide.u32          %address, %first_angle, 4, %address;
    #for i in 0..A / 4
        load_or_clear(%has_init, ld.global.f32, %phi[i], %address + 4 * angle_of(i))
    #end
    for_each_earlier_part(add_part)
#end

#macro find_consumer_places()
    .reg .u32 %down_first;
    .reg .u64 %address;
    .reg .pred %has_skip;
    sub.u32    %which, %group, 2;
    add.u32    %own_barrier, %which, FIRST_CONSUMERS;
    find_head(%head, %state, %which)
    find_cell(%row, %column, %lane)
    mad.lo.u32 %own_token, %warp, BLOCK, %row;
    and.b32    %own_token, %own_token, TOKENS - 1;
    find_quarters(%down_first, %across_first, %lane)
    mad.lo.u32 %own_keys, %which, KEYS_BYTES, %tiles;
    mad.lo.u32 %offered, %thread, 16, %own_keys;
    mad.lo.u32 %own_scores, %which, TILE_BYTES, %tiles;
    add.u32    %own_scores, %own_scores, SCORES_AT;
    describe(%scores, %own_scores, 0)
    mad.lo.u32 %own_scores, %warp, BLOCK_ROWS_BYTES, %own_scores;
    add.u32    %own_scores, %own_scores, %down_first;
    test_given(%has_skip, d)
    find_item(%address, d, %head, 4)
    load_or_clear(%has_skip, ld.global.nc.f32, %skip, %address)
#end

#macro run_consumers()
    .reg .f32 %m<8 * SLICES>, %skip, %log_decay;
    .reg .u32 %which, %head, %state, %own_barrier, %key_stage, %key_parity, %value_stage, %value_parity;
    .reg .u32 %row, %column, %own_token, %across_first, %own_keys, %own_scores, %scores, %offered, %keys_at, %values_at;
    .reg .u64 %address;
    .reg .pred %stores;
    setmaxnreg.inc.sync.aligned.u32 CONSUMER_REGISTERS;
    find_consumer_places()
    set_up_consumer()
    clear({STATE, %log_decay, %key_stage, %key_parity, %value_stage, %value_parity, %keys_at, %values_at, %left})
    meet_consumers()

    for_each_chunk(consume_chunk, REPLAY)
    @!%is_replayed bra.uni offered;
    meet_consumers()  // The result takes the place of the head's first k and q.
    offer_sums(%offered, STATE)
    st.shared.f32          part_log_decays[%which], %log_decay;
    show_to_async()
offered:
    meet_cluster()
    find_first_state()
    meet_cluster()

    for_each_chunk(consume_chunk, OUTPUT)
    setp.lt.and.u32 %stores, %which, %band_count, %is_last_part;
    @!%stores ret;
    store_last_token(%keys_at, %values_at)
    find_state(%address, ssm_state)
    store_sums(%address, STATE)
    ret;
#end
