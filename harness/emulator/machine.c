/* Makes a machine, and sets it up for a launch. */
#include "harness/emulator/emulator.h"
#include "harness/emulator/garbage.h"

/* CUDA's default, for what recursion and alloca add to a kernel's own stack. */
enum { GROWING_STACK = 1024, MAX_GRID_HEIGHT = 65535 };

static void add_areas(Machine *machine) {
    const Image *image = machine->program->image;
    for (size_t i = 0; i < AREA_BUFFERS; i++)
        LIST_ADD(machine->areas, (Area){});
    Area *areas = machine->areas.at;
    areas[AREA_LOCAL] = (Area){LOCAL_WINDOW, machine->stack_size, .writable = true};
    if (image->variables)
        areas[AREA_VARIABLES] =
            (Area){IMAGE_VARIABLE_BASE, image->variables->len,
                   g_memdup2(image->variables->data, image->variables->len), .writable = true};
    for (unsigned bank = 0; bank < CONSTANT_BANKS; bank++) {
        const GByteArray *bytes = image->banks[bank];
        if (bytes)
            areas[AREA_BANKS + bank] =
                (Area){IMAGE_CONSTANT_BASE(bank), bytes->len, .data = bytes->data};
    }
    /* A wide load may take in some bytes after the last parameter. The driver's part is not kept.
     */
    size_t end = areas[AREA_BANKS].size;
    size_t start = MIN(image->parameter_base, end);
    machine->parameters = g_malloc0(end + 16);
    areas[AREA_BANKS] =
        (Area){IMAGE_CONSTANT_BASE(0) + start, end - start, .data = machine->parameters + start};
}

Machine *machine_new(const Program *program) {
    Machine *machine = g_aligned_alloc0(1, sizeof(Machine), alignof(Machine));
    machine->program = program;
    machine->stack_size =
        (program->image->stack_size + 15) / 16 * 16 + (program->has_stack ? GROWING_STACK : 0);
    add_areas(machine);
    return machine;
}

static Wave *wave_new(const Machine *machine, uint32_t first_thread) {
    Wave *wave = g_aligned_alloc0(1, sizeof(Wave), alignof(Wave));
    wave->first_thread = first_thread;
    /* A loop may read a source that it does not use as 8 bytes wide. */
    wave->storage =
        g_aligned_alloc0(1, machine->program->storage_size + sizeof machine->scratch, 64);
    wave->local = g_aligned_alloc0(machine->stack_size, LANES, 64);
    wave->memos = g_new0(AddressPattern, machine->program->memo_count + 1);
    wave->conditions = g_new0(Holds, machine->program->blocks.count);
    return wave;
}

void machine_free(Machine *machine) {
    for (size_t i = 0; i < BLOCK_WAVES && machine->waves[i]; i++) {
        g_aligned_free(machine->waves[i]->storage);
        g_aligned_free(machine->waves[i]->local);
        g_free(machine->waves[i]->memos);
        g_free(machine->waves[i]->conditions);
        g_aligned_free(machine->waves[i]);
    }
    g_free(machine->areas.at[AREA_SHARED].data);
    g_free(machine->areas.at[AREA_VARIABLES].data);
    g_free(machine->areas.at);
    g_free(machine->parameters);
    g_aligned_free(machine);
}

static uint64_t volume(const uint32_t size[3]) {
    return (uint64_t)size[0] * MAX(size[1], 1) * MAX(size[2], 1);
}

static bool check_launch(const Program *program, const Launch *launch, GError **error) {
    const Image *image = program->image;
    const uint32_t *block = launch->block;
    const uint32_t *required = image->required_block;
    uint64_t threads = MAX(block[0], block[1]) <= MAX_BLOCK_THREADS ? volume(block) : UINT64_MAX;
    if (threads == 0 || threads > MAX_BLOCK_THREADS || block[2] > MAX_BLOCK_DEPTH)
        return fail(error, "a block has from 1 to %d threads, and at most %d in z",
                    MAX_BLOCK_THREADS, MAX_BLOCK_DEPTH);
    if (image->max_threads > 0 && threads > image->max_threads)
        return fail(error, "the kernel's launch bounds allow %u threads in a block, not %u",
                    image->max_threads, (uint32_t)threads);
    for (size_t i = 0; required[0] > 0 && i < 3; i++)
        if (MAX(block[i], 1) != MAX(required[i], 1))
            return fail(error, "the kernel requires a block of %u,%u,%u threads", required[0],
                        MAX(required[1], 1), MAX(required[2], 1));
    if (launch->grid[0] > INT32_MAX || MAX(launch->grid[1], launch->grid[2]) > MAX_GRID_HEIGHT)
        return fail(error, "a grid has at most %d blocks in x, and %d in y and z", INT32_MAX,
                    MAX_GRID_HEIGHT);
    if (program->one_block && volume(launch->grid) > 1)
        return fail(error, "the program was made for grids of one block");
    uint64_t shared =
        (uint64_t)image->shared_static_end - image->shared_start + launch->shared_bytes;
    return shared <= MAX_SHARED_BYTES ||
           fail(error, "a block has at most %d bytes of shared memory", MAX_SHARED_BYTES);
}

/* Says whether that changed anything. */
static bool update(void *place, const void *value, size_t size) {
    bool differs = memcmp(place, value, size) != 0;
    memcpy(place, value, size);
    return differs;
}

static void set_shape_and_parameters(Machine *machine, const Launch *launch) {
    const Image *image = machine->program->image;
    bool changed = update(&machine->shared_bytes, &launch->shared_bytes, sizeof(uint32_t));
    for (size_t i = 0; i < 3; i++) {
        uint32_t blocks = i == 0 ? launch->grid[0] : MAX(launch->grid[i], 1);
        changed |= update(&machine->grid[i], &blocks, sizeof blocks);
        changed |= update(&machine->block[i], &(uint32_t){MAX(launch->block[i], 1)}, sizeof blocks);
    }
    for (size_t i = 0; i < image->parameters.count; i++) {
        ParameterPlace place = image->parameters.at[i];
        changed |= update(machine->parameters + place.offset, launch->parameters[i], place.size);
    }
    uint32_t threads = (uint32_t)volume(machine->block);
    machine->wave_count = (threads + LANES - 1) / LANES;
    for (uint32_t i = 0; i < BLOCK_WAVES; i++) {
        if (i < machine->wave_count && !machine->waves[i])
            machine->waves[i] = wave_new(machine, i * LANES);
        if (machine->waves[i] && changed)
            machine->waves[i]->has_invariants = false;
        if (i < machine->wave_count)
            machine->waves[i]->lanes = MIN(threads - i * LANES, LANES);
    }
}

bool machine_launch(Machine *machine, const Launch *launch, Culprit *culprit, GError **error) {
    machine->culprit = (Culprit){NO_ADDRESS, NO_ADDRESS};
    machine->launch = launch;
    machine->error = error;
    bool ran = check_launch(machine->program, launch, error);
    if (ran) {
        set_shape_and_parameters(machine, launch);
        ran = garbage_run(machine);
    }
    if (culprit)
        *culprit = machine->culprit;
    return ran;
}
