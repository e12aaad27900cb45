/* Operands in the constant banks. */
#include "harness/instructions/emit.h"

/* What the driver puts in bank 0, before the parameters. ptxas shows where, in the code that it
 * makes for %ntid, %nctaid, %dynamic_smem_size, cvta and the stack. */
static MicroValue driver_word(Lowering *lowering, uint32_t offset) {
    enum { FIXED = -1, NOWHERE = 1 };
    static const struct {
        uint32_t before_sm_100, since_sm_100;
        int special;
        uint32_t value;
    } words[] = {
        {0x00, 0x360, SPECIAL_BLOCK_SIZE_X, 0},
        {0x04, 0x364, SPECIAL_BLOCK_SIZE_Y, 0},
        {0x08, 0x368, SPECIAL_BLOCK_SIZE_Z, 0},
        {0x0c, 0x370, SPECIAL_GRID_SIZE_X, 0},
        {0x10, 0x374, SPECIAL_GRID_SIZE_Y, 0},
        {0x14, 0x378, SPECIAL_GRID_SIZE_Z, 0},
        {0x18, NOWHERE, FIXED, 0},
        {0x1c, NOWHERE, FIXED, SHARED_WINDOW >> 32},
        {0x20, 0x2f8, FIXED, 0},
        {0x24, 0x2fc, FIXED, LOCAL_WINDOW >> 32},
        {0x28, 0x37c, SPECIAL_STACK_TOP, 0},
        {0x2c, NOWHERE, SPECIAL_DYNAMIC_SHARED, 0},
        /* The descriptor of global accesses, which only guides the caches. */
        {0x118, NOWHERE, FIXED, 0},
        {0x11c, NOWHERE, FIXED, 0},
        {0x208, 0x358, FIXED, 0},
        {0x20c, 0x35c, FIXED, 0},
    };
    bool newer = lowering->image->arch >= 100;
    /* The generic address of bank 3, which has the __constant__ variables. */
    uint32_t window = lowering->image->arch >= 90 ? 0xd0 : 0x50;
    if (newer)
        window = 0x120;
    if (offset == window || offset == window + 4)
        return constant32(lowering, offset == window ? 0 : IMAGE_CONSTANT_BASE(3) >> 32);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (offset != (newer ? words[i].since_sm_100 : words[i].before_sm_100))
            continue;
        if (words[i].special == FIXED)
            return constant32(lowering, words[i].value);
        return read_special(lowering, (Special)words[i].special);
    }
    refuse(lowering, "what the driver keeps at c[0x0][%#x]", offset);
    return constant32(lowering, 0);
}

static MicroValue fixed_word(Lowering *lowering, unsigned bank, uint64_t offset) {
    const GByteArray *bytes = lowering->image->banks[bank];
    if (bank == 0 && offset < lowering->image->parameter_base)
        return driver_word(lowering, (uint32_t)offset);
    /* A wide load may take in the padding after the last value. */
    if (!bytes || offset >= ((uint64_t)bytes->len + 15) / 16 * 16) {
        refuse(lowering, "a constant beyond the end of its bank");
        return constant32(lowering, 0);
    }
    if (offset >= bytes->len)
        return constant32(lowering, 0);
    if (bank == 0)
        return emit_micro(lowering, (Micro){MICRO_PARAMETER, 4, .number = offset});
    uint32_t word = 0;
    memcpy(&word, bytes->data + offset, MIN(sizeof word, bytes->len - offset));
    return constant32(lowering, word);
}

MicroValue read_constant(Lowering *lowering, const SassOperand *operand, unsigned offset,
                         unsigned width) {
    uint32_t start = (uint32_t)operand->integer + offset;
    if (operand->bank >= CONSTANT_BANKS) {
        refuse(lowering, "the bank of %s", operand->text);
        return constant32(lowering, 0);
    }
    if (operand->reg != REGISTER_RZ || operand->uniform != REGISTER_URZ) {
        MicroValue index = read_register(lowering, operand->reg);
        index = emit(lowering, "add_b32", index, read_register(lowering, operand->uniform));
        emit_micro(lowering, (Micro){MICRO_LOCATE, .sources = {index}, .width = width,
                                     .number = IMAGE_CONSTANT_BASE(operand->bank) | start});
        return emit_micro(lowering, (Micro){MICRO_LOAD, 4, .width = width});
    }
    if (start % width != 0)
        refuse(lowering, "the misaligned constant %s", operand->text);
    MicroValue word = fixed_word(lowering, operand->bank, start / 4 * UINT64_C(4));
    word = emit(lowering, "shr_b32", word, constant32(lowering, start % 4 * 8));
    return emit(lowering, "and_b32", word, constant32(lowering, UINT32_MAX >> (32 - 8 * width)));
}
