/* A machine's memory, as its lanes reach it one by one. */
#include "harness/emulator/machine.h"

void *machine_locate(const Machine *machine, uint64_t address, size_t size, bool writing) {
    bool own = address < EMULATOR_USER_BASE;
    const Buffer *buffers = own ? machine->own : machine->launch->buffers;
    for (size_t i = 0; i < (own ? OWN_BUFFERS : machine->launch->buffer_count); i++) {
        uint64_t offset = address - buffers[i].address;
        if (offset < buffers[i].size && size <= buffers[i].size - offset)
            return writing && !buffers[i].writable ? NULL : (uint8_t *)buffers[i].data + offset;
    }
    return NULL;
}

/* Registers of fewer than 4 bytes take 4, and their upper bits are undefined. */
static uint64_t read_lane(const void *slot, size_t lane, unsigned size) {
    return size == 8 ? ((const uint64_t *)slot)[lane]
                     : ((const uint32_t *)slot)[lane] & (UINT32_MAX >> (32 - 8 * size));
}

static void access_lane(Machine *machine, const MachineStep *step, size_t lane, uint8_t *data,
                        uint64_t address, uint64_t thread) {
    const Instruction *access = step->instruction;
    uint64_t old = 0;
    memcpy(&old, data, access->size);
    uint64_t value = read_lane(step->sources[1], lane, access->size);
    if (machine->races)
        races_note(machine->races, access, address, thread, old, value);
    if (access->action == DO_ATOMIC)
        value = addition_apply(access->addition, old, value);
    if (access->action != DO_LOAD)
        memcpy(data, &value, access->size);
    if (access->result && access->size == 8)
        ((uint64_t *)step->result)[lane] = old;
    else if (access->result)
        ((uint32_t *)step->result)[lane] = (uint32_t)old;
}

bool machine_access(Machine *machine, const MachineStep *step, const uint64_t *addresses,
                    const uint32_t *mask, uint64_t first_thread) {
    const Instruction *access = step->instruction;
    bool writing = access->action != DO_LOAD;
    for (size_t lane = 0; lane < LANES; lane++) {
        if (!mask[lane])
            continue;
        uint64_t address = addresses[lane] + access->offset;
        uint64_t local = address - LOCAL_BASE;
        uint8_t *data = local < machine->program->local_size && access->action != DO_ATOMIC
                            ? (uint8_t *)&machine->local[local / 4 * LANES + lane] + local % 4
                            : machine_locate(machine, address, access->size, writing);
        bool aligned = (address & (access->alignment - 1)) == 0;
        if (address == TRAP_ADDRESS)
            return fail(machine->error, "it trapped, or an assertion failed");
        if (aligned && !data && machine_locate(machine, address, access->size, false))
            return fail(machine->error, "forbidden store: the memory is an input, or constant");
        if (!aligned || !data)
            return fail(machine->error, "%s %s by thread %u of block %u",
                        aligned ? "out-of-bounds" : "misaligned", writing ? "store" : "load",
                        ((const uint32_t *)machine->slots[SLOT_THREAD])[lane],
                        *(const uint32_t *)machine->slots[SLOT_BLOCK]);
        access_lane(machine, step, lane, data, address, first_thread + lane);
    }
    return true;
}
