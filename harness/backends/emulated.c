/* The emulator backend: NVRTC's PTX, run on the CPU. Its cost is a count, never a time. */
#include "harness/backends/backend.h"

#include "harness/compile/nvrtc.h"
#include "harness/emulator/emulator.h"

typedef struct {
    Program *program, *twin;
} EmulatedKernel;

static bool load(Kernel *kernel, const Target *target, GError **error) {
    g_auto(CudaCode) code = {0};
    if (!cuda_compile(kernel->op, kernel->variant, target->arch, false, &code, error))
        return false;
    const char *ptx = g_bytes_get_data(code.ptx, NULL);
    g_autoptr(Program) program = program_new(ptx, "ulpscope_evaluate", error);
    Program *twin = program ? program_new(ptx, "ulpscope_evaluate_copy", error) : NULL;
    if (!twin)
        return false;
    kernel->identity = g_strdup(ptx);
    kernel->doubt = program_doubt(program);
    kernel->evidence = kernel->doubt ? "estimated" : "emulated";
    EmulatedKernel *emulated = kernel->state = g_new(EmulatedKernel, 1);
    *emulated = (EmulatedKernel){g_steal_pointer(&program), twin};
    return true;
}

static bool unload(Kernel *kernel, G_GNUC_UNUSED GError **error) {
    g_autofree EmulatedKernel *emulated = kernel->state;
    program_free(emulated->program);
    program_free(emulated->twin);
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

static bool run(Machine *machine, const Op *op, Operands inputs, void *outputs, size_t count,
                uint64_t *costs, GError **error) {
    KernelCall call = {
        EMULATOR_USER_BASE, 2 * EMULATOR_USER_BASE, 3 * EMULATOR_USER_BASE, count, 1, 0,
        op->arguments};
    void *parameters[] = KERNEL_PARAMETERS(call);
    size_t size = count * op->format->size;
    Buffer buffers[] = {{call.x, size, (void *)inputs.x, false},
                        {call.y, size, (void *)inputs.y, false},
                        {call.out, size, outputs, true}};
    Launch launch = {(uint32_t)((count + LANES - 1) / LANES), parameters, buffers,
                     G_N_ELEMENTS(buffers), costs};
    return machine_launch(machine, &launch, error);
}

static bool finish(Queue *queue, GError **error) {
    const Op *op = queue->kernel->op;
    memset(queue->outputs, queue->poison, queue->count * op->format->size);
    return run(queue->state, op, queue->inputs, queue->outputs, queue->count, NULL, error);
}

static bool measure(const Kernel *kernel, Operands typical, G_GNUC_UNUSED bool in_full, json_t *row,
                    GError **error) {
    const EmulatedKernel *emulated = kernel->state;
    g_autofree void *outputs = g_malloc0_n(TYPICAL_COUNT, kernel->op->format->size);
    g_autoptr(Machine) machine = machine_new(emulated->program);
    g_autoptr(Machine) twin = machine_new(emulated->twin);
    uint64_t all[COST_KINDS] = {0};
    uint64_t copying[COST_KINDS] = {0};
    if (!run(machine, kernel->op, typical, outputs, TYPICAL_COUNT, all, error) ||
        !run(twin, kernel->op, typical, outputs, TYPICAL_COUNT, copying, error))
        return false;

    json_t *counts = json_object();
    double total = 0;
    for (int kind = 0; kind < COST_KINDS; kind++) {
        double count = (double)(all[kind] - MIN(copying[kind], all[kind])) / TYPICAL_COUNT;
        json_object_set_new(counts, cost_names[kind], json_real(count));
        total += count;
    }
    json_object_set_new(counts, "total", json_real(total));
    json_object_set_new(row, "instructions", counts);
    return true;
}

const Backend emulator_backend = {load, unload, open_queue, close_queue, NULL, finish, measure};
