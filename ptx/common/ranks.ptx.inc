// What MIMO prefill does with its ranks, on any GPU. ssd_mimo_prefill.ptx has the formulas.
#include "chunked.ptx.inc"

// For each head of the block, rank and row p. The macros below take the index of a lane's first row.
#macro declare_scales(head_count)
    .shared .align 16 .b32 value_scales[head_count][R][BAND];    // mimo_x, as bf16, twice
    .shared .align 16 .f32 gate_scales[head_count][R][BAND][2];  // h = mimo_z / 2 and h mimo_o; with no z, 0 and mimo_o
#end

// Each of 128 threads fetches two of each kind, for the rows from `first` on.
#macro load_scales(first)
    .reg .f32 %scale<2>, %h<2>;
    .reg .b32 %twice<2>;
    .reg .u32 %at;
    .reg .u64 %offset, %address;
    mad.lo.u32          %at, %head, R, %warp;
    find_band_of(%at, %at)
    mul.wide.u32        %offset, %lane, 8;
    mad.wide.u32        %offset, %at, 4 * BAND, %offset;
    find_byte(%address, mimo_x, %offset)
    ld.global.nc.v2.f32 {%scale[0..2]}, [%address];
    pack(%twice, {%scale0, %scale0, %scale1, %scale1})
    mad.lo.u32          %at, %thread, 2, first;
    st.shared.v2.b32    value_scales[%at], {%twice[0..2]};

    find_byte(%address, mimo_o, %offset)
    ld.global.nc.v2.f32 {%scale[0..2]}, [%address];
    find_byte(%address, mimo_z, %offset)
    load_or_clear(%has_z, ld.global.nc.v2.f32, %h[0..2], %address)
    #for i in 0..2
        mul.f32         %h[i], %h[i], 0.5;
        @%has_z mul.f32 %scale[i], %scale[i], %h[i];
    #end
    shl.b32             %at, %at, 1;
    st.shared.v4.f32    gate_scales[%at], {%h0, %scale0, %h1, %scale1};
#end

// Lanes 2 t and 2 t + 1 have token t. `rotation` gets its four cosines and four sines as bf16, and `angles` move on to
// the chunk's end.
#macro follow_angles(rotation, angles, rates, step)
    .reg .f32 %phi<4>, %cos<4>, %sin<4>;
    .reg .u32 %last_lane;
    #for i in 0..4
        mul.f32            %phi[i], rates[i], step;
    #end
    sum_prefixes(%phi[0..4], 2, WARP)
    or.b32                 %last_lane, %lane, WARP - 2;
    #for i in 0..4
        add.f32            %phi[i], %phi[i], angles[i];
        cos.approx.ftz.f32 %cos[i], %phi[i];
        sin.approx.ftz.f32 %sin[i], %phi[i];
        take_from(angles[i], %phi[i], %last_lane)
    #end
    pack(rotation, {%cos[0..4], %sin[0..4]})
    wrap_angles(angles)
#end

// `pairs` has four first coordinates, and then their partners. An empty rotation leaves them unturned.
#macro bias_and_turn(pairs, bias, rotation)
    .reg .b32 %minus_sin, %lost, %gained;
    add_pairs(pairs, bias)
    #for i in 0..len(rotation) / 2
        neg.bf16x2    %minus_sin, rotation[2 + i];
        multiply_pair(%lost, pairs[2 + i], %minus_sin)
        multiply_pair(%gained, pairs[i], rotation[2 + i])
        fma.rn.bf16x2 pairs[i], pairs[i], rotation[i], %lost;
        fma.rn.bf16x2 pairs[2 + i], pairs[2 + i], rotation[i], %gained;
    #end
#end

#macro load_value_scales(scales, index)
    #for i in 0..2
        ld.shared.b32 scales[i], value_scales[index + 8 * i];
    #end
#end

#macro multiply_rows(scaled, values, scales)
    #for i in 0..4
        multiply_pair(scaled[i], values[i], scales[i % 2])
    #end
#end

// A block of x^T times one rank of mimo_x.
#macro scale_values(scaled, values, index)
    .reg .b32 %scales<2>;
    load_value_scales(%scales, index)
    multiply_rows(scaled, values, %scales)
#end

// Every block of S has this mask.
#macro find_mask(factors, skips, logs, log_weights_of, gammas_of, row, column)
    .reg .f32 %otherwise;
    .reg .u32 %own_column;
    .reg .pred %is_before<2>, %is_same<2>;
    #for odd in 0..2
        add.u32     %own_column, column, odd;
        setp.lt.u32 %is_before[odd], row, %own_column;
        setp.eq.u32 %is_same[odd], row, %own_column;
        selp.f32    skips[odd], %skip, 0.0, %is_same[odd];
    #end
    #for i in 0..2, 4..8
        find_factor(factors[i], i, logs, log_weights_of)
    #end
    #for i in NEAR_DIAGONAL
        selp.f32    %otherwise, gammas_of[row_of(i)], 0.0, %is_same[i % 2];
        selp.f32    factors[i], factors[i], %otherwise, %is_before[i % 2];
    #end
#end

#macro mask_scores(scores, factors, skips, rank)
    .reg .f32 %own_skip<2>;
    .reg .pred %is_own_rank;
    setp.eq.u32    %is_own_rank, %warp, rank;
    #for odd in 0..2
        selp.f32   %own_skip[odd], skips[odd], 0.0, %is_own_rank;
    #end
    #for i in NEAR_DIAGONAL
        fma.rn.f32 scores[i], scores[i], factors[i], %own_skip[i % 2];
    #end
    multiply_each(scores[4..6], factors[4..6])
    clear(scores[2..4])
#end

// A block of z^T, or with no z, ones.
#macro load_gates(gates, address)
    .reg .b32 %pair<4>;
    copy(%pair, {BF16_ONES, BF16_ONES, BF16_ONES, BF16_ONES})
    @%has_z load_transposed(%pair[0..4], address)
    unpack(gates, %pair[0..4])
#end

// One rank of mimo_o silu(z mimo_z) = z h mimo_o (1 + tanh(z h)). The first z can wait until the ranks are summed.
#macro find_rank_gates(factors, gates, index)
    .reg .f32 %h<2>, %scale<2>;
    .reg .u32 %at;
    shl.b32              %at, index, 1;
    #for i in 0..2
        ld.shared.v2.f32 {%h[i], %scale[i]}, gate_scales[%at + 2 * 8 * i];
    #end
    #for i in 0..8
        mul.f32          factors[i], gates[i], %h[row_of(i)];
        tanh.approx.f32  factors[i], factors[i];
        fma.rn.f32       factors[i], factors[i], %scale[row_of(i)], %scale[row_of(i)];
    #end
#end

#macro add_gated(totals, outputs, factors)
    #for i in 0..8
        fma.rn.f32 totals[i], outputs[i], factors[i], totals[i];
    #end
#end
