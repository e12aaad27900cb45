/* The floating-point instructions of PTX, as patterns of tests/support/float_form.h. */
#pragma once

typedef struct {
    int arch; /* the first that has it, as in 80 */
    const char *pattern;
} FloatCase;

#define ROUNDED "{.rn .rz .rm .rp}"
#define WHOLE "{.rni .rzi .rmi .rpi}"
#define FTZ "{_ .ftz}"
#define SAT "{_ .sat}"
#define RELU "{_ .relu}"
#define FINITE "{_ .satfinite}"
#define COMPARED "{.eq .ne .lt .le .gt .ge .equ .neu .ltu .leu .gtu .geu .num .nan}"
#define INTEGERS "{.u8 .s8 .u16 .s16 .u32 .s32 .u64 .s64}"
#define ONE_SIGNED " {a -a |a| -|a|}"
#define TWO_SIGNED " {a,b -a,b a,-b -a,-b |a|,b -|a|,|b|}"
#define THREE_SIGNED " {a,b,c -a,b,c a,-b,c a,b,-c -a,b,-c |a|,-|b|,|c|}"

static const FloatCase float_cases[] = {
    {75, "{add mul}" ROUNDED FTZ SAT ".f32 {a,b -a,b}"},
    {75, "fma" ROUNDED FTZ SAT ".f32 {a,b,c -a,b,-c}"},
    {75, "{add mul}{.rn .rm}{.f32 .ftz.f32 .f64}" TWO_SIGNED},
    {75, "fma{.rn .rp}{.f32 .ftz.f32 .sat.f32 .f64}" THREE_SIGNED},
    {75, "{add sub mul div}" ROUNDED ".f64 a,b"},
    {75, "fma" ROUNDED ".f64 {a,b,c a,#4008000000000000,c a,b,#3fb999999999999a}"},
    {75, "{add.rn mul.rn min max}" FTZ ".f32 a,{#0 #80000000 #1 #3f800000 #ff800000 #7fc00001}"},
    {75,
     "{add.rn mul.rn min max}.f64 a,{#0 #3ff0000000000000 #fff0000000000000 #7ff8000100000000}"},
    {75, "div" ROUNDED FTZ ".f32 a,b"},
    {75, "{rcp sqrt}" ROUNDED "{.f32 .ftz.f32 .f64} a"},
    {75, "{neg abs}{.f32 .ftz.f32 .f64 .f16 .ftz.f16 .f16x2 .ftz.f16x2} {a -a}"},
    {75, "copysign{.f32 .f64} a,b"},
    {75, "{min max}{.f32 .ftz.f32 .f64}" TWO_SIGNED},
    {80, "{min max}" FTZ ".NaN.f32 {a,b -a,|b|}"},
    {86, "{min max}" FTZ "{_ .NaN}.xorsign.abs{.f32 .f16 .f16x2} a,b"},
    {75, "setp" COMPARED "{.f32 .ftz.f32 .f64} {a,b |a|,-b}"},
    {75, "setp{.lt .geu .eq}.ftz.f32 {a |a|},{#0 #800000 #80800000 #7f800000}"},
    {75, "set{.lt .neu .ge}{.f32 .u32}{.f32 .f64} a,b"},
    {75, "set{.lt .neu .ge}.ftz{.f32 .u32}.f32 a,b"},
    {75, "testp{.finite .infinite .number .notanumber .normal .subnormal}{.f32 .f64} a"},

    {75, "{add sub mul}.rn" FTZ SAT "{.f16 .f16x2} a,b"},
    {75, "fma.rn" FTZ SAT "{.f16 .f16x2} {a,b,c -a,b,-c}"},
    {75, "{add mul}.rn.f16x2 {<a,b >a,<b ^a,>b -a,|b| a,#3c00c100 a,#80000001 a,#7c007e00}"},
    {75, "fma.rn.f16x2 {<a,>b,^c |a|,-b,c a,#35554248,c a,b,#35554248}"},
    {80, "fma.rn{.relu.f16 .relu.f16x2 .ftz.relu.f16x2 .relu.bf16 .relu.bf16x2} a,b,c"},
    {80, "fma.rn{.bf16 .bf16x2}" THREE_SIGNED},
    {80, "fma.rn.bf16x2 {<a,>b,^c a,#3eab4049,c a,b,#00018000 a,#3f803f80,c}"},
    {80, "fma.rn{.f16x2 .bf16x2} {a,~b,c a,-~c,b}"},
    {90, "{add sub mul}.rn{.bf16 .bf16x2} {a,b -a,|b| a,#4049}"},
    {80, "{neg abs}{.bf16 .bf16x2} {a -a}"},
    {80, "{min max}{_ .NaN}{.f16 .ftz.f16 .f16x2 .ftz.f16x2 .bf16 .bf16x2} {a,b -a,|b| a,#0}"},
    {86, "{min max}{_ .NaN}.xorsign.abs{.bf16 .bf16x2} a,b"},
    {75, "setp" COMPARED "{.f16 .f16x2 .ftz.f16x2} a,b"},
    {75, "set" COMPARED "{.f16x2 .u32}.f16x2 a,b"},
    {75, "set{.lt .equ}" FTZ "{.f16 .u32}.f16 {a,b |a|,#3c00}"},
    {90, "setp" COMPARED "{.bf16 .bf16x2} a,b"},
    {90, "set" COMPARED "{.bf16x2 .u32}.bf16x2 a,b"},

    {75, "cvt" WHOLE INTEGERS "{.f16 .f32 .f64} a"},
    {75, "cvt" WHOLE ".ftz{.u16 .s32 .u32 .s64}.f32 {a -|a|}"},
    {90, "cvt" WHOLE "{.u32 .s32 .u64 .s64}.bf16 a"},
    {75, "cvt" ROUNDED "{.f16 .f32 .f64}" INTEGERS " a"},
    {90, "cvt" ROUNDED ".bf16{.u32 .s32 .u64 .s64} a"},
    {75, "cvt" WHOLE "{.f16.f16 .f32.f32 .ftz.f32.f32 .sat.f32.f32 .f64.f64} {a -a}"},
    {90, "cvt" WHOLE ".bf16.bf16 a"},
    {75, "cvt" ROUNDED SAT "{.f16.f32 .f16.f64 .f32.f64} {a -a}"},
    {75, "cvt" ROUNDED ".ftz{.f16.f32 .f32.f64} a"},
    {75, "cvt{.f32.f16 .f64.f16 .f64.f32 .ftz.f64.f32 .ftz.f32.f16}" ONE_SIGNED},
    {75, "cvt{.sat.f32.f32 .ftz.f32.f32 .sat.f64.f64 .sat.f16.f16 .sat.f32.f16 .sat.f64.f32} a"},
    {80, "cvt{.rn .rz}" RELU FINITE "{.f16 .bf16}.f32 a"},
    {80, "cvt{.rn .rz}" RELU FINITE "{.f16x2 .bf16x2}.f32 {a,b -a,|b|}"},
    {90, "cvt" ROUNDED "{.bf16.f32 .ftz.bf16.f32 .bf16.f64 .bf16.f16 .f16.bf16} a"},
    {90, "cvt{.f32 .ftz.f32 .f64}.bf16 {a -a}"},
    {80, "cvt.rna" FINITE ".tf32.f32 a"},
    {90, "cvt{.rn .rz}" RELU ".tf32.f32 a"},
    {89, "cvt.rn.satfinite" RELU "{.e4m3x2 .e5m2x2}.f32 {a,b -a,|b|}"},
    {89, "cvt.rn.satfinite" RELU "{.e4m3x2 .e5m2x2}.f16x2 a"},
    {89, "cvt.rn" RELU ".f16x2{.e4m3x2 .e5m2x2} a"},

    {75, "{rcp rsqrt sqrt ex2 lg2 sin cos}.approx" FTZ ".f32 {a -|a|}"},
    {75, "div{.approx .full}" FTZ ".f32 a,b"},
    {75, "{rcp.approx.ftz rsqrt.approx.ftz rsqrt.approx}.f64 {a -a}"},
    {75,
     "{tanh.approx.f32 tanh.approx.f16 tanh.approx.f16x2 ex2.approx.f16 ex2.approx.f16x2} {a -a}"},
    {90, "{tanh.approx ex2.approx.ftz}{.bf16 .bf16x2} {a -a}"},

    {100, "{add sub mul}" ROUNDED FTZ ".f32x2 {a,b a,#3f8000003f800000}"},
    {100, "fma" ROUNDED FTZ ".f32x2 a,b,c"},
    {100, "{add sub}" ROUNDED SAT ".f32{.f16 .bf16} a,b"},
    {100, "fma" ROUNDED SAT ".f32{.f16 .bf16} {a,b,c -a,b,c}"},
    {100, "{min max}" FTZ "{_ .NaN}{_ .abs}.f32 a,b,c"},
    {100, "cvt{.rn .rz}.satfinite" RELU ".tf32.f32 a"},
    {100, "cvt.rn.satfinite" RELU "{.e3m2x2 .e2m3x2 .e2m1x2}.f32 a,b"},
    {100, "cvt.rn" RELU ".f16x2{.e3m2x2 .e2m3x2 .e2m1x2} a"},
    {100, "cvt{.rz .rp}" FINITE ".ue8m0x2.f32 a,b"},
    {100, "cvt{.rz .rp}" FINITE ".ue8m0x2.bf16x2 a"},
    {100, "cvt.rn.bf16x2.ue8m0x2 a"}};
