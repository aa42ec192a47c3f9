// Tiles in shared memory with 128 bytes to a row. A file defines swizzle(to, row): piece p lies at p ^ swizzle(row).
#include "bf16.ptx.inc"
#include "mma.ptx.inc"

#define ROW_BYTES 128
#define BLOCK_ROWS_BYTES BLOCK * ROW_BYTES
#define BLOCK_BYTES 2 * PIECE_BYTES  // From one block to the next across a tile, before the swizzle.

// In bytes, from the start of a tile.
#macro find_piece(offset, row, piece)
    .reg .u32 %place;
    swizzle(%place, row)
    xor.b32    %place, %place, piece;
    mad.lo.u32 offset, row, ROW_BYTES / PIECE_BYTES, %place;
    mul.lo.u32 offset, offset, PIECE_BYTES;
#end

// Within 16 rows, what a lane gives to ldmatrix and stmatrix for the first block.
#macro find_quarters(down_first, across_first, lane)
    .reg .u32 %row, %column;
    go_down_first(%row, %column, lane)
    find_piece(down_first, %row, %column)
    go_across_first(%row, %column, lane)
    find_piece(across_first, %row, %column)
#end

// The warp's 16 values of 16 tokens, for load_transposed, from the start of a tile.
#macro find_own_values(offset)
    mul.lo.u32 offset, %warp, BLOCK_BYTES;
    xor.b32    offset, offset, %across_first;
#end
