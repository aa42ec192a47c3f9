// Hopper's pipelines: roles, rings of stages on mbarriers, clusters, and wgmma.
#include "math.ptx.inc"
#include "mma.ptx.inc"
#include "warp.ptx.inc"

#define GROUP_WARPS 4
#define GROUP GROUP_WARPS * WARP  // The threads of a warpgroup.

// `thread` and `warp` count within the warpgroup. The shuffle shows ptxas that a whole warp has one role.
#macro find_role(group, warp, lane, thread)
    find_thread(thread, lane, warp)
    take_from(warp, warp, 0)
    divide(group, warp, warp, GROUP_WARPS)
    and.b32 thread, thread, GROUP - 1;
#end

// ---- Rings ----------------------------------------------------------------------------------------------------------

#macro find_barrier(address, array, stage)
    mov.u32    address, array;
    mad.lo.u32 address, stage, 8, address;
#end

// One thread calls set_up(), and the block waits for it.
#macro set_up_once(set_up)
    .reg .u32 %own;
    .reg .pred %is_other;
    mov.u32        %own, %tid.x;
    setp.ne.u32    %is_other, %own, 0;
    @%is_other bra is_set_up;
    set_up()
    show_to_async()
is_set_up:
    bar.sync       0;
#end

#macro set_up_barriers(array, count, arrivals)
    #for i in 0..count
        mbarrier.init.shared::cta.b64 [array + 8 * i], arrivals;
    #end
#end

// A fresh barrier counts as having ended a phase of parity 1.
#macro wait_for(array, stage, parity)
    .reg .u32 %barrier;
    .reg .pred %has_ended;
    find_barrier(%barrier, array, stage)
again:
    mbarrier.try_wait.parity.shared::cta.b64 %has_ended, [%barrier], parity;
    @!%has_ended bra                         again;
#end

// For the stage's users of one lap earlier, if there were any.
#macro wait_until_free(array, stage, parity)
    .reg .u32 %earlier;
    xor.b32 %earlier, parity, 1;
    wait_for(array, stage, %earlier)
#end

// One arrival, for all that the warp's lanes have done.
#macro arrive_as_warp(array, stage)
    .reg .u32 %barrier;
    .reg .pred %is_elected;
    find_barrier(%barrier, array, stage)
    bar.warp.sync ALL_LANES;
    elect.sync    _|%is_elected, ALL_LANES;
    @%is_elected mbarrier.arrive.shared::cta.b64 _, [%barrier];
#end

// Lets the copy engine and wgmma see what this thread has written to shared memory.
#macro show_to_async()
    fence.proxy.async.shared::cta;
#end

#macro advance(stage, parity, stages)
    .reg .pred %wraps;
    add.u32         stage, stage, 1;
    setp.eq.u32     %wraps, stage, stages;
    selp.u32        stage, 0, stage, %wraps;
    @%wraps xor.b32 parity, parity, 1;
#end

// ---- Clusters -------------------------------------------------------------------------------------------------------

#macro meet_cluster()
    barrier.cluster.arrive;
    barrier.cluster.wait;
#end

// ---- wgmma ----------------------------------------------------------------------------------------------------------

// The high word of a descriptor: the bytes from eight rows to the next eight, and the swizzle.
#define layout_of(row_bytes) 8 * row_bytes / 16 | (row_bytes == 128 ? 1 : 3) << 30

// The low word. In a transposed operand that is wider than a row, the next tile lies `tile_bytes` further on.
#macro describe(low, address, tile_bytes)
    bfe.u32 low, address, 4, 14;
    or.b32  low, low, tile_bytes / 16 << 16;
#end

// An operand is {low word, offset in bytes, bytes of a row}.
#macro make_descriptor(descriptor, operand)
    .reg .u32 %low;
    add.u32 %low, operand[0], operand[1] / 16;
    mov.b64 descriptor, {%low, layout_of(operand[2])};
#end

#macro issue_product(sums, operands)
    #assert len(sums) == 8 || len(sums) == 32 || len(sums) == 64
    #if len(sums) == 8
        wgmma.mma_async.sync.aligned.m64n16k16.f32.bf16.bf16 {sums}, operands;
    #elif len(sums) == 32
        wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {sums}, operands;
    #else
        wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {sums}, operands;
    #end
#end

// Whether the rows of the right operand run along k, or along the columns of the result.
#define ALONG_K 0
#define ALONG_COLUMNS 1

// Starts sums = left x right, plus sums if it `adds`. The left is an A fragment in registers.
#macro start_product(sums, left, right, direction, adds)
    .reg .b64 %right;
    make_descriptor(%right, right)
    #define operands {left}, %right, adds, 1, 1, direction
    issue_product(sums, operands)
#end

// The same for two operands in shared memory, whose rows run along k.
#macro start_shared_product(sums, left, right, adds)
    .reg .b64 %left, %right;
    make_descriptor(%left, left)
    make_descriptor(%right, right)
    #define operands %left, %right, adds, 1, 1, ALONG_K, ALONG_K
    issue_product(sums, operands)
#end

#macro begin_products()
    wgmma.fence.sync.aligned;
#end

#macro commit_products()
    wgmma.commit_group.sync.aligned;
#end

// All but the newest `pending` groups.
#macro await_products(pending)
    wgmma.wait_group.sync.aligned pending;
#end

// Where load_block would find it.
#macro store_fragment(address, fragment)
    stmatrix.sync.aligned.m8n8.x4.shared.b16 [address], {fragment};
#end

// Where load_transposed would find it.
#macro store_transposed(address, fragment)
    stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [address], {fragment};
#end

// Rounds a block of accumulators, and stores it.
#macro store_block(address, sums)
    .reg .b32 %pair<4>;
    pack(%pair, sums)
    store_fragment(address, %pair[0..4])
#end

// ---- States in f32 --------------------------------------------------------------------------------------------------

// Of each 8 columns, an even lane gives up its lower row for its neighbour's upper one. Each then has four neighbouring
// values of one row, for an access of 16 bytes. Doing it again undoes it.
#macro regroup(four)
    .reg .b32 %given;
    .reg .u32 %bit;
    .reg .pred %is_odd;
    and.b32      %bit, %lane, 1;
    setp.ne.u32  %is_odd, %bit, 0;
    #for i in 0..2
        selp.b32 %given, four[i], four[2 + i], %is_odd;
        trade(%given, %given, 1)
        selp.b32 four[i], %given, four[i], %is_odd;
        selp.b32 four[2 + i], four[2 + i], %given, %is_odd;
    #end
#end

// Moves the address of a matrix on to the lane's first four values, once they are regrouped.
#macro find_regrouped(address, columns)
    .reg .u32 %row, %bit;
    bfe.u32      %row, %lane, 2, 3;
    mad.lo.u32   %row, %warp, BLOCK, %row;
    and.b32      %bit, %lane, 1;
    mad.lo.u32   %row, %bit, 8, %row;
    and.b32      %bit, %lane, 2;
    mad.wide.u32 address, %row, 4 * columns, address;
    mad.wide.u32 address, %bit, 8, address;
#end

#macro load_sums(exists, sums, address)
    #for i in 0..len(sums) / 4
        load_or_clear(exists, ld.global.v4.f32, part(sums, i, 4), address + 32 * i)
    #end
    #for i in 0..len(sums) / 4
        regroup(part(sums, i, 4))
    #end
#end

#macro store_sums(address, sums)
    #for i in 0..len(sums) / 4
        regroup(part(sums, i, 4))
        st.global.v4.f32 [address + 32 * i], {part(sums, i, 4)};
    #end
#end

// For the same thread of another block. `address` is the thread's own, 16 bytes from its neighbour's.
#macro offer_sums(address, sums)
    #for i in 0..len(sums) / 4
        st.shared.v4.f32 [address + i * GROUP * 16], {part(sums, i, 4)};
    #end
#end

#macro take_sums(sums, address)
    #for i in 0..len(sums) / 4
        ld.shared::cluster.v4.f32 {part(sums, i, 4)}, [address + i * GROUP * 16];
    #end
#end
