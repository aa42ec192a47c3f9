// What Mamba-3's prefill and decode share. decode_kernels.ptx has the recurrence.
#include "memory.ptx.inc"

#define BAND 64  // The rows of W are independent, and are taken this many at a time. A head has one or two bands.

#macro token_parameters(alignment, theta_alignment)
    .param .u64 .ptr .global .align alignment x,
    .param .u64 .ptr .global .align alignment z,  // May be null.
    .param .u64 .ptr .global .align alignment b,
    .param .u64 .ptr .global .align alignment c,
    .param .u64 .ptr .global .align 4 dt,
    .param .u64 .ptr .global .align 4 adt,
    .param .u64 .ptr .global .align 2 trap_logit,
    .param .u64 .ptr .global .align theta_alignment theta,
    .param .u64 .ptr .global .align 16 b_bias,
    .param .u64 .ptr .global .align 16 c_bias,
    .param .u64 .ptr .global .align 4 d,  // May be null.
#end

// In bytes.
#macro stride_parameters()
    .param .u32 x_stride,
    .param .u32 z_stride,
    .param .u32 b_stride,
    .param .u32 c_stride,
    .param .u32 dt_stride,
    .param .u32 adt_stride,
    .param .u32 trap_stride,
    .param .u32 theta_stride
#end

#macro rank_parameters()
    .param .u64 .ptr .global .align 16 mimo_x,
    .param .u64 .ptr .global .align 16 mimo_o,
    .param .u64 .ptr .global .align 16 mimo_z,  // Null if z is.
#end

// The trapezoid gives a token gamma = lambda dt, and the rest of the step to the token before it.
#macro split_step(gamma, rest, step, logit)
    sigmoid(gamma, 1.0, logit)
    mul.f32 gamma, gamma, step;
    sub.f32 rest, step, gamma;
#end

// pi tanh(theta), in place. An angle sums the errors of all tokens, so tanh.approx would not do.
#macro make_rates(list)
    #for rate in list
        sigmoid(rate, -2.0, rate)
        fma.rn.f32 rate, rate, -2.0 * PI, PI;
    #end
#end

// Modulo 2 pi.
#macro wrap_angles(list)
    .reg .f32 %laps;
    #for angle in list
        mul.f32         %laps, angle, 0.5 / PI;
        cvt.rmi.f32.f32 %laps, %laps;
        fma.rn.f32      angle, %laps, -2.0 * PI, angle;
    #end
#end

// (v0, v1) becomes (v0 cos - v1 sin, v0 sin + v1 cos).
#macro rotate(turned, pair, cosine, sine)
    mul.f32 turned[0], pair[1], sine;
    mul.f32 turned[1], pair[0], sine;
    neg.f32 turned[0], turned[0];
    add_scaled(turned, cosine, pair)
#end
