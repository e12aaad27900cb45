/* What the PTX manual and CUDA's math API say of integer operations, in C that is slow and plain.
 * For integer_cases.h. */
#pragma once

#include "harness/instructions/opcodes.h"

typedef unsigned __int128 u128;
typedef __int128 s128;
typedef uint16_t u16;
typedef int16_t s16;

static s64 clamp(s64 value, s64 least, s64 most) {
    return CLAMP(value, least, most);
}

static u64 bit_field(u64 value, u32 width, u32 position, u32 length, bool is_signed) {
    u32 top = width - 1;
    u64 sign = is_signed && length > 0 ? value >> MIN(position + length - 1, top) & 1 : 0;
    u64 field = 0;
    for (u32 i = 0; i <= top; i++)
        field |= (i < length && position + i <= top ? value >> (position + i) & 1 : sign) << i;
    return field;
}

static u64 bits_inserted(u64 field, u64 base, u32 width, u32 position, u32 length) {
    for (u32 i = 0; i < length && position + i < width; i++)
        base = (base & ~(UINT64_C(1) << (position + i))) | (field >> i & 1) << (position + i);
    return base;
}

static u64 mirrored(u64 value, u32 width) {
    u64 mirror = 0;
    for (u32 i = 0; i < width; i++)
        mirror = mirror << 1 | (value >> i & 1);
    return mirror;
}

static u32 bit_length(u64 value) {
    u32 length = 0;
    for (; value; value >>= 1)
        length++;
    return length;
}

static u32 ones(u64 value) {
    u32 count = 0;
    for (; value; value >>= 1)
        count += value & 1;
    return count;
}

static u32 shift_amount(u32 length, u32 width) {
    return length ? width - length : UINT32_MAX;
}

static u32 nth_set_bit(u32 mask, int base, int offset) {
    if (offset == 0)
        return mask >> base & 1 ? (u32)base : UINT32_MAX;
    int count = abs(offset);
    for (int position = base; position >= 0 && position < 32; position += offset > 0 ? 1 : -1)
        if ((mask >> position & 1) && --count == 0)
            return (u32)position;
    return UINT32_MAX;
}

static u32 by_truth_table(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (u32 i = 0; i < 32; i++)
        result |= (table >> (4 * (a >> i & 1) + 2 * (b >> i & 1) + (c >> i & 1)) & 1) << i;
    return result;
}

static u32 picked_bytes(u32 a, u32 b, u32 selector) {
    u32 result = 0;
    for (u32 i = 0; i < 4; i++, selector >>= 4) {
        u32 byte = (selector & 4 ? b : a) >> (8 * (selector & 3)) & 0xff;
        if (selector & 8)
            byte = byte < 0x80 ? 0 : 0xff;
        result |= byte << (8 * i);
    }
    return result;
}

/* The four selectors of one of prmt's modes, with the first at the right. */
static u32 picked_by_mode(u32 a, u32 b, u32 c, u64 selectors) {
    return picked_bytes(a, b, (u32)(selectors >> (16 * (c & 3))));
}

/* The width is negative for a signed element. */
static s64 element(u32 word, int width, int index) {
    s64 values = INT64_C(1) << abs(width);
    s64 bits = (word >> (abs(width) * index)) % values;
    return width < 0 && bits >= values / 2 ? bits - values : bits;
}

static s64 saturated(s64 value, int width) {
    s64 values = INT64_C(1) << abs(width);
    return width < 0 ? clamp(value, -values / 2, values / 2 - 1) : clamp(value, 0, values - 1);
}

static u32 dot(u32 a, int a_width, u32 b, int b_width) {
    s64 sum = 0;
    for (int i = 0; i < 32 / abs(a_width); i++)
        sum += element(a, a_width, i) * element(b, b_width, i);
    return (u32)sum;
}

static u32 packed(s32 a, s32 b, u32 c, int width) {
    u64 values = UINT64_C(1) << abs(width);
    return (u32)((c * values + (u64)saturated(a, width) % values) * values +
                 (u64)saturated(b, width) % values);
}

static u32 distances(u32 a, u32 b, int width) {
    s64 sum = 0;
    for (int i = 0; i < 32 / abs(width); i++)
        sum += labs(element(a, width, i) - element(b, width, i));
    return (u32)sum;
}

static u128 carryless(u64 a, u64 b) {
    u128 product = 0;
    for (int i = 63; i >= 0; i--)
        product = product << 1 ^ (b >> i & 1 ? a : 0);
    return product;
}

/* It has more comparisons than a thread has predicates, and uses them all in a loop. */
static u32 hash_of_comparisons(u32 a, u32 b, u32 rounds) {
    u32 hash = 0;
    for (u32 round = 0; round < rounds; round++)
        for (u32 i = 0; i < 20; i++)
            if (a * (2 * i + 1) < b)
                hash = 3 * hash + i;
    return hash;
}
