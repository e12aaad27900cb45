/* Where each type of relocation puts an address, in an instruction or in data. */
#pragma once

#include "harness/cubin/sections.h"

typedef enum {
    FIELD_ADDRESS,  /* in the symbol's own space */
    FIELD_GENERIC,  /* as a pointer has it */
    FIELD_CONSTANT, /* an offset, beside the number of its bank */
    FIELD_UNUSED    /* nothing that runs on the emulator reads it, so it stays as it is */
} FieldKind;

/* `width` bits of the address, from its bit `from` up, go to bit `to`. */
typedef struct {
    unsigned from, width, to;
} BitMove;

typedef struct {
    uint32_t type;
    FieldKind kind;
    unsigned bytes; /* that it lies in */
    BitMove moves[2];
} RelocationField;

/* NULL for an unknown type. */
const RelocationField *field_find(uint32_t type);

/* `place` has the field's bytes. */
void field_write(const RelocationField *field, uint8_t *place, uint64_t address, unsigned bank);
