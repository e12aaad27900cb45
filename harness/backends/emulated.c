/* The emulator backend: NVRTC's PTX, run on the CPU. Its cost is a count, never a time. */
#include "harness/backends/backend.h"

#include "harness/emulator/emulator.h"

typedef struct {
    Program *program, *twin;
} EmulatedKernel;

static void review(Kernel *kernel) {
    const EmulatedKernel *emulated = kernel->state;
    if (!kernel->doubt)
        kernel->doubt = program_doubt(emulated->program);
    kernel->evidence = kernel->doubt ? "estimated" : "emulated";
}

static bool load(Kernel *kernel, const Target *target, GError **error) {
    g_auto(CudaCode) code = {0};
    if (!kernel_compile(kernel, target, &code, error))
        return false;
    const char *ptx = g_bytes_get_data(code.ptx, NULL);
    bool has_twin = kernel->signature.count == 0;
    g_autoptr(Program) program = program_new(ptx, kernel->signature.entry, error);
    Program *twin = program && has_twin ? program_new(ptx, "ulpscope_evaluate_copy", error) : NULL;
    if (!program || (has_twin && !twin))
        return false;
    g_auto(GStrv) flags = op_flags(kernel->op, kernel->variant);
    for (char **flag = flags; *flag; flag++)
        if (g_regex_match_simple("^--?(Xptxas|ptxas-options|G$|device-debug|Ofc|Ofast)", *flag, 0,
                                 0))
            kernel->doubt = "its flags change what ptxas does";
    EmulatedKernel *emulated = kernel->state = g_new(EmulatedKernel, 1);
    *emulated = (EmulatedKernel){g_steal_pointer(&program), twin};
    review(kernel);
    return true;
}

static bool unload(Kernel *kernel, G_GNUC_UNUSED GError **error) {
    g_autofree EmulatedKernel *emulated = kernel->state;
    program_free(emulated->program);
    g_clear_pointer(&emulated->twin, program_free);
    return true;
}

static bool open_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    const EmulatedKernel *emulated = queue->kernel->state;
    queue->state = machine_new(emulated->program);
    queue->outputs = g_aligned_alloc(queue->capacity, queue->kernel->op->format->size, 64);
    return true;
}

static bool close_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    machine_free(queue->state);
    g_aligned_free(queue->outputs);
    return true;
}

static bool run(Machine *machine, const Kernel *kernel, Operands inputs, void *outputs, Shape shape,
                uint64_t *costs, GError **error) {
    KernelCall call = {.x = EMULATOR_USER_BASE,
                       .y = 2 * EMULATOR_USER_BASE,
                       .out = 3 * EMULATOR_USER_BASE,
                       .count = shape.claimed,
                       .setting = 1,
                       .arguments = kernel->op->arguments};
    size_t size = shape.claimed * kernel->op->format->size;
    Buffer buffers[] = {{call.x, size, (void *)inputs.x, false},
                        {call.y, size, (void *)inputs.y, false},
                        {call.out, size, outputs, true}};
    Launch launch = {
        shape.blocks, kernel->signature.threads, signature_bind(&kernel->signature, &call),
        buffers,      G_N_ELEMENTS(buffers),     costs};
    return machine_launch(machine, &launch, error);
}

static bool finish(Queue *queue, GError **error) {
    size_t bytes = queue->count * queue->kernel->op->format->size;
    if (queue->shape.initial)
        memcpy(queue->outputs, queue->shape.initial, bytes);
    else
        memset(queue->outputs, queue->poison, bytes);
    return run(queue->state, queue->kernel, queue->inputs, queue->outputs, queue->shape, NULL,
               error);
}

static bool measure(const Kernel *kernel, Operands typical, G_GNUC_UNUSED bool in_full, json_t *row,
                    GError **error) {
    const EmulatedKernel *emulated = kernel->state;
    size_t elements = TYPICAL_COUNT / kernel->per_block * kernel->per_block;
    Shape shape = {elements, kernel_blocks(kernel, elements), NULL};
    g_autofree void *outputs = g_memdup2(typical.x, elements * kernel->op->format->size);
    g_autoptr(Machine) machine = machine_new(emulated->program);
    g_autoptr(Machine) twin = emulated->twin ? machine_new(emulated->twin) : NULL;
    uint64_t all[COST_KINDS] = {0};
    uint64_t copying[COST_KINDS] = {0};
    if (!run(machine, kernel, typical, outputs, shape, all, error) ||
        (twin && !run(twin, kernel, typical, outputs, shape, copying, error)))
        return false;

    json_t *counts = json_object();
    double total = 0;
    for (int kind = 0; kind < COST_KINDS; kind++) {
        double count = (double)(all[kind] - MIN(copying[kind], all[kind])) / (double)elements;
        json_object_set_new(counts, cost_names[kind], json_real(count));
        total += count;
    }
    json_object_set_new(counts, "total", json_real(total));
    json_object_set_new(row, "instructions", counts);
    return true;
}

const Backend emulator_backend = {load, unload, open_queue, close_queue,
                                  NULL, finish, measure,    review};
