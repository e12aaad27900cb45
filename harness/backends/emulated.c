#include "harness/backends/emulated.h"

#include "base/strings.h"
#include "harness/backends/cuda_kernel.h"
#include "harness/emulator/emulator.h"

typedef struct {
    Program *program, *twin;
} EmulatedKernel;

static void review(Kernel *kernel) {
    const EmulatedKernel *emulated = kernel->state;
    if (!kernel->doubt)
        kernel->doubt = program_doubt(emulated->program);
    kernel->evidence = kernel->doubt ? EVIDENCE_ESTIMATED : EVIDENCE_EMULATED;
}

static bool changes_ptxas(char *const *flags) {
    g_autofree char *lines = strings_join(flags, "\n");
    return g_regex_match_simple("^--?(Xptxas|ptxas-options|G$|device-debug|Ofc|Ofast)", lines,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool load(Kernel *kernel, const Target *target, GError **error) {
    g_auto(CudaCode) code = {0};
    if (!kernel_compile(kernel, target, &code, error))
        return false;
    const char *ptx = cuda_code_ptx(&code);
    g_autoptr(Program) program = program_new(ptx, kernel->signature.entry, target->profile, error);
    if (!program)
        return false;
    Program *twin = NULL;
    if (kernel->candidate->kind != SOURCE_FILE) {
        twin = program_new(ptx, "ulpscope_evaluate_copy", target->profile, error);
        if (!twin)
            return false;
    }
    if (changes_ptxas(kernel->candidate->flags))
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
    queue->outputs =
        g_aligned_alloc(queue->capacity, kernel_output_format(queue->kernel)->size, 64);
    return true;
}

static bool close_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    machine_free(queue->state);
    g_aligned_free(queue->outputs);
    return true;
}

/* Each array has a range of addresses far from the others. */
static bool run(Machine *machine, const Kernel *kernel, Operands operands, void *outputs,
                LaunchShape shape, uint64_t *costs, GError **error) {
    KernelCall call = {.output = (MAX_ARITY + 1) * EMULATOR_USER_BASE,
                       .count = shape.claimed,
                       .setting = 1,
                       .parameter_bits = kernel->problem->parameter_bits};
    Buffer buffers[MAX_ARITY + 1];
    for (int i = 0; i < MAX_ARITY; i++) {
        call.inputs[i] = (uint64_t)(i + 1) * EMULATOR_USER_BASE;
        buffers[i] = (Buffer){call.inputs[i], shape.claimed * kernel_input_format(kernel, i)->size,
                              (void *)operands.inputs[i], false};
    }
    buffers[MAX_ARITY] =
        (Buffer){call.output, shape.claimed * kernel_output_format(kernel)->size, outputs, true};
    Launch launch = {.blocks = shape.blocks,
                     .threads = kernel->signature.threads,
                     .parameters = signature_bind(&kernel->signature, &call),
                     .buffers = buffers,
                     .buffer_count = G_N_ELEMENTS(buffers),
                     .costs = costs};
    return machine_launch(machine, &launch, error);
}

static bool finish(Queue *queue, GError **error) {
    size_t bytes = queue->count * kernel_output_format(queue->kernel)->size;
    if (queue->shape.initial)
        memcpy(queue->outputs, queue->shape.initial, bytes);
    else
        memset(queue->outputs, queue->poison, bytes);
    return run(queue->state, queue->kernel, queue->operands, queue->outputs, queue->shape, NULL,
               error);
}

static bool measure(const Kernel *kernel, Operands typical, G_GNUC_UNUSED bool in_full, Cost *cost,
                    GError **error) {
    const EmulatedKernel *emulated = kernel->state;
    size_t elements = TYPICAL_COUNT / kernel->per_block * kernel->per_block;
    LaunchShape shape = {elements, kernel_blocks(kernel, elements), NULL};
    /* A kernel that works in place finds its input there. */
    g_autofree void *outputs = g_malloc0_n(elements, kernel_widest_element(kernel));
    memcpy(outputs, typical.inputs[0], elements * kernel_input_format(kernel, 0)->size);
    g_autoptr(Machine) machine = machine_new(emulated->program);
    g_autoptr(Machine) twin = emulated->twin ? machine_new(emulated->twin) : NULL;
    uint64_t all[COST_KINDS] = {0};
    uint64_t copying[COST_KINDS] = {0};
    if (!run(machine, kernel, typical, outputs, shape, all, error) ||
        (twin && !run(twin, kernel, typical, outputs, shape, copying, error)))
        return false;

    Instructions *instructions = cost->instructions = g_new0(Instructions, 1);
    for (CostKind kind = 0; kind < COST_KINDS; kind++) {
        instructions->counts[kind] =
            (double)(all[kind] - MIN(copying[kind], all[kind])) / (double)elements;
        instructions->total += instructions->counts[kind];
    }
    return true;
}

const Backend emulator_backend = {load, unload, open_queue, close_queue,
                                  NULL, finish, measure,    review};
