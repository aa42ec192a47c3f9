// A warp's products of bf16 on the tensor cores, in blocks of 16 x 16.
//
// Of a block, lane (g, q) = (lane / 4, lane % 4) holds                 columns 2q, 2q + 1    8 + 2q, 9 + 2q
// eight accumulators. Packed in pairs, they are its A fragment.    row g          0  1              4  5
//                                                                  row g + 8      2  3              6  7
#include "bf16.ptx.inc"
#include "math.ptx.inc"
#include "warp.ptx.inc"

#define BLOCK 16

// Block i of a row of accumulators, and of a row of fragments.
#define sums_of(list, i) part(list, i, 8)
#define fragment_of(list, i) part(list, i, 4)

// Which of a lane's two rows, and which of its four columns, accumulator i lies in.
#define row_of(i) i / 2 % 2
#define column_of(i) i / 4 % 2 * 2 + i % 2

#define NO_SUMS {ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO}

// The first of a lane's rows, and of its columns.
#macro find_cell(row, column, lane)
    bfe.u32 row, lane, 2, 3;
    and.b32 column, lane, 3;
    shl.b32 column, column, 1;
#end

// A block has four quarters, and eight lanes give the rows of each. These find a lane's row, and which of the row's two
// pieces it names, for quarters that go down first (as in an A fragment) or across first (as in two B fragments).
#macro go_down_first(row, piece, lane)
    and.b32 row, lane, 15;
    shr.u32 piece, lane, 4;
#end

#macro go_across_first(row, piece, lane)
    shr.u32    row, lane, 4;
    and.b32    piece, lane, 7;
    mad.lo.u32 row, row, 8, piece;
    bfe.u32    piece, lane, 3, 1;
#end

#macro load_block(fragment, address)
    ldmatrix.sync.aligned.m8n8.x4.shared.b16 {fragment}, [address];
#end

// Each quarter is transposed.
#macro load_transposed(fragment, address)
    ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {fragment}, [address];
#end

// sums = left x right + before
#macro multiply_block(sums, left, right, before)
    #for half in 0..2
        mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {part(sums, half, 4)}, {left}, {part(right, half, 2)},
            {part(before, half, 4)};
    #end
#end

// One of a chain of products, whose first starts the sums.
#macro add_product(sums, left, right, is_first)
    #if is_first
        multiply_block(sums, left, right, NO_SUMS)
    #else
        multiply_block(sums, left, right, sums)
    #end
#end

#macro scale_rows(sums, factors)
    #for i in 0..len(sums)
        mul.f32 sums[i], sums[i], factors[row_of(i)];
    #end
#end

#macro scale_columns(sums, factors)
    #for i in 0..len(sums)
        mul.f32 sums[i], sums[i], factors[column_of(i)];
    #end
#end

// A result whose columns are tokens is transposed through 512 bytes of shared memory, so that a lane can store eight
// neighbouring values. Quarter i keeps its row r at r ^ 2 i, and ldmatrix takes rows from all four, which gives lane
// (g, q) quarter q of token g.
#define TRANSPOSER_BYTES 512

#macro find_transposer(write_at, read_at, base, lane)
    .reg .u32 %quarter, %row;
    mad.lo.u32 write_at, lane, 4, base;
    bfe.u32    %quarter, lane, 1, 2;
    shr.u32    %row, lane, 3;
    xor.b32    %row, %row, %quarter;
    and.b32    read_at, lane, 1;
    mad.lo.u32 read_at, %row, 2, read_at;
    mad.lo.u32 read_at, %quarter, 8, read_at;
    mad.lo.u32 read_at, read_at, PIECE_BYTES, base;
#end

// What the lane gets, where warp w has values 16 w to 16 w + 15 of each token.
#macro find_transposed(token, piece, lane, warp)
    and.b32    token, lane, 2;
    shr.u32    piece, lane, 2;
    mad.lo.u32 token, token, 4, piece;
    and.b32    piece, lane, 1;
    mad.lo.u32 piece, warp, 2, piece;
#end

#macro transpose_block(pairs, sums, write_at, read_at)
    .reg .u32 %turned;
    pack(pairs, sums)
    #for quarter in 0..4
        xor.b32       %turned, write_at, 2 * quarter * PIECE_BYTES;
        st.shared.b32 [%turned + quarter * TRANSPOSER_BYTES / 4], pairs[quarter];
    #end
    bar.warp.sync     ALL_LANES;
    load_transposed(pairs, read_at)
#end
