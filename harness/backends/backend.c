#include "harness/backends/backend.h"

#include "base/bits.h"
#include "harness/backends/constants.h"

bool kernel_load_on(const Backend *backend, Kernel *kernel, const Op *op, const Variant *variant,
                    const Target *target, GError **error) {
    *kernel = (Kernel){.backend = backend,
                       .op = op,
                       .variant = variant,
                       .warnings = json_array(),
                       .per_block = DEFAULT_BLOCK,
                       .constants = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                       .progress = target->progress};
    return op_has_variant(op, variant, error) && backend->load(kernel, target, error);
}

bool kernel_load(Kernel *kernel, const Op *op, const Variant *variant, const Target *target,
                 GError **error) {
    const char *key = op_source_key(op, variant);
    const Backend *backend = g_str_equal(key, "chain")    ? &chain_backend
                             : variant->on_host           ? &cpu_backend
                             : g_str_equal(key, "source") ? &foreign_backend
                             : target->gpu                ? &gpu_backend
                                                          : &emulator_backend;
    return kernel_load_on(backend, kernel, op, variant, target, error);
}

/* sinf and its kin use FP64 on huge arguments, but they never widen a float. */
static bool widens_to_double(const Module *module, const char *entry) {
    g_autoptr(json_t) census = module_census(module, entry);
    const char *mnemonic;
    json_t *count;
    json_object_foreach(census, mnemonic, count) {
        if (g_regex_match_simple("^cvt.*\\.f64\\.(f32|b?f16)$", mnemonic, 0, 0))
            return true;
    }
    return false;
}

void kernel_identify(Kernel *kernel, const void *code, size_t size) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *before = kernel->identity;
    g_checksum_update(hash, (const guchar *)(before ? before : ""), -1);
    g_checksum_update(hash, code, (gssize)size);
    kernel->identity = g_strndup(g_checksum_get_string(hash), 32);
}

bool kernel_compile(Kernel *kernel, const Target *target, CudaCode *code, GError **error) {
    const Op *op = kernel->op;
    g_auto(Module) module = {0};
    if (!cuda_compile(op, kernel->variant, target->arch,
                      !target->gpu      ? CODE_PTX
                      : target->untimed ? CODE_CUBIN
                                        : CODE_TIMED,
                      code, error) ||
        !module_read(&module, g_bytes_get_data(code->ptx, NULL), error))
        return false;
    /* Comments, and the names that nvcc makes up for a file, differ from one build to the next. */
    g_auto(GStrv) parts = g_regex_split_simple("//.*|[0-9a-f]{8}_5_op_cu_\\w{8}",
                                               g_bytes_get_data(code->ptx, NULL), G_REGEX_RAW, 0);
    g_autofree char *essence = g_strjoinv("", parts);
    kernel_identify(kernel, essence, strlen(essence));
    kernel->compiler = code->compiler;
    if (!g_str_equal(op_source_key(op, kernel->variant), "source"))
        kernel->signature =
            (Signature){.entry = g_strdup("ulpscope_evaluate"), .threads = DEFAULT_BLOCK};
    else if (!signature_read(&kernel->signature, op, &module, error))
        return false;
    /* The compiler may have rewritten a comparison, so the text's own constants count too. */
    if (kernel->constants) {
        constants_of_text(kernel->constants, op->format,
                          json_text(op->stanza, op_source_key(op, kernel->variant)));
        constants_of_ptx(kernel->constants, op->format, &module, kernel->signature.entry);
    }
    if (op->format->size < sizeof(double) && widens_to_double(&module, kernel->signature.entry))
        json_array_append_new(
            kernel->warnings,
            json_sprintf(
                "this %s code computes in FP64, which most GPUs run up to 64 times slower; "
                "look for a literal without its f, such as 0.1 for 0.1f",
                op->format->name));
    return true;
}

void kernel_review(Kernel *kernel) {
    if (kernel->backend->review)
        kernel->backend->review(kernel);
}

void kernel_adopt_evidence(Kernel *kernel, Kernel *inner) {
    kernel_review(inner);
    if (!kernel->doubt) {
        kernel->evidence = inner->evidence;
        kernel->doubt = inner->doubt;
    }
}

void kernel_adopt(Kernel *kernel, Kernel *inner) {
    kernel_identify(kernel, inner->identity, strlen(inner->identity));
    kernel->compiler = inner->compiler;
    kernel->measures_time = inner->measures_time;
    kernel_adopt_evidence(kernel, inner);
    json_array_extend(kernel->warnings, inner->warnings);
    g_array_append_vals(kernel->constants, inner->constants->data, inner->constants->len);
}

static GError **unless_set(GError **error) {
    return error && *error ? NULL : error;
}

bool kernel_unload(Kernel *kernel, GError **error) {
    g_free(kernel->identity);
    g_free(kernel->signature.entry);
    json_decref(kernel->warnings);
    g_clear_pointer(&kernel->constants, g_array_unref);
    return !kernel->state || kernel->backend->unload(kernel, unless_set(error));
}

bool queue_open(Queue *queue, const Kernel *kernel, size_t capacity, GError **error) {
    *queue = (Queue){.kernel = kernel, .capacity = capacity};
    return kernel->backend->open(queue, error);
}

bool queue_close(Queue *queue, GError **error) {
    return !queue->kernel || queue->kernel->backend->close(queue, unless_set(error));
}

static const uint8_t poisons[] = {0xa5, 0x5a};

/* A value whose every byte is the poison. */
static uint64_t poisoned(const Format *format, int which) {
    return poisons[which] * (UINT64_MAX / 0xff) >> (64 - 8 * format->size);
}

static bool start(Queue *queue, int which, GError **error) {
    const Backend *backend = queue->kernel->backend;
    queue->poison = poisons[which];
    return !backend->start || backend->start(queue, error);
}

bool queue_submit(Queue *queue, Operands inputs, size_t count, GError **error) {
    g_assert(count > 0 && count <= queue->capacity);
    queue->inputs = inputs;
    queue->count = count;
    queue->shape = (Shape){count, kernel_blocks(queue->kernel, count), NULL};
    return start(queue, 0, error);
}

const void *queue_collect(Queue *queue, GError **error) {
    const Backend *backend = queue->kernel->backend;
    const Format *format = queue->kernel->op->format;
    if (!backend->finish(queue, error))
        return NULL;
    if (format_count_equal(format, poisoned(format, 0), queue->outputs, queue->count) == 0)
        return queue->outputs;

    /* A result may happen to be the poison, so an output is unwritten only if it follows it. */
    g_autofree void *before = g_memdup2(queue->outputs, queue->count * format->size);
    if (!start(queue, 1, error) || !backend->finish(queue, error))
        return NULL;
    for (size_t i = 0; i < queue->count; i++) {
        if (format_bits_at(format, before, i) != poisoned(format, 0) ||
            format_bits_at(format, queue->outputs, i) != poisoned(format, 1))
            continue;
        uint64_t x = format_bits_to_ordinal(format, format_bits_at(format, queue->inputs.x, i));
        error_set(error, "it wrote no output for x = %s", format_spell(format, x).text);
        return NULL;
    }
    return queue->outputs;
}

bool kernel_measure(const Kernel *kernel, bool in_full, json_t *row, GError **error) {
    enum { BOTH = MAX_ARITY * TYPICAL_COUNT };
    const Op *op = kernel->op;
    const Format *format = op->format;
    g_autofree uint64_t *ordinals = g_new(uint64_t, BOTH);
    for (uint64_t i = 0; i < BOTH; i++)
        ordinals[i] = op_typical(op, bits_scramble(i + 1));
    g_autofree char *typical = g_malloc_n(BOTH, format->size);
    format_pack(format, ordinals, typical, BOTH);
    return kernel->backend->measure(
        kernel, (Operands){typical, typical + TYPICAL_COUNT * format->size}, in_full, row, error);
}
