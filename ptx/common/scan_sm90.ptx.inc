// What the scans for Hopper share: how a cluster splits a sequence, and how a warp moves its chunks by bulk copies.
//
// Block j of a cluster takes part j of the sequence. Unless that is the last, the block first replays it from a state
// of zero, with no outputs. Each block then folds the results of the earlier parts into the initial state, and runs its
// part with outputs. So no token is visited more than twice, and nothing passes through global memory.
//
// A file defines TOKENS, those of a chunk. Tensor maps have the dimensions (value, head, token).
#include "hopper.ptx.inc"
#include "memory.ptx.inc"
#include "tiles.ptx.inc"

#define REPLAY 0  // The two passes. Macros take one as `makes_outputs`.
#define OUTPUT 1

// The copy engine's, for rows of 128 bytes.
#macro swizzle(to, row)
    and.b32 to, row, 7;
#end

#macro declare_part()
    .reg .u32 %group, %warp, %lane, %thread, %tiles, %sequence, %heads, %start;
    .reg .s32 %length, %first_chunk, %end_chunk<2>;  // The end of each pass.
    .reg .u32 %earlier_parts;
    .reg .s32 %chunk, %token, %left;  // A chunk, its first token, and the sequence's tokens from that on.
    .reg .pred %is_replayed, %is_last_part, %has_init, %is_role;
#end

// Parts past the sequence's end are empty. An empty sequence has part 0 as its last.
#macro find_part()
    .reg .u32 %part, %parts, %chunks, %each;
    .reg .pred %has_chunks;
    find_sequence(%start, %length, %sequence)
    add.u32        %chunks, %length, TOKENS - 1;
    shr.u32        %chunks, %chunks, log2(TOKENS);
    mov.u32        %part, %cluster_ctarank;
    mov.u32        %parts, %cluster_nctarank;
    add.u32        %each, %chunks, %parts;
    sub.u32        %each, %each, 1;
    div.u32        %each, %each, %parts;
    mul.lo.u32     %first_chunk, %part, %each;
    min.u32        %first_chunk, %first_chunk, %chunks;
    add.u32        %end_chunk[OUTPUT], %first_chunk, %each;
    setp.lt.u32    %is_replayed, %end_chunk[OUTPUT], %chunks;
    min.u32        %end_chunk[OUTPUT], %end_chunk[OUTPUT], %chunks;
    selp.u32       %end_chunk[REPLAY], %end_chunk[OUTPUT], %first_chunk, %is_replayed;
    setp.lt.u32    %has_chunks, %first_chunk, %chunks;
    selp.u32       %earlier_parts, %part, 0, %has_chunks;
    setp.eq.or.u32 %is_last_part, %part, 0, %has_chunks;
    and.pred       %is_last_part, %is_last_part, !%is_replayed;
#end

#macro find_tokens(chunk)
    mad.lo.s32 %token, chunk, TOKENS, %start;
    mad.lo.s32 %left, chunk, -TOKENS, %length;
#end

// Calls step(makes_outputs) for each chunk of a pass.
#macro for_each_chunk(step, makes_outputs)
    .reg .pred %has_next;
    mov.s32             %chunk, %first_chunk;
    setp.lt.s32         %has_next, %chunk, %end_chunk[makes_outputs];
    @!%has_next bra.uni passed;
next_chunk:
    .pragma "nounroll";
    find_tokens(%chunk)
    step(makes_outputs)
    add.s32             %chunk, %chunk, 1;
    setp.lt.s32         %has_next, %chunk, %end_chunk[makes_outputs];
    @%has_next bra.uni  next_chunk;
passed:
#end

// Calls fold(part) for each earlier part, in order.
#macro for_each_earlier_part(fold_in)
    .reg .u32 %earlier;
    .reg .pred %has_next;
    mov.u32             %earlier, 0;
next_part:
    .pragma "nounroll";
    setp.lt.u32         %has_next, %earlier, %earlier_parts;
    @!%has_next bra.uni folded;
    fold_in(%earlier)
    add.u32             %earlier, %earlier, 1;
    bra.uni             next_part;
folded:
#end

// Both passes, for a role that has no share in the exchange between them.
#macro serve_both_passes(pass, step)
    pass(step, REPLAY)
    meet_cluster()
    meet_cluster()
    pass(step, OUTPUT)
#end

// Each macro ends its threads. The last has two warpgroups.
#macro run_roles(first, second, rest)
    setp.eq.u32       %is_role, %group, 0;
    @%is_role bra.uni first_role;
    setp.eq.u32       %is_role, %group, 1;
    @%is_role bra.uni second_role;
    rest()
second_role:
    second()
first_role:
    first()
#end

// ---- Bulk copies ----------------------------------------------------------------------------------------------------

#define MAP_PARAMETER .param .align 64 .b8

#macro find_map(address, map)
    mov.u64        address, map;
    cvta.param.u64 address, address;
#end

// The rows of a chunk past its sequence's end belong to a neighbour, and may hold NaN. So the loads of such a chunk, of
// which a block has at most one, complete on `tail`, and end_loads clears those rows before anyone else sees them.
#macro begin_loads(barrier, loaded, stage, tail, bytes)
    .reg .pred %is_partial;
    find_barrier(barrier, loaded, stage)
    setp.lt.s32          %is_partial, %left, TOKENS;
    @%is_partial mov.u32 barrier, tail;
    @%is_mover mbarrier.arrive.expect_tx.shared::cta.b64 _, [barrier], bytes;
#end

#macro load_tile(to, map, column, head, barrier, is_wanted)
    .reg .u64 %map;
    .reg .u32 %column;
    find_map(%map, map)
    mov.u32 %column, column;
    @is_wanted cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [to],
        [%map, {%column, head, %token}], [barrier];
#end

// The stage has `bytes` of tiles, each with a row for every token.
#macro end_loads(loaded, stage, tail, tiles_at, bytes)
    .reg .u32 %offset, %row, %at;
    .reg .pred %holds;
    setp.ge.s32              %holds, %left, TOKENS;
    @%holds bra.uni          is_whole;
    wait_for(tail, 0, 0)
    mul.lo.u32               %offset, %lane, PIECE_BYTES;
next_pieces:
    .pragma "nounroll";
    bfe.u32                  %row, %offset, log2(ROW_BYTES), log2(TOKENS);
    setp.ge.s32              %holds, %row, %left;
    add.u32                  %at, tiles_at, %offset;
    @%holds st.shared.v4.b32 [%at], {0, 0, 0, 0};
    add.u32                  %offset, %offset, WARP * PIECE_BYTES;
    setp.lt.u32              %holds, %offset, bytes;
    @%holds bra.uni          next_pieces;
    show_to_async()
    arrive_as_warp(loaded, stage)
is_whole:
#end

// A bulk store would overwrite the neighbour, so the lanes store a partial tile themselves. A head has `width` values.
#macro store_tile(map, array, head_count, width, column, head, from)
    .reg .b32 %pair<4>;
    .reg .u32 %row, %piece, %at;
    .reg .u64 %index, %address;
    .reg .pred %holds;
    setp.lt.s32     %holds, %left, TOKENS;
    @%holds bra.uni is_partial;
    find_map(%address, map)
    mov.u32         %at, column;
    @%is_mover cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%address, {%at, head, %token}], [from];
    bra.uni         stored;

is_partial:
    divide(%row, %piece, %lane, ROW_BYTES / PIECE_BYTES)
next_rows:
    .pragma "nounroll";
    setp.ge.s32      %holds, %row, %left;
    @%holds bra      stored_own;
    find_piece(%at, %row, %piece)
    add.u32          %at, %at, from;
    ld.shared.v4.b32 {%pair[0..4]}, [%at];
    add.u32          %at, %token, %row;
    flatten(%index, %at, head_count, head)
    find_far_item(%address, array, %index, 2 * width)
    mad.wide.u32     %address, %piece, PIECE_BYTES, %address;
    st.global.v4.b32 [%address + 2 * column], {%pair[0..4]};
    add.u32          %row, %row, WARP * PIECE_BYTES / ROW_BYTES;
    bra              next_rows;
stored_own:
    bar.warp.sync    ALL_LANES;
stored:
#end

// A stage comes back with the outputs in it, once `done` says so. `ring` is {done, stages, load, store}: store() sends
// them off, and load(makes_outputs) then fills the stage again. The first lap only loads.
#macro circulate(ring, makes_outputs)
    .reg .s32 %ahead;
    .reg .pred %holds;
    #define stages ring[1]
    #define load ring[2]
    #define store ring[3]
    sub.s32                           %chunk, %first_chunk, stages;
    xor.b32                           %parity, %parity, 1;
next_chunk:
    .pragma "nounroll";
    setp.lt.s32                       %holds, %chunk, %first_chunk;
    @%holds bra.uni                   is_free;
    wait_for(ring[0], %stage, %parity)
    #if makes_outputs
        find_tokens(%chunk)
        store()
        cp.async.bulk.commit_group;
        cp.async.bulk.wait_group.read 0;
        bar.warp.sync                 ALL_LANES;
    #end
is_free:
    add.s32                           %ahead, %chunk, stages;
    setp.ge.s32                       %holds, %ahead, %end_chunk[makes_outputs];
    @%holds bra.uni                   loaded;
    find_tokens(%ahead)
    load(makes_outputs)
loaded:
    advance(%stage, %parity, stages)
    add.s32                           %chunk, %chunk, 1;
    setp.lt.s32                       %holds, %chunk, %end_chunk[makes_outputs];
    @%holds bra.uni                   next_chunk;
#end
