// Addresses in the arrays that a kernel's parameters point to, and loads that may not happen.
#include "bf16.ptx.inc"
#include "math.ptx.inc"

// Of item `index`, a .u32, where each item has `bytes`.
#macro find_item(address, array, index, bytes)
    ld.param.u64 address, [array];
    mad.wide.u32 address, index, bytes, address;
#end

// The same for an index of 64 bits.
#macro find_far_item(address, array, index, bytes)
    ld.param.u64 address, [array];
    mad.lo.u64   address, index, bytes, address;
#end

#macro find_byte(address, array, offset)
    ld.param.u64 address, [array];
    add.u64      address, address, offset;
#end

// Of item `index` of a token, in an input whose tokens lie `stride` bytes apart.
#macro find_in_token(address, array, stride, token, index, bytes)
    find_item(address, array, index, bytes)
    skip_tokens(address, stride, token)
#end

#macro skip_tokens(address, stride, count)
    .reg .u32 %bytes;
    ld.param.u32 %bytes, [stride];
    mad.wide.u32 address, %bytes, count, address;
#end

// row * width + column, in 64 bits.
#macro flatten(index, row, width, column)
    cvt.u64.u32  index, column;
    mad.wide.u32 index, row, width, index;
#end

// An optional array is null if it is left out.
#macro test_given(is_given, array)
    .reg .u64 %pointer;
    ld.param.u64 %pointer, [array];
    setp.ne.u64  is_given, %pointer, 0;
#end

// `load` is the mnemonic.
#macro load_or_clear(exists, load, list, address)
    clear(list)
    #if len(list) == 1
        @exists load list, [address];
    #else
        @exists load {list}, [address];
    #end
#end

#macro load_bf16_or_clear(exists, value, address)
    .reg .b32 %bits;
    load_or_clear(exists, ld.global.u16, %bits, address)
    widen(value, %bits)
#end

// Starts copying a piece to shared memory. What lies past `bytes` is not read, and becomes zeros.
#macro copy_piece(to, from, bytes)
    cp.async.cg.shared.global [to], [from], PIECE_BYTES, bytes;
#end

// A sequence's first token, and how many it has. With no cu_seqlens, each has `even_length`.
#macro find_sequence(start, length, sequence)
    .reg .u64 %bounds;
    .reg .pred %is_packed;
    ld.param.u32                 length, [even_length];
    mul.lo.u32                   start, sequence, length;
    test_given(%is_packed, cu_seqlens)
    find_item(%bounds, cu_seqlens, sequence, 4)
    @%is_packed ld.global.nc.u32 start, [%bounds];
    @%is_packed ld.global.nc.u32 length, [%bounds + 4];
    @%is_packed sub.s32          length, length, start;
#end
