// How a warp turns one token's fn v into mHC's mixes. Lane i has h[i]; mhc_kernels.ptx has the formulas.
#include "mhc.ptx.inc"
#include "warp.ptx.inc"

#define MIXES 24

#macro mix_parameters()
    .param .f32 rms_eps,
    .param .f32 pre_eps,
    .param .f32 sinkhorn_eps,
    .param .f32 post_mult,
    .param .u32 iters  // At least 1.
#end

#macro load_scale_and_base()
    .reg .u32 %mix, %kind;
    .reg .u64 %address;
    min.u32          %mix, %lane, MIXES - 1;
    shr.u32          %kind, %mix, log2(STREAMS);
    min.u32          %kind, %kind, 2;
    find_item(%address, scale, %kind, 4)
    ld.global.nc.f32 %scale, [%address];
    find_item(%address, base, %mix, 4)
    ld.global.nc.f32 %base, [%address];
#end

// Lane MIXES has the sum of the squares.
#macro find_logits(sum)
    .reg .f32 %mean, %width, %eps;
    take_from(%mean, sum, MIXES)
    cvt.rn.f32.u32       %width, %hidden;
    div.approx.ftz.f32   %mean, %mean, %width;
    ld.param.f32         %eps, [rms_eps];
    fma.rn.f32           %mean, %mean, 1.0 / float(STREAMS), %eps;
    rsqrt.approx.ftz.f32 %mean, %mean;
    mul.f32              %logit, sum, %mean;
    fma.rn.f32           %logit, %logit, %scale, %base;
    sigmoid(%sigmoid, 1.0, %logit)
#end

#macro find_pre_weights(weights)
    .reg .f32 %weight;
    ld.param.f32 %weight, [pre_eps];
    add.f32      %weight, %weight, %sigmoid;
    #for i in 0..STREAMS
        take_from(weights[i], %weight, i)
    #end
#end

// Stores `value` from each of `count` lanes, the first being `first`.
#macro store_mixes(array, value, first, count)
    .reg .u32 %at;
    .reg .u64 %address;
    .reg .pred %stores;
    sub.u32                %at, %lane, first;
    setp.lt.u32            %stores, %at, count;
    find_item(%address, array, %token, 4 * count)
    mad.wide.u32           %address, %at, 4, %address;
    @%stores st.global.f32 [%address], value;
#end

// With cell (i, j) in lane 4 i + j. Three shuffles at once shorten each sum.
#macro sinkhorn(cell)
    .reg .f32 %other<3>, %sum, %eps;
    .reg .u32 %rounds_left, %apart, %distance;
    .reg .pred %more;
    mov.f32            %sum, cell;
    reduce(max.f32, %sum, STREAMS)
    sub.f32            cell, cell, %sum;
    exponential(cell, 1.0, cell)
    mov.f32            %sum, cell;
    reduce(add.f32, %sum, STREAMS)
    rcp.approx.ftz.f32 %sum, %sum;
    ld.param.f32       %eps, [sinkhorn_eps];
    fma.rn.f32         cell, cell, %sum, %eps;

    // Steps over columns, whose cells are 4 apart, and over rows take turns. One over columns ends a round.
    ld.param.u32       %rounds_left, [iters];
    mov.u32            %apart, STREAMS;
next_step:
    .pragma "nounroll";
    #for i in 0..3
        mul.lo.u32     %distance, %apart, i + 1;
        trade(%other[i], cell, %distance)
    #end
    add.f32            %other1, %other1, %other2;
    fold(add.f32, %sum, {cell, %eps, %other[0..2]})
    rcp.approx.ftz.f32 %sum, %sum;
    mul.f32            cell, cell, %sum;
    shr.u32            %distance, %apart, 2;
    sub.u32            %rounds_left, %rounds_left, %distance;
    xor.b32            %apart, %apart, STREAMS ^ 1;
    setp.ne.u32        %more, %rounds_left, 0;
    @%more bra         next_step;
#end

#macro make_mixes()
    .reg .f32 %value;
    .reg .u32 %holder;
    ld.param.f32 %value, [post_mult];
    mul.f32      %value, %value, %sigmoid;
    store_mixes(post_mix, %value, STREAMS, STREAMS)
    and.b32      %holder, %lane, STREAMS * STREAMS - 1;
    add.u32      %holder, %holder, 2 * STREAMS;
    take_from(%value, %logit, %holder)
    sinkhorn(%value)
    store_mixes(comb_mix, %value, 0, STREAMS * STREAMS)
#end
