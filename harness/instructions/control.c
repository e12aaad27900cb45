#include "harness/instructions/control.h"

/* A hint has no result, so nothing about it can be misread. */
static void lower_hint(Lowering *lowering) {
    lowering->instruction.modifier_count = 0;
    lowering->instruction.operand_count = lowering->operands_taken;
}

static void admit_whole_warp(Lowering *lowering) {
    write_register(lowering, REGISTER_MEMBERS, constant32(lowering, UINT32_MAX));
}

/* The order of the basic blocks brings threads together wherever BSYNC would. */
static void lower_end_of_divergence(Lowering *lowering) {
    lower_hint(lowering);
    admit_whole_warp(lowering);
}

/* It saves and restores the state of BSSY around a call. */
static void lower_barrier_move(Lowering *lowering) {
    take(lowering, "32");
    take(lowering, "CLEAR");
    const SassOperand *result = next_operand(lowering);
    const SassOperand *source = next_operand(lowering);
    const SassOperand *state = result->kind == OPERAND_NAME ? result : source;
    if (state->text[0] != 'B' || !g_ascii_isdigit(state->text[1]))
        refuse(lowering, "the state %s", state->text);
    if (state == source)
        write_word(lowering, result, constant32(lowering, 0));
}

/* A predicate among the operands is a second guard. */
static Transfer *begin_transfer(Lowering *lowering, TransferKind kind) {
    Transfer *transfer = &lowering->meaning->transfer;
    *transfer = (Transfer){.kind = kind, .condition = lowering->meaning->guard};
    SassOperand *second = next_operand_if(lowering, OPERAND_PREDICATE);
    if (!second)
        return transfer;
    MicroValue holds = read_predicate(lowering, second);
    transfer->condition =
        transfer->condition ? emit(lowering, "and_b32", transfer->condition, holds) : holds;
    return transfer;
}

static uint32_t next_integer(Lowering *lowering) {
    const SassOperand *operand = next_operand(lowering);
    if (operand->kind != OPERAND_INTEGER)
        refuse(lowering, "the target %s", operand->text);
    return (uint32_t)operand->integer;
}

static uint32_t next_relative_target(Lowering *lowering) {
    return next_integer(lowering) - lowering->image->origin;
}

static MicroValue read_lanes(Lowering *lowering, SassOperand *operand) {
    MicroValue lanes = read_word(lowering, operand);
    return take_flag(&operand->inverted) ? emit(lowering, "not_b32", lanes) : lanes;
}

/* BRA.DIV leaves the quick form of a shuffle or a vote for one that waits for each thread. All go
 * the same way: one whose guard fails counts as being elsewhere. BRA.CONV is the reverse. */
static MicroValue is_converged(Lowering *lowering, MicroValue guard) {
    MicroValue all = constant32(lowering, UINT32_MAX);
    SassOperand *mask = next_operand_if(lowering, OPERAND_REGISTER);
    MicroValue lanes = mask ? read_lanes(lowering, mask) : all;
    lowering->meaning->guard = NO_VALUE;
    return emit_micro(lowering,
                      (Micro){MICRO_CONVERGED, 4, .sources = {guard ? guard : all, lanes}});
}

static void lower_branch(Lowering *lowering) {
    enum { PLAIN, DIVERGED, CONVERGED };
    int test = take_one_of(lowering, "U DIV CONV", PLAIN);
    Transfer *transfer = begin_transfer(lowering, TRANSFER_JUMP);
    if (test != PLAIN)
        transfer->condition = is_converged(lowering, transfer->condition);
    if (test == DIVERGED)
        transfer->condition = emit(lowering, "not_b32", transfer->condition);
    transfer->target = next_relative_target(lowering);
}

static MicroValue plus(Lowering *lowering, MicroValue address, uint32_t offset) {
    return emit(lowering, "add_b32", address, constant32(lowering, offset));
}

/* The register and the offset count from the next instruction. */
static void lower_indirect_branch(Lowering *lowering) {
    Transfer *transfer = begin_transfer(lowering, TRANSFER_INDIRECT);
    MicroValue base = read_word(lowering, next_operand(lowering));
    uint32_t offset = operands_left(lowering) > 0 ? next_integer(lowering) : 0;
    transfer->operands[0] =
        plus(lowering, base, lowering->instruction.address + INSTRUCTION_BYTES + offset);
}

/* A register, a target, or both. No code lies above 4 GiB, so the low word of a register will do.
 */
static void take_destination(Lowering *lowering, Transfer *transfer) {
    transfer->relative = take_one_of(lowering, "ABS REL", -1) == 1;
    const SassOperand *base = next_operand_if(lowering, OPERAND_REGISTER);
    if (!base || operands_left(lowering) > 0)
        transfer->target =
            transfer->relative ? next_relative_target(lowering) : next_integer(lowering);
    if (base)
        transfer->operands[0] = plus(lowering, read_word(lowering, base), transfer->target);
}

static void lower_call(Lowering *lowering) {
    take_one_of(lowering, "NOINC", -1);
    take_destination(lowering, begin_transfer(lowering, TRANSFER_CALL));
}

static void lower_return(Lowering *lowering) {
    take_one_of(lowering, "NODEC", -1);
    Transfer *transfer = begin_transfer(lowering, TRANSFER_RETURN);
    take_destination(lowering, transfer);
    if (!transfer->operands[0])
        refuse(lowering, "a return without a register");
    admit_whole_warp(lowering);
}

static void lower_code_address(Lowering *lowering) {
    const SassOperand *result = next_operand(lowering);
    uint32_t address = operands_left(lowering) > 0 ? next_relative_target(lowering)
                                                   : lowering->instruction.address;
    write_pair(lowering, result, constant64(lowering, address));
}

static void lower_exit(Lowering *lowering) {
    begin_transfer(lowering, TRANSFER_EXIT);
}

static void lower_trap(Lowering *lowering) {
    begin_transfer(lowering, TRANSFER_TRAP);
    lower_hint(lowering);
}

/* After the exclusive and collective forms, threads with different masks run apart. */
static void lower_warp_sync(Lowering *lowering) {
    enum { EXCLUSIVE, COLLECTIVE, PLAIN };
    int form = take_one_of(lowering, "EXCLUSIVE COLLECTIVE", PLAIN);
    Transfer *transfer = begin_transfer(lowering, TRANSFER_WARP_SYNC);
    transfer->operands[0] = take(lowering, "ALL") ? constant32(lowering, UINT32_MAX)
                                                  : read_lanes(lowering, next_operand(lowering));
    if (form == COLLECTIVE)
        next_relative_target(lowering);
    if (form == PLAIN)
        admit_whole_warp(lowering);
    else
        write_register(lowering, REGISTER_MEMBERS, transfer->operands[0]);
}

static MicroValue field(Lowering *lowering, const SassOperand *operand, uint32_t shift,
                        uint32_t mask) {
    MicroValue word =
        emit(lowering, "shr_b32", read_word(lowering, operand), constant32(lowering, shift));
    return emit(lowering, "and_b32", word, constant32(lowering, mask));
}

/* Where both are in a register it is the same one, with the count in its upper half. */
static void lower_barrier(Lowering *lowering) {
    Transfer *transfer = begin_transfer(lowering, TRANSFER_BARRIER);
    take(lowering, "DEFER_BLOCKING");
    bool reduces = take(lowering, "RED");
    if (reduces)
        transfer->barrier = (BarrierKind)(BARRIER_COUNT + take_one_of(lowering, "POPC AND OR", -1));
    else
        transfer->barrier = (BarrierKind)take_one_of(lowering, "SYNC ARV", -1);
    const SassOperand *name = next_operand(lowering);
    transfer->operands[0] = field(lowering, name, 0, 0xf);
    if (operands_left(lowering) > (reduces ? 1U : 0U)) {
        const SassOperand *count = next_operand(lowering);
        bool packed = name->kind == OPERAND_REGISTER && count->kind == OPERAND_REGISTER;
        transfer->operands[1] = field(lowering, count, packed ? 16 : 0, 0xfff);
    }
    if (reduces)
        transfer->operands[2] = read_predicate(lowering, next_operand(lowering));
}

static void lower_barrier_result(Lowering *lowering) {
    take_one_of(lowering, "RESULT", -1);
    MicroValue result = read_register(lowering, REGISTER_BARRIER_RESULT);
    write_word(lowering, next_operand(lowering), result);
    if (operands_left(lowering) > 0)
        write_predicate(lowering, next_operand(lowering), result);
}

const InstructionRule control_rules[] = {
    {"BRA", lower_branch, COST_BRANCH},
    {"BRX", lower_indirect_branch, COST_BRANCH},
    {"BRXU", lower_indirect_branch, COST_BRANCH},
    {"CALL", lower_call, COST_BRANCH},
    {"RET", lower_return, COST_BRANCH},
    {"LEPC", lower_code_address, COST_FREE},
    {"EXIT", lower_exit, COST_BRANCH},
    {"BPT", lower_trap, COST_BRANCH},
    {"WARPSYNC", lower_warp_sync, COST_BRANCH},
    {"BAR", lower_barrier, COST_BRANCH},
    {"B2R", lower_barrier_result, COST_FREE},
    {"BMOV", lower_barrier_move, COST_FREE},
    {"BSYNC", lower_end_of_divergence, COST_FREE},
    {"ENDCOLLECTIVE", lower_end_of_divergence, COST_FREE},
    {"BSSY", lower_hint, COST_FREE},
    {"BREAK", lower_hint, COST_FREE},
    {"NOP", lower_hint, COST_FREE},
    {"YIELD", lower_hint, COST_FREE},
    {"NANOSLEEP", lower_hint, COST_FREE},
    {"PMTRIG", lower_hint, COST_FREE},
    /* Fences and caches. */
    {"MEMBAR", lower_hint, COST_FREE},
    {"FENCE", lower_hint, COST_FREE},
    {"ERRBAR", lower_hint, COST_FREE},
    {"CGAERRBAR", lower_hint, COST_FREE},
    {"DEPBAR", lower_hint, COST_FREE},
    {"LDGDEPBAR", lower_hint, COST_FREE},
    {"CCTL", lower_hint, COST_FREE},
    {"CCTLL", lower_hint, COST_FREE},
    {"UBLKPF", lower_hint, COST_FREE},
    /* griddepcontrol. */
    {"ACQBULK", lower_hint, COST_FREE},
    {"PREEXIT", lower_hint, COST_FREE},
    {0},
};
