#include "harness/emulator/machine.h"

#include <fenv.h>

/* Loops may read any slot as 64 bits wide, so the last has this much room. */
enum { WIDE_SLOT = 8 * LANES };

static const Instruction *step_instruction(const Program *program, unsigned index) {
    unsigned body = program->instructions->len;
    return index < body ? program_instruction(program, index)
                        : &g_array_index(program->prologue, Instruction, index - body);
}

static void fill_slot(void *slot, unsigned size, uint64_t value) {
    for (size_t lane = 0; lane < LANES; lane++)
        memcpy((uint8_t *)slot + lane * size, &value, size);
}

static void list_operands(const Instruction *instruction, Slot operands[MAX_SOURCES + 1]) {
    memcpy(operands, instruction->sources, sizeof instruction->sources);
    operands[MAX_SOURCES] = instruction->guard;
}

/* For a slot that is computed once, and read only further down the same basic block, gives the
 * index of the last instruction to read it. For any other slot, 0. */
static unsigned *find_temporaries(const Program *program) {
    const unsigned shared = UINT_MAX;
    unsigned *last_uses = g_new0(unsigned, program->slots->len);
    g_autofree unsigned *homes = g_new0(unsigned, program->slots->len);
    for (unsigned number = 1; number <= program->blocks->len; number++) {
        const BasicBlock *block = &g_array_index(program->blocks, BasicBlock, number - 1);
        for (unsigned i = block->first; i < block->first + block->count; i++) {
            const Instruction *instruction = program_instruction(program, i);
            Slot operands[MAX_SOURCES + 1];
            list_operands(instruction, operands);
            for (size_t j = 0; j < G_N_ELEMENTS(operands); j++) {
                homes[operands[j]] = homes[operands[j]] == number ? number : shared;
                last_uses[operands[j]] = i;
            }
            Slot result = instruction->result;
            bool fresh = homes[result] == 0 && instruction->action == DO_COMPUTE &&
                         !instruction->guard && result >= SLOT_FIRST_FREE;
            homes[result] = fresh ? number : shared;
        }
        homes[block->condition] = shared;
    }
    for (Slot slot = 0; slot < program->slots->len; slot++)
        last_uses[slot] = homes[slot] == shared ? 0 : last_uses[slot];
    return last_uses;
}

/* A temporary takes the room of one that has just been read for the last time, and so is in the
 * first cache. */
static void share_rooms(Machine *machine, const unsigned *sizes, const unsigned *last_uses) {
    const Program *program = machine->program;
    g_autoptr(GPtrArray) narrow = g_ptr_array_new();
    g_autoptr(GPtrArray) wide = g_ptr_array_new();
    for (unsigned i = 0; i < program->instructions->len; i++) {
        const Instruction *instruction = program_instruction(program, i);
        GPtrArray *vacant = sizes[instruction->result] == 4 ? narrow : wide;
        if (last_uses[instruction->result] > 0 && vacant->len > 0)
            machine->slots[instruction->result] = g_ptr_array_steal_index(vacant, vacant->len - 1);
        Slot operands[MAX_SOURCES + 1];
        list_operands(instruction, operands);
        for (size_t j = 0; j < G_N_ELEMENTS(operands); j++) {
            vacant = sizes[operands[j]] == 4 ? narrow : wide;
            if (i > 0 && last_uses[operands[j]] == i &&
                !g_ptr_array_find(vacant, machine->slots[operands[j]], NULL))
                g_ptr_array_add(vacant, machine->slots[operands[j]]);
        }
    }
}

/* Gives each slot in use its room. A slot is as wide as the widest opcode that writes it. */
static void place_slots(Machine *machine, unsigned step_count, const unsigned *last_uses) {
    const Program *program = machine->program;
    g_autofree unsigned *sizes = g_new0(unsigned, program->slots->len);
    for (Slot slot = 0; slot < SLOT_FIRST_FREE; slot++)
        sizes[slot] = 4;
    for (unsigned i = 0; i < step_count; i++) {
        const Instruction *instruction = step_instruction(program, i);
        Slot operands[] = {instruction->sources[0], instruction->sources[1],
                           instruction->sources[2], instruction->sources[3],
                           instruction->guard,      instruction->result};
        for (size_t j = 0; j < G_N_ELEMENTS(operands); j++)
            sizes[operands[j]] =
                MAX(MAX(sizes[operands[j]], 4), program_slot(program, operands[j])->size);
        if (instruction->opcode)
            sizes[instruction->result] =
                MAX(sizes[instruction->result], instruction->opcode->result_size);
    }
    for (unsigned i = 0; i < program->blocks->len; i++) {
        Slot condition = g_array_index(program->blocks, BasicBlock, i).condition;
        sizes[condition] = MAX(sizes[condition], 4);
    }

    size_t total = WIDE_SLOT;
    for (Slot slot = 0; slot < program->slots->len; slot++)
        total += (size_t)sizes[slot] * LANES;
    uint8_t *next = machine->registers = g_aligned_alloc0(total, 1, 64);
    for (Slot slot = 0; slot < program->slots->len; slot++) {
        if (sizes[slot] == 0)
            continue;
        machine->slots[slot] = next;
        fill_slot(next, sizes[slot], program_slot(program, slot)->value);
        next += (size_t)sizes[slot] * LANES;
    }
    share_rooms(machine, sizes, last_uses);
}

Machine *machine_new(const Program *program) {
    unsigned step_count = program->instructions->len + program->prologue->len;
    size_t parameter_size = 0;
    for (size_t i = 0; program_parameter_size(program, i); i++)
        parameter_size += program_align(program_parameter_size(program, i));

    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){
        .program = program,
        .slots = g_new0(void *, program->slots->len),
        .steps = g_new0(MachineStep, step_count),
        .local = g_aligned_alloc0(program->local_size + 4, LANES, 64),
        .visited = g_new0(uint64_t, program->blocks->len),
        .own = {{PARAMETER_BASE, parameter_size, g_malloc0(parameter_size), false},
                {VARIABLE_BASE, program->variables->len, program->variables->data, false}},
    };
    g_autofree unsigned *last_uses = find_temporaries(program);
    place_slots(machine, step_count, last_uses);
    for (unsigned i = 0; i < step_count; i++) {
        const Instruction *instruction = step_instruction(program, i);
        MachineStep *step = &machine->steps[i];
        step->instruction = instruction;
        if (instruction->opcode && !instruction->guard && instruction->rounding == FE_TONEAREST)
            step->loop = instruction->opcode->loop;
        step->result = machine->slots[instruction->result];
        for (int j = 0; j < MAX_SOURCES; j++)
            step->sources[j] = machine->slots[instruction->sources[j]];
        if (instruction->opcode && instruction->opcode->cost == COST_SPECIAL)
            step->sources[1] = program->sfu;
        step->guard = instruction->guard ? machine->slots[instruction->guard] : NULL;
        step->temporary = last_uses[instruction->result] > 0;
        step->only_definition = program_slot(program, instruction->result)->definitions == 1;
    }
    return machine;
}

void machine_free(Machine *machine) {
    g_aligned_free(machine->registers);
    g_aligned_free(machine->local);
    g_free(machine->slots);
    g_free(machine->steps);
    g_free(machine->visited);
    g_free(machine->own[BUFFER_PARAMETERS].data);
    g_free(machine);
}

bool machine_launch(Machine *machine, const Launch *launch, GError **error) {
    uint8_t *next = machine->own[BUFFER_PARAMETERS].data;
    for (size_t i = 0, size; (size = program_parameter_size(machine->program, i)) > 0; i++) {
        memcpy(next, launch->parameters[i], size);
        next += program_align(size);
    }
    fill_slot(machine->slots[SLOT_GRID], 4, launch->blocks);
    fill_slot(machine->slots[SLOT_THREADS], 4, launch->threads);
    const Program *program = machine->program;
    g_autoptr(Races) races =
        program->may_race && !program->race && !launch->costs ? races_new(program, launch) : NULL;
    machine->races = races;
    machine->launch = launch;
    machine->error = error;
    return ISA_PICK(executor)->execute(machine);
}
