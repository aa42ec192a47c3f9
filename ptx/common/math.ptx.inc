// Arithmetic, mostly in f32, on single registers and on lists of them.

#define LOG2_E 1.4426950408889634
#define LN_2 0.6931471805599453
#define PI 3.141592653589793
#define ZERO 0f00000000  // These three are bits, for where a decimal would be a double.
#define ONE 0f3F800000
#define INFINITY 0f7F800000

// Part i of a list or a range of registers, taken `size` at a time.
#define part(list, i, size) list[i * size..(i + 1) * size]

// By a power of two. ptxas makes a full division even of one by a literal.
#macro divide(quotient, remainder, value, divisor)
    shr.u32 quotient, value, log2(divisor);
    and.b32 remainder, value, divisor - 1;
#end

#macro clear(list)
    #for each in list
        mov.b32 each, 0;
    #end
#end

#macro copy(to, from)
    #for i in 0..len(from)
        mov.b32 to[i], from[i];
    #end
#end

#macro scale_all(list, factor)
    #for each in list
        mul.f32 each, each, factor;
    #end
#end

#macro multiply_each(list, factors)
    #for i in 0..len(factors)
        mul.f32 list[i], list[i], factors[i];
    #end
#end

// sums += factor * list
#macro add_scaled(sums, factor, list)
    #for i in 0..len(list)
        fma.rn.f32 sums[i], factor, list[i], sums[i];
    #end
#end

// Joins the values in order with `op`, such as add.f32.
#macro fold(op, to, list)
    op     to, list[0], list[1];
    #for i in 2..len(list)
        op to, to, list[i];
    #end
#end

#macro dot(to, left, right)
    mul.f32        to, left[0], right[0];
    #for i in 1..len(left)
        fma.rn.f32 to, left[i], right[i], to;
    #end
#end

// exp(rate * power), for a constant rate.
#macro exponential(to, rate, power)
    mul.f32            to, power, rate * LOG2_E;
    ex2.approx.ftz.f32 to, to;
#end

// sigmoid(rate * logit), for a constant rate.
#macro sigmoid(to, rate, logit)
    exponential(to, -rate, logit)
    add.f32            to, to, 1.0;
    rcp.approx.ftz.f32 to, to;
#end
