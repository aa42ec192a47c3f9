// What mHC's kernels share.
#include "memory.ptx.inc"

#define STREAMS 4

// One piece of the sum over i of weights[i] times input i. `inputs` has a piece of each.
#macro mix_pieces(mixed, inputs, weights)
    .reg .f32 %value<2>, %sum<2>;
    #for word in 0..4
        unpack(%sum, inputs[word])
        scale_all(%sum[0..2], weights[0])
        #for i in 1..len(weights)
            unpack(%value, inputs[4 * i + word])
            add_scaled(%sum, weights[i], %value[0..2])
        #end
        pack(mixed[word], %sum[0..2])
    #end
#end
