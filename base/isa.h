/* The choice of instruction set at run time.
 *
 * The Makefile compiles each *.simd.c once per instruction set, with ISA defined as its name. Such
 * a file exports one table of functions, named with ISA_NAME. Its header declares the copies with
 * ISA_DECLARE, and callers take the right one with ISA_PICK. */
#pragma once

#include "base/error.h"

typedef enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

/* The widest set that the processor has, unless isa_limit lowered it. */
Isa isa_current(void);
const char *isa_name(Isa isa);

/* Uses nothing wider than the named set from now on. */
bool isa_limit(const char *name, GError **error);

#define ISA_NAME(table) G_PASTE(G_PASTE(table, _), ISA)

#ifdef __x86_64__
#define ISA_DECLARE(Type, table) extern const Type table##_baseline, table##_avx2, table##_avx512
#define ISA_PICK(table)                                                                            \
    ((typeof (&table##_baseline)[]){[ISA_BASELINE] = &table##_baseline,                            \
                                    [ISA_AVX2] = &table##_avx2,                                    \
                                    [ISA_AVX512] = &table##_avx512}[isa_current()])
#else
#define ISA_DECLARE(Type, table) extern const Type table##_baseline
#define ISA_PICK(table) (&table##_baseline)
#endif
