// What the lanes of a warp do together. All 32 must take part.

#define WARP 32
#define LAST_LANE WARP - 1
#define ALL_LANES -1
#define POWERS_OF_TWO 1, 2, 4, 8, 16

#macro find_thread(thread, lane, warp)
    mov.u32 thread, %tid.x;
    and.b32 lane, thread, LAST_LANE;
    shr.u32 warp, thread, 5;
#end

#macro take_from(to, value, lane)
    shfl.sync.idx.b32 to, value, lane, LAST_LANE, ALL_LANES;
#end

// With the lane whose number differs in the bits of `distance`.
#macro trade(to, value, distance)
    shfl.sync.bfly.b32 to, value, distance, LAST_LANE, ALL_LANES;
#end

// Joins the values of each `lanes` neighbours with `op`, such as add.f32, and leaves the result in all of them.
#macro reduce(op, value, lanes)
    .reg .b32 %other;
    #for distance in POWERS_OF_TWO
        #if distance < lanes
            trade(%other, value, distance)
            op value, value, %other;
        #end
    #end
#end

// To each value, adds those of the earlier lanes that are a multiple of `stride` away, in the first `lanes` lanes.
#macro sum_prefixes(values, stride, lanes)
    .reg .f32 %other;
    .reg .pred %is_there;
    #for distance in POWERS_OF_TWO
        #if distance >= stride && distance < lanes
            #for value in values
                shfl.sync.up.b32   %other|%is_there, value, distance, (WARP - lanes) << 8, ALL_LANES;
                @%is_there add.f32 value, value, %other;
            #end
        #end
    #end
#end
