#include "harness/cubin/fields.h"

/* No document describes these. They are the types that ptxas 11.8 to 13.0 emit for sm_75 to sm_120.
 * The positions are those at which nvlink writes, or from which nvdisasm reads the operand. */
static const RelocationField fields[] = {
    {2, FIELD_ADDRESS, 8, {{0, 64, 0}}},
    {4, FIELD_GENERIC, 8, {{0, 64, 0}}},
    {35, FIELD_UNUSED, 8, {{0}}},                        /* a kernel, to launch from the device */
    {55, FIELD_ADDRESS, 16, {{0, 32, 32}}},              /* a move of a shared address */
    {56, FIELD_ADDRESS, 16, {{0, 32, 32}}},              /* a move of the low half */
    {57, FIELD_ADDRESS, 16, {{32, 32, 32}}},             /* and of the high half */
    {58, FIELD_ADDRESS, 16, {{2, 47, 34}}},              /* a call */
    {59, FIELD_ADDRESS, 16, {{0, 16, 32}}},              /* a move of a constant's offset */
    {62, FIELD_UNUSED, 16, {{0}}},                       /* the low half of type 35 */
    {63, FIELD_UNUSED, 16, {{0}}},                       /* its high half */
    {64, FIELD_CONSTANT, 16, {{2, 14, 40}}},             /* an operand of arithmetic */
    {66, FIELD_CONSTANT, 16, {{0, 16, 38}}},             /* LDC and ULDC */
    {68, FIELD_UNUSED, 16, {{0}}},                       /* lets the linker make a NOP of a YIELD */
    {69, FIELD_UNUSED, 16, {{0}}},                       /* and clear its predicate */
    {74, FIELD_ADDRESS, 16, {{0, 24, 40}}},              /* the offset of LDS and STS */
    {75, FIELD_ADDRESS, 16, {{2, 8, 16}, {10, 47, 34}}}, /* a call, from sm_90 */
    {102, FIELD_ADDRESS, 8, {{0, 64, 0}}},               /* a pointer to a function, from sm_90 */
    {112, FIELD_ADDRESS, 16, {{0, 32, 32}}},             /* its low half */
    {113, FIELD_ADDRESS, 16, {{32, 32, 32}}},            /* its high half */
    {114, FIELD_UNUSED, 16, {{0}}},                      /* the offset of a table of those: none */
    {115, FIELD_CONSTANT, 16, {{0, 17, 37}}},            /* LDCU */
};

const RelocationField *field_find(uint32_t type) {
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (fields[i].type == type)
            return &fields[i];
    return NULL;
}

static void move_bits(uint8_t *place, uint64_t value, BitMove move) {
    for (unsigned i = 0; i < move.width; i++) {
        unsigned to = move.to + i;
        unsigned bit = (unsigned)(value >> (move.from + i) & 1);
        place[to / 8] = (uint8_t)((place[to / 8] & ~(1U << to % 8)) | bit << to % 8);
    }
}

void field_write(const RelocationField *field, uint8_t *place, uint64_t address, unsigned bank) {
    for (size_t i = 0; i < G_N_ELEMENTS(field->moves); i++)
        move_bits(place, address, field->moves[i]);
    if (field->kind == FIELD_CONSTANT)
        move_bits(place, bank, (BitMove){0, 5, 54});
}
