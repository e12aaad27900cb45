#include "harness/emulator/grid.h"

#include "harness/emulator/waves.h"

/* So that a ThreadName has room for the bits of an owner. */
enum { BLOCK_NUMBERS = 1 << 20 };

static void open_areas(Machine *machine, const Launch *launch) {
    const Image *image = machine->program->image;
    machine->areas.count = AREA_BUFFERS;
    for (size_t i = 0; i < launch->buffer_count; i++) {
        const Buffer *buffer = &launch->buffers[i];
        LIST_ADD(machine->areas,
                 (Area){buffer->address, buffer->size, buffer->data, .writable = buffer->writable});
    }
    Area *shared = &machine->areas.at[AREA_SHARED];
    size_t size = image->shared_static_end - image->shared_start + launch->shared_bytes;
    *shared = (Area){SHARED_WINDOW + image->shared_start, size, g_realloc(shared->data, size),
                     .writable = true};
    bool watch_buffers = !launch->race_free && !launch->executions && !machine->program->doubt;
    FOR_EACH (area, machine->areas) {
        bool is_buffer = area - machine->areas.at >= AREA_BUFFERS;
        area->watched = area == shared || (is_buffer && area->writable && watch_buffers);
        area->shadow =
            (Shadow){area->size, machine->program->cell_shift, .is_shared = area == shared};
    }
}

/* A GPU keeps what a launch leaves in a variable, and the host may read or reset it. */
static void close_areas(Machine *machine) {
    FOR_EACH (area, machine->areas)
        shadow_clear(&area->shadow);
    Area *variables = &machine->areas.at[AREA_VARIABLES];
    if (!variables->written)
        return;
    memcpy(variables->data, machine->program->image->variables->data, variables->size);
    variables->written = false;
    if (!machine->launch->executions)
        program_add_doubt(machine->program, "it writes to a __device__ variable, which each launch "
                                            "here finds with its initial value");
}

static void start_block(Machine *machine) {
    if (++machine->block_number == BLOCK_NUMBERS - 1) {
        machine->block_number = 1;
        shadow_clear(&machine->areas.at[AREA_SHARED].shadow);
    }
    const Area *shared = &machine->areas.at[AREA_SHARED];
    if (shared->size > 0)
        memset(shared->data, machine->garbage, shared->size);
    if (!machine->program->orders_memory)
        return;
    memset(machine->barriers, 0, sizeof machine->barriers);
    if (machine->ordering.now > INT32_MAX)
        machine->ordering = (Ordering){};
}

static bool run_grid(Machine *machine, const WaveRunner *runner) {
    uint32_t *place = machine->block_place;
    for (place[2] = 0; place[2] < machine->grid[2]; place[2]++) {
        for (place[1] = 0; place[1] < machine->grid[1]; place[1]++) {
            for (place[0] = 0; place[0] < machine->grid[0]; place[0]++) {
                start_block(machine);
                if (!runner->run_block(machine))
                    return false;
            }
        }
    }
    return true;
}

static bool run_repeats(Machine *machine) {
    const WaveRunner *runner = ISA_PICK(wave_runner);
    for (size_t left = machine->launch->repeats; run_grid(machine, runner); left--) {
        if (left == 0)
            return true;
        for (size_t i = AREA_BUFFERS; i < machine->areas.count; i++) {
            machine->areas.at[i].data += machine->areas.at[i].size;
            shadow_clear(&machine->areas.at[i].shadow);
        }
    }
    /* The waves were left part of the way through. */
    for (size_t i = 0; i < machine->wave_count; i++)
        machine->waves[i]->has_invariants = false;
    return false;
}

bool grid_run(Machine *machine, uint8_t garbage) {
    for (size_t i = 0; garbage != machine->garbage && i < BLOCK_WAVES && machine->waves[i]; i++)
        machine->waves[i]->local_used = 0;
    machine->garbage = garbage;
    open_areas(machine, machine->launch);
    bool ran = run_repeats(machine);
    close_areas(machine);
    return ran;
}
