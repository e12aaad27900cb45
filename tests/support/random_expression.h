/* Writes random CUDA expressions for random_kernel.c.
 *
 * No expression has undefined behaviour, or tells one NaN from another. None leaves ptxas free to
 * fuse a product into a sum, so long as it is compiled with --fmad=false. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    DEVICE_I8,
    DEVICE_U8,
    DEVICE_I16,
    DEVICE_U16,
    DEVICE_I32,
    DEVICE_U32,
    DEVICE_I64,
    DEVICE_U64,
    DEVICE_F32,
    DEVICE_F64,
    DEVICE_F16,
    DEVICE_BF16,
    DEVICE_F16X2,
    DEVICE_BF16X2,
    DEVICE_BOOL,
    DEVICE_TYPES
} DeviceType;

typedef struct {
    const char *name;
    int bits;          /* of one number: a pair has two */
    int fraction_bits; /* 0 unless it is a float */
    bool pair;
    const char *to_f32, *from_f32; /* functions or casts */
} DeviceTypeFacts;

extern const DeviceTypeFacts device_types[DEVICE_TYPES];

enum { MAX_RANDOM_VARIABLES = 8 };

/* An expression may use the variables v0, v1 and so on, and `same`, which is a Uniforms. */
typedef struct {
    GRand *random;
    GString *text;
    DeviceType variables[MAX_RANDOM_VARIABLES];
    int variable_count;
    int last_read; /* the next operand is another variable, so that few operations fold away */
} RandomScope;

/* The types and functions that expressions use. */
extern const char random_expression_prelude[];

static inline int scope_draw(RandomScope *scope, int limit) {
    return g_rand_int_range(scope->random, 0, limit);
}

/* Appends an expression, in which operations nest at most `depth` deep. */
void random_expression(RandomScope *scope, DeviceType type, int depth);
