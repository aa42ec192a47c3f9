// bf16 values, which lie in pairs in .b32 registers, the first in the low half.

#define PIECE 8  // The values in an access of 16 bytes.
#define PIECE_BYTES 16
#define BF16_ONES 0x3F803F80
#define BF16_HALVES 0x3F003F00
#define BF16_MINUS_ZEROS 0x80008000

// The low half, as f32.
#macro widen(value, bits)
    shl.b32 value, bits, 16;
#end

#macro unpack(values, pairs)
    #for i in 0..len(pairs)
        widen(values[2 * i], pairs[i])
        and.b32 values[2 * i + 1], pairs[i], 0xFFFF0000;
    #end
#end

#macro pack(pairs, values)
    #for i in 0..len(values) / 2
        cvt.rn.bf16x2.f32 pairs[i], values[2 * i + 1], values[2 * i];
    #end
#end

// On pairs, sm_80 has only fma, and that takes no literal.
#macro add_pairs(pairs, terms)
    .reg .b32 %ones;
    mov.b32           %ones, BF16_ONES;
    #for i in 0..len(pairs)
        fma.rn.bf16x2 pairs[i], pairs[i], %ones, terms[i];
    #end
#end

#macro multiply_pair(to, pair, factor)
    .reg .b32 %minus_zeros;
    mov.b32       %minus_zeros, BF16_MINUS_ZEROS;
    fma.rn.bf16x2 to, pair, factor, %minus_zeros;
#end
