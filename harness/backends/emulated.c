#include "harness/backends/emulated.h"

#include "harness/backends/cuda_kernel.h"
#include "harness/backends/places.h"

enum { OLDEST_CAPABILITY = 75 };

/* A kernel of the cubin, ready to run. */
typedef struct {
    Image *image;
    Program *program;
} Runnable;

typedef struct {
    Runnable op, twin; /* a user's kernel has no twin */
    const char *arch;  /* as it was asked for */
} EmulatedKernel;

bool emulator_check_arch(Arch arch, GError **error) {
    return arch.capability >= OLDEST_CAPABILITY ||
           fail(error,
                "the emulator runs code for sm_%d and later, and this is for %s; that needs such "
                "a GPU",
                OLDEST_CAPABILITY, arch.name);
}

static bool is_generated(const Kernel *kernel) {
    return kernel->candidate->kind != SOURCE_FILE;
}

static void review(Kernel *kernel) {
    const EmulatedKernel *emulated = kernel->state;
    if (!kernel->doubt)
        kernel->doubt = program_doubt(emulated->op.program);
    kernel->evidence = kernel->doubt ? EVIDENCE_ESTIMATED : EVIDENCE_EMULATED;
}

/* The twin has none of the user's lines. */
static void blame(const Kernel *kernel, const Runnable *runnable, Culprit culprit, GError **error) {
    const EmulatedKernel *emulated = kernel->state;
    if (runnable == &emulated->op)
        place_error(error, kernel, emulated->arch, runnable->image, culprit);
}

static bool prepare(const Kernel *kernel, Runnable *runnable, const Target *target,
                    GError **error) {
    ProgramOptions options = {.profile = target->profile, .one_block = is_generated(kernel)};
    Culprit culprit = {NO_ADDRESS, NO_ADDRESS};
    runnable->program = program_new(runnable->image, options, &culprit, error);
    if (!runnable->program)
        blame(kernel, runnable, culprit, error);
    return runnable->program != NULL;
}

static bool load(Kernel *kernel, const Target *target, GError **error) {
    g_auto(CudaCode) code = {0};
    if (!kernel_compile(kernel, target, &code, error) || !emulator_check_arch(code.arch, error))
        return false;
    EmulatedKernel *emulated = kernel->state = g_new0(EmulatedKernel, 1);
    emulated->arch = target->arch;
    if (!cuda_code_load(&code, &emulated->op.image, &emulated->twin.image, error) ||
        !prepare(kernel, &emulated->op, target, error) ||
        (emulated->twin.image && !prepare(kernel, &emulated->twin, target, error)))
        return false;
    review(kernel);
    return true;
}

static void runnable_clear(Runnable *runnable) {
    g_clear_pointer(&runnable->program, program_free);
    g_clear_pointer(&runnable->image, image_free);
}

static bool unload(Kernel *kernel, G_GNUC_UNUSED GError **error) {
    g_autofree EmulatedKernel *emulated = kernel->state;
    runnable_clear(&emulated->op);
    runnable_clear(&emulated->twin);
    return true;
}

static bool open_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    const EmulatedKernel *emulated = queue->kernel->state;
    queue->state = machine_new(emulated->op.program);
    queue->outputs =
        g_aligned_alloc(queue->capacity, kernel_output_format(queue->kernel)->size, 64);
    return true;
}

static bool close_queue(Queue *queue, G_GNUC_UNUSED GError **error) {
    machine_free(queue->state);
    g_aligned_free(queue->outputs);
    return true;
}

/* What is run, and on which arrays. */
typedef struct {
    const Kernel *kernel;
    const Runnable *runnable;
    Machine *machine;
    Operands operands;
    void *outputs;
    Executions *executions; /* may be null */
} Emulation;

/* Launches on the elements from `first` on. Each array has a range of addresses far from the
 * others. */
static bool launch(const Emulation *emulation, size_t first, LaunchShape shape, size_t repeats,
                   GError **error) {
    const Kernel *kernel = emulation->kernel;
    const Signature *signature = &kernel->signature;
    KernelCall call = {.output = (MAX_ARITY + 1) * EMULATOR_USER_BASE,
                       .count = shape.claimed,
                       .setting = 1,
                       .parameter_bits = kernel->problem->parameter_bits};
    Buffer buffers[MAX_ARITY + 1];
    for (int i = 0; i < MAX_ARITY; i++) {
        size_t size = kernel_input_format(kernel, i)->size;
        call.inputs[i] = (uint64_t)(i + 1) * EMULATOR_USER_BASE;
        buffers[i] = (Buffer){call.inputs[i], shape.claimed * size,
                              (char *)emulation->operands.inputs[i] + first * size, false};
    }
    size_t size = kernel_output_format(kernel)->size;
    buffers[MAX_ARITY] = (Buffer){call.output, shape.claimed * size,
                                  (char *)emulation->outputs + first * size, true};
    Launch request = {.grid = {shape.blocks, 1, 1},
                      .block = {signature->block[0], signature->block[1], signature->block[2]},
                      .shared_bytes = signature->shared_bytes,
                      .parameters = signature_bind(signature, &call),
                      .buffers = buffers,
                      .buffer_count = G_N_ELEMENTS(buffers),
                      .repeats = repeats,
                      .race_free = is_generated(kernel),
                      .executions = emulation->executions};
    Culprit culprit = {NO_ADDRESS, NO_ADDRESS};
    if (machine_launch(emulation->machine, &request, &culprit, error))
        return true;
    bool beyond_shared = error && g_regex_match_simple("^out-of-bounds \\w+ in shared memory",
                                                       (*error)->message, G_REGEX_RAW, 0);
    blame(kernel, emulation->runnable, culprit, error);
    if (beyond_shared && !kernel->candidate->kernel.shared)
        g_prefix_error(error, "without dynamic shared memory, which --shared BYTES gives: ");
    return false;
}

G_STATIC_ASSERT((int)DEFAULT_BLOCK == (int)FASTEST_BLOCK);

/* The generated kernel treats all elements alike, so one block can take them a part at a time. */
static bool run(const Emulation *emulation, LaunchShape shape, GError **error) {
    if (!is_generated(emulation->kernel))
        return launch(emulation, 0, shape, 0, error);
    size_t parts = shape.claimed / FASTEST_BLOCK;
    size_t rest = shape.claimed % FASTEST_BLOCK;
    return (parts == 0 ||
            launch(emulation, 0, (LaunchShape){FASTEST_BLOCK, 1, NULL}, parts - 1, error)) &&
           (rest == 0 ||
            launch(emulation, parts * FASTEST_BLOCK, (LaunchShape){rest, 1, NULL}, 0, error));
}

static bool finish(Queue *queue, GError **error) {
    const EmulatedKernel *emulated = queue->kernel->state;
    size_t bytes = queue->count * kernel_output_format(queue->kernel)->size;
    if (queue->shape.initial)
        memcpy(queue->outputs, queue->shape.initial, bytes);
    else
        memset(queue->outputs, queue->poison, bytes);
    return run(&(Emulation){queue->kernel, &emulated->op, queue->state, queue->operands,
                            queue->outputs, NULL},
               queue->shape, error);
}

static double *frequencies_of(const Kernel *kernel, const Runnable *runnable, Operands typical,
                              GError **error) {
    size_t elements = kernel_whole_count(kernel, TYPICAL_COUNT);
    /* A kernel that works in place finds its input there. */
    g_autofree void *outputs = g_malloc0_n(elements, kernel_widest_element(kernel));
    memcpy(outputs, typical.inputs[0], elements * kernel_input_format(kernel, 0)->size);
    size_t count = image_instruction_count(runnable->image);
    g_autofree Executions *executions = g_new0(Executions, count);
    g_autoptr(Machine) machine = machine_new(runnable->program);
    if (!run(&(Emulation){kernel, runnable, machine, typical, outputs, executions},
             (LaunchShape){elements, kernel_blocks(kernel, elements), NULL}, error))
        return NULL;
    double *frequencies = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        frequencies[i] = (double)executions[i].threads / (double)elements;
    return frequencies;
}

double *emulator_frequencies(const Kernel *kernel, GError **error) {
    const EmulatedKernel *emulated = kernel->state;
    g_auto(TypicalOperands) typical = kernel_typical(kernel);
    return frequencies_of(kernel, &emulated->op, typical.operands, error);
}

/* The last of the counts is that of COST_FREE. */
static bool count_kinds(const Kernel *kernel, const Runnable *runnable, Operands typical,
                        double counts[COST_KINDS + 1], GError **error) {
    g_autofree double *frequencies = frequencies_of(kernel, runnable, typical, error);
    for (size_t i = 0; frequencies && i < image_instruction_count(runnable->image); i++)
        counts[program_cost(runnable->program, i)] += frequencies[i];
    return frequencies != NULL;
}

static bool measure(const Kernel *kernel, Operands typical, G_GNUC_UNUSED bool in_full, Cost *cost,
                    GError **error) {
    const EmulatedKernel *emulated = kernel->state;
    double all[COST_KINDS + 1] = {0};
    double copying[COST_KINDS + 1] = {0};
    if (!count_kinds(kernel, &emulated->op, typical, all, error) ||
        (emulated->twin.program && !count_kinds(kernel, &emulated->twin, typical, copying, error)))
        return false;
    Instructions *instructions = cost->instructions = g_new0(Instructions, 1);
    for (CostKind kind = 0; kind < COST_KINDS; kind++) {
        instructions->counts[kind] = MAX(all[kind] - copying[kind], 0);
        instructions->total += instructions->counts[kind];
    }
    return true;
}

const Backend emulator_backend = {load, unload, open_queue, close_queue,
                                  NULL, finish, measure,    review};
