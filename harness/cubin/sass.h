/* One instruction of machine code (SASS), taken apart from the text that nvdisasm prints for it. */
#pragma once

#include "harness/cubin/image.h"

/* All of a thread's registers, in one numbering. The last of each file is a constant. */
typedef uint16_t Register;

enum {
    REGISTER_R0 = 0,
    REGISTER_RZ = 255,
    REGISTER_UR0 = 256,
    REGISTER_URZ = 511,
    REGISTER_P0 = 512,
    REGISTER_PT = 519,
    REGISTER_UP0 = 520,
    REGISTER_UPT = 527,
    NAMED_REGISTERS
};

typedef enum {
    OPERAND_REGISTER,  /* R1, UR4, RZ */
    OPERAND_PREDICATE, /* P0, UP1, PT */
    OPERAND_INTEGER,   /* 0x1f, -0x8 */
    OPERAND_FLOAT,     /* 1, 0.5, +INF, -QNAN */
    OPERAND_CONSTANT,  /* c[0x3][R0+0x10] */
    OPERAND_ADDRESS,   /* [R2.64+UR4+0x10]; a descriptor before it is dropped */
    OPERAND_NAME       /* SR_TID.X, B0, PR, and whatever is none of the above */
} OperandKind;

typedef struct {
    OperandKind kind;
    bool negated, absolute; /* -R0 and |R0|; the sign of an immediate is part of its value */
    bool inverted;          /* ~R0 or !P0 */
    Register reg;           /* in brackets, the R among the terms, or RZ */
    Register uniform;       /* in brackets, the UR among the terms, or URZ */
    unsigned bank;
    int64_t integer; /* in brackets, the offset */
    double real;
    char suffix[24]; /* as in H0_H0, B1, 64 or X4; never reuse */
    char text[40];
} SassOperand;

enum { MAX_OPERANDS = 12, MAX_MODIFIERS = 10, MAX_MNEMONIC = 24 };

typedef struct {
    SassOperand guard; /* PT if there is none */
    char opcode[MAX_MNEMONIC];
    char modifiers[MAX_MODIFIERS][MAX_MNEMONIC];
    SassOperand operands[MAX_OPERANDS];
    unsigned modifier_count, operand_count;
    uint32_t address;
    uint32_t immediate; /* bits 32 to 63 of the encoding; the text does not show a NaN's payload */
} SassInstruction;

/* The image must have its listing. Says false if the text has no such shape. */
bool sass_read(SassInstruction *instruction, const Image *image, size_t index);

/* RZ or URZ, whatever its sign. */
static inline bool operand_is_zero(const SassOperand *operand) {
    return operand->kind == OPERAND_REGISTER &&
           (operand->reg == REGISTER_RZ || operand->reg == REGISTER_URZ);
}

/* PT, UPT, or the inverse of one. */
static inline bool operand_is_fixed_predicate(const SassOperand *operand) {
    return operand->kind == OPERAND_PREDICATE &&
           (operand->reg == REGISTER_PT || operand->reg == REGISTER_UPT);
}
