"""Writes random programs that are both CUDA and C++, have no undefined behaviour, and end.

Expressions have no side effects, so their order of evaluation does not matter. Loops have few rounds, and each call
uses up some of its thread's fuel, so any function may call any other.
"""

import random

WORDS_EACH = 4
FUNCTIONS = 6

PRELUDE = """
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef signed char s8; typedef short s16; typedef int s32; typedef long long s64;
typedef float f32; typedef double f64;
#ifdef __CUDACC__
#define DEVICE __device__
#define APART __device__ __noinline__
#else
#include <math.h>
#include <stdio.h>
#include <string.h>
#define DEVICE
#define APART
#endif
struct Thread { u32 fuel; u32 trace; };
struct Record { u8 tag; u64 wide; u16 parts[3]; f32 real; };
// The bits of a NaN differ between machines.
DEVICE inline u32 bits(f32 x) { u32 b; memcpy(&b, &x, 4); return x != x ? 1 : b; }
DEVICE inline u64 bits(f64 x) { u64 b; memcpy(&b, &x, 8); return x != x ? 1 : b; }
DEVICE inline s32 whole(f32 x) { return x > -2e9f && x < 2e9f ? (s32)x : 7; }
DEVICE inline s64 whole(f64 x) { return x > -9e18 && x < 9e18 ? (s64)x : 7; }
template <typename T> DEVICE inline T quotient(T a, T b) { return b == 0 || b == (T)-1 ? a : a / b; }
template <typename T> DEVICE inline T rest(T a, T b) { return b == 0 || b == (T)-1 ? a : a % b; }
DEVICE inline u32 mix(u32 x) { x *= 0x9E3779B1u; x ^= x >> 15; x *= 0x85EBCA77u; return x ^ x >> 13; }
typedef u32 (*OfScalars)(Thread*, u32, u64, f32, u32*);
typedef Record (*OfRecords)(Thread*, Record, f64, u8);
"""

PLACES = {
    "u32": ["a", "b", "words[{u32} % 5]", "lent[{u32} % 5]", "r.tag", "r.parts[{u32} % 3]", "bytes[{u32} % 7]"],
    "u64": ["w", "r.wide"],
    "f32": ["x", "r.real"],
    "f64": ["y"],
}
INTEGER_FORMS = [
    *(f"({{T}} {operator} {{T}})" for operator in "+-*&|^+^"),
    "({T} << {u32} % WIDTH)",
    "({T} >> {u32} % WIDTH)",
    "((SIGNED){T} >> {u32} % WIDTH)",
    "quotient({T}, {T})",
    "rest({T}, {T})",
    "quotient((SIGNED){T}, (SIGNED){T})",
    "rest((SIGNED){T}, (SIGNED){T})",
    "~{T}",
    "(s8){T}",
    "(s16){T}",
    "({bool} ? {T} : {T})",
]
FLOAT_FORMS = [
    *(f"({{T}} {operator} {{T}})" for operator in "+-*/+-"),
    *("-{T}", "fabs({T})", "sqrt(fabs({T}))", "floor({T})", "fma({T}, {T}, {T})", "({bool} ? {T} : {T})"),
    *("(s16){u32}", "{u32}", "(s64){u64}", "{u64}", "{f32}", "{f64}"),
]
FORMS = {
    "u32": [*INTEGER_FORMS, "{u64}", "({u64} >> 32)", "bits({f32})", "whole({f32})", "{bool}", "mix({u32})"],
    "u64": [*INTEGER_FORMS, "{u32}", "(s32){u32}", "bits({f64})", "whole({f64})"],
    "f32": FLOAT_FORMS,
    "f64": FLOAT_FORMS,
    "bool": [
        *("(mix({u32}) & 1)", "(mix({u32}) % 3 == 0)", "({u32} < {u32})", "((s32){u32} >= (s32){u32})"),
        *("((s64){u64} < (s64){u64})", "({f32} > {f32})", "!({f64} <= {f64})"),
        *("({bool} && {bool})", "({bool} || {bool})"),
    ],
}
CONSTANTS = {
    "u32": ["0", "1", "3", "10", "255", "0x80000000", "0xFFFFFFFF", "0x12345678"],
    "u64": ["1", "7", "0xFFFFFFFF", "0x8000000000000000", "0xFEDCBA9876543210"],
    "f32": ["0.5", "-3", "0.1", "1e-39", "1e30"],
    "f64": ["0.25", "-7", "0.3", "1e-30"],
}


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def fill(self, form, kind, depth):
        """Puts an expression for each {type} of the form."""
        form = form.replace("{T}", f"{{{kind}}}").replace("WIDTH", kind[1:]).replace("SIGNED", f"s{kind[1:]}")
        first, *pieces = form.split("{")
        for piece in pieces:
            inner, after = piece.split("}")
            first += self.expression(inner, depth) + after
        return first

    def place(self, kind, depth):
        return self.fill(self.random.choice(PLACES[kind][: None if depth > 0 else 2]), kind, 0)

    def expression(self, kind, depth=2):
        if kind == "bool" or (depth > 0 and self.random.random() < 0.8):
            forms = FORMS[kind] if depth > 0 else FORMS[kind][:3]
            text = self.fill(self.random.choice(forms), kind, depth - 1)
        elif self.random.random() < 0.2:
            text = self.random.choice(CONSTANTS[kind])
        else:
            text = self.place(kind, self.random.randrange(2))
        return f"(({kind}){text})"

    def call(self):
        kind = self.random.choice(["scalars", "records"])
        some = [f"of_{kind}_{self.random.randrange(FUNCTIONS // 2)}" for _ in range(3)]
        callee = self.random.choice(
            [some[0], f"table_of_{kind}[{{u32}} % {FUNCTIONS // 2}]", f"({{bool}} ? {some[1]} : {some[2]})"]
        )
        form = (
            f"a ^= {callee}(t, {{u32}}, {{u64}}, {{f32}}, {self.random.choice(['words', 'lent'])});"
            if kind == "scalars"
            else f"r = {callee}(t, r, {{f64}}, {{u32}});"
        )
        return f"if (t->fuel > 0) {{ --t->fuel; {self.fill(form, 'u32', 1)} }}"

    def statement(self, depth, leave, in_loop):
        def block(in_loop=in_loop):
            return self.block(depth - 1, leave, in_loop)

        self.names += 1
        name = f"n{self.names}"
        condition = self.expression("bool", 1)
        number = self.expression("u32", 1)
        match self.random.randrange(13 if depth > 0 else 7):
            case 0 | 1 | 2:
                kind = self.random.choice(["u32", *PLACES])
                return f"{self.place(kind, 1)} {self.random.choice(['=', '+='])} {self.expression(kind, 3)};"
            case 3:
                return f"t->trace = mix(t->trace + {number});"
            case 4 | 5:
                return self.call()
            case 6:
                jump = self.random.choice(["break;", "continue;", leave] if in_loop else [leave])
                return f"if ({condition} && mix({number}) % 2 == 0) {jump}"
            case 7:
                return f"if ({condition}) {block()} else {block()}"
            case 8:
                return f"for (u32 {name} = mix({number}) % 4; {name} > 0; --{name}) {block(True)}"
            case 9:
                return f"{{ u32 {name} = 0; do {block(True)} while (++{name} < 3 && {condition}); }}"
            case 10:
                cases = "".join(
                    f"case {case}: {self.block(0, leave, in_loop)} {self.random.choice(['break;', 'break;', ''])}\n"
                    for case in range(self.random.randrange(2, 7))
                )
                return f"switch (mix({number}) % 7) {{\n{cases}default: {block()} }}"
            case 11:
                return f"if ({condition}) goto {name};\n{block()}\n{name}:;"
            case _:
                # A loop with two entries.
                return (
                    f"{{ u32 {name} = 0; if ({condition}) goto into_{name};\nagain_{name}: {block()}\n"
                    f"into_{name}: {block()}\nif (++{name} <= mix({number}) % 3) goto again_{name}; }}"
                )

    def block(self, depth, leave, in_loop=False, least=1):
        count = self.random.randint(least, least + 2)
        return "{\n" + "".join(self.statement(depth, leave, in_loop) + "\n" for _ in range(count)) + "}"

    def function(self, head, start, leave):
        arrays = "u32 b = mix(a + t->trace), words[5]; u8 bytes[7];\n"
        arrays += "for (u32 n = 0; n < 7; ++n) bytes[n] = words[n % 5] = mix(a + n);"
        lent = "" if "lent" in head else "u32* lent = words;"
        return f"{head} {{\n{start}\n{arrays} {lent}\n{self.block(2, leave, least=3)}\n{leave}\n}}\n"


def program(seed):
    """The namespace seed_N, with run(thread, out), and for CUDA the kernel kernel_N(out)."""
    writer = Writer(seed)
    numbers = range(FUNCTIONS // 2)
    scalars = [f"u32 of_scalars_{n}(Thread* t, u32 a, u64 w, f32 x, u32* lent)" for n in numbers]
    records = [f"Record of_records_{n}(Thread* t, Record r, f64 y, u8 c)" for n in numbers]
    # The compiler may inline the first of each kind.
    scalars, records = ([f"{'APART' if n else 'DEVICE'} {heads[n]}" for n in numbers] for heads in (scalars, records))
    digest = "a ^ b ^ words[a % 5] ^ bytes[b % 7] ^ mix(w >> 20) ^ bits(x) ^ (u32)(bits(y) >> 24)"

    text = f"namespace seed_{seed} {{\n" + "".join(f"{head};\n" for head in scalars + records)
    for kind in ("scalars", "records"):
        text += f"DEVICE Of{kind.title()} table_of_{kind}[] = {{{', '.join(f'of_{kind}_{n}' for n in numbers)}}};\n"
    for head in scalars:
        start = "f64 y = x; Record r = {(u8)a, w * 3, {1, (u16)a, 3}, x};"
        text += writer.function(head, start, f"return {digest} ^ r.tag ^ r.parts[a % 3] ^ r.wide ^ bits(r.real);")
    for head in records:
        start = "u32 a = c + r.tag; u64 w = r.wide + c; f32 x = r.real;"
        text += writer.function(head, start, f"{{ r.wide += {digest}; return r; }}")
    return f"""{text}
DEVICE void run(u32 thread, u32* out) {{
  Thread t = {{24, thread}};
  u32 words[5] = {{1, 2, thread, 4, 5}};
  Record r = {{(u8)thread, mix(thread) * 0x100000001ull, {{7, 8, 9}}, thread / 7.0f}};
  for (u32 n = 0; n < 3; ++n) {{
    r = table_of_records[mix(thread + n) % {len(numbers)}](&t, r, thread * 0.3, n);
    r.wide += table_of_scalars[mix(thread * 5 + n) % {len(numbers)}](&t, mix(r.wide), r.wide, r.real, words);
  }}
  out[0] = t.trace + t.fuel;
  out[1] = mix(r.wide >> 32) + r.wide;
  out[2] = bits(r.real) + r.tag + mix(r.parts[0] + mix(r.parts[1] + mix(r.parts[2])));
  out[3] = words[0] + mix(words[1] + mix(words[2] + mix(words[3] + mix(words[4]))));
}}
}}
#ifdef __CUDACC__
extern "C" __global__ void kernel_{seed}(u32* out) {{
  const u32 thread = blockIdx.x * blockDim.x + threadIdx.x;
  seed_{seed}::run(thread, out + {WORDS_EACH} * thread);
}}
#endif
"""
