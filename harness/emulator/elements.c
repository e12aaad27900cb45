/* In a simple kernel, computing addresses and finding that they lie side by side would take longer
 * than the op. */
#include "harness/emulator/passes.h"

typedef struct {
    Program *program;
    SlotUsage *usage;
} Finder;

static Instruction *made_by(Finder finder, Slot slot, const char *opcode) {
    Instruction *definition = only_definition(finder.program, finder.usage, slot);
    return is_a(definition, opcode) ? definition : NULL;
}

static bool is_thread_index(Finder finder, Slot slot) {
    const Instruction *sum = made_by(finder, slot, "add_b64");
    const Instruction *block = sum ? made_by(finder, sum->sources[0], "mul_wide_u32") : NULL;
    const Instruction *thread = sum ? made_by(finder, sum->sources[1], "extend_u32") : NULL;
    return block && thread && block->sources[0] == SLOT_BLOCK &&
           block->sources[1] == SLOT_THREADS && thread->sources[0] == SLOT_THREAD;
}

/* The bytes from one thread's offset to the next, or 0. */
static unsigned stride_of(Finder finder, Slot offset) {
    const Instruction *shift = made_by(finder, offset, "shl_b64");
    if (!shift)
        return is_thread_index(finder, offset);
    const SlotInfo *count = program_slot(finder.program, shift->sources[1]);
    return count->constant && count->value <= 4 && is_thread_index(finder, shift->sources[0])
               ? 1U << count->value
               : 0;
}

static bool is_parameter(Finder finder, Slot slot) {
    const Instruction *join = made_by(finder, slot, "join_b64");
    for (int half = 0; join && half < 2; half++)
        if (!reads_parameter(finder.program,
                             only_definition(finder.program, finder.usage, join->sources[half])))
            return false;
    return join != NULL;
}

/* What is no longer computed still counts as a cost. */
static void drop_use(Finder finder, Slot slot) {
    Instruction *definition = only_definition(finder.program, finder.usage, slot);
    if (--finder.usage[slot].uses > 0 ||
        !(is_a(definition, "add_b64") || is_a(definition, "shl_b64") ||
          is_a(definition, "mul_wide_u32")))
        return;
    Slot sources[] = {definition->sources[0], definition->sources[1]};
    *definition = (Instruction){.action = DO_NOTHING, .cost = definition->cost};
    drop_use(finder, sources[0]);
    drop_use(finder, sources[1]);
}

void find_elements(Program *program) {
    g_autofree SlotUsage *usage = survey(program);
    Finder finder = {program, usage};
    FOR_EACH_INSTRUCTION(access, program) {
        Slot address = access->sources[0];
        const Instruction *sum = made_by(finder, address, "add_b64");
        if ((access->action != DO_LOAD && access->action != DO_STORE) || !sum ||
            !is_parameter(finder, sum->sources[0]) ||
            !(access->stride = stride_of(finder, sum->sources[1])))
            continue;
        usage[access->sources[0] = sum->sources[0]].uses++;
        drop_use(finder, address);
    }
    FOR_EACH_INSTRUCTION(test, program) {
        Slot index = test->sources[0];
        if (!is_a(test, "setp_ge_u64") || test->guard || !is_stable(program, test->result) ||
            !is_thread_index(finder, index) || !is_parameter(finder, test->sources[1]))
            continue;
        *test = (Instruction){.action = DO_BOUND,
                              .cost = test->cost,
                              .result = test->result,
                              .sources = {test->sources[1]}};
        drop_use(finder, index);
    }
}
