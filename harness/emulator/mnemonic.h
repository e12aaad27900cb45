/* The first word of a PTX instruction, such as fma.rn.ftz.f32, taken apart. */
#pragma once

#include "harness/emulator/ptx.h"

typedef struct {
    const char *text;
    char base[16];
    char modifiers[48]; /* those not listed below, each after an underscore */
    PtxType types[2];
    int type_count;
    int rounding;
    bool rounds;
    char integral[4]; /* rni, rzi, rmi or rpi */
    bool ftz, sat, relu;
    bool paired[2]; /* the type is f16x2 or bf16x2, and `types` has that of a half */
    unsigned vector;
} Mnemonic;

Mnemonic mnemonic_read(const char *text);
