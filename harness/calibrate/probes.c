#include "harness/calibrate/probes.h"

#include "base/bits.h"

enum { BLOCK_INPUTS = 1 << 22, BATCH = 1 << 18 };

/* `a` and `b` are the arguments and `r` the result, in terms of the input v and a hash h of it. */
#define ONE(name)                                                                                  \
    {                                                                                              \
        name, "float a = __uint_as_float(v), r; asm(\"" name                                       \
              " %0, %1;\" : \"=f\"(r) : \"f\"(a)); return r != r ? ~0u : __float_as_uint(r);"      \
    }
#define TWO(name)                                                                                  \
    {                                                                                              \
        name, "float a = __uint_as_float(h), b = __uint_as_float(v), r; asm(\"" name               \
              " %0, %1, %2;\" : \"=f\"(r) : \"f\"(a), \"f\"(b)); return r != r ? ~0u : "           \
              "__float_as_uint(r);"                                                                \
    }
#define WIDE(name)                                                                                 \
    {                                                                                              \
        name, "double a = __hiloint2double(v, h), r; asm(\"" name                                  \
              " %0, %1;\" : \"=d\"(r) : \"d\"(a)); return r != r ? ~0u : __double2hiint(r) ^ "     \
              "__double2loint(r);"                                                                 \
    }
#define HALF(name)                                                                                 \
    {                                                                                              \
        name, "unsigned short a = v ^ v >> 16, r; asm(\"" name                                     \
              " %0, %1;\" : \"=h\"(r) : \"h\"(a)); return r;"                                      \
    }

/* The first are the bare unit's, in the order of UnitFunction. */
static const struct {
    const char *name, *body;
} probes[] = {
    ONE("rcp.approx.ftz.f32"), ONE("rsqrt.approx.ftz.f32"), ONE("sqrt.approx.ftz.f32"),
    ONE("ex2.approx.ftz.f32"), ONE("lg2.approx.ftz.f32"),   ONE("sin.approx.ftz.f32"),
    ONE("tanh.approx.f32"),    ONE("cos.approx.ftz.f32"),   ONE("rcp.approx.f32"),
    ONE("rsqrt.approx.f32"),   ONE("sqrt.approx.f32"),      ONE("ex2.approx.f32"),
    ONE("lg2.approx.f32"),     ONE("sin.approx.f32"),       ONE("cos.approx.f32"),
    TWO("div.approx.f32"),     TWO("div.approx.ftz.f32"),   TWO("div.full.f32"),
    TWO("div.full.ftz.f32"),   WIDE("rcp.approx.ftz.f64"),  WIDE("rsqrt.approx.ftz.f64"),
    WIDE("rsqrt.approx.f64"),  HALF("tanh.approx.f16"),     HALF("ex2.approx.f16"),
    HALF("tanh.approx.bf16"),  HALF("ex2.approx.ftz.bf16"),
};

typedef struct {
    Op *op;
    Kernel kernel;
} Probe;

static bool probe_open(Probe *probe, size_t index, const Target *target, GError **error) {
    g_autoptr(json_t) stanza = json_pack(
        "{ss ss ss so}", "name", probes[index].name, "origin", "calibrate", "math", "x", "cuda",
        json_sprintf(
            "[](unsigned v, unsigned h) -> unsigned { %s }(x, (x ^ x >> 15) * 0x9e3779b1u)",
            probes[index].body));
    *probe = (Probe){.op = op_new(stanza, format_find("u32", NULL), NULL, error)};
    return probe->op && kernel_load(&probe->kernel, probe->op, variants, target, error);
}

static bool probe_close(Probe *probe, GError **error) {
    bool clean = kernel_unload(&probe->kernel, error);
    g_clear_pointer(&probe->op, op_free);
    return clean;
}

static const uint32_t *evaluate(Queue *queue, const uint32_t *inputs, size_t count,
                                GError **error) {
    return queue_submit(queue, (Operands){inputs, inputs}, count, error)
               ? queue_collect(queue, error)
               : NULL;
}

static bool capture_table(uint32_t *table, UnitFunction function, const Kernel *kernel,
                          GError **error) {
    Queue queue;
    bool going = queue_open(&queue, kernel, BATCH, error);
    size_t size = capture_size(function);
    for (uint32_t i = 0; i < size; i++)
        table[i] = capture_input(function, i);
    for (size_t first = 0; going && first < size; first += BATCH) {
        size_t count = MIN(size - first, BATCH);
        const uint32_t *results = evaluate(&queue, table + first, count, error);
        going = results && memcpy(table + first, results, count * sizeof *table);
    }
    return queue_close(&queue, error) && going;
}

bool probes_capture(Capture *capture, const Target *target, GError **error) {
    bool going = true;
    for (UnitFunction function = 0; going && function < UNIT_FUNCTIONS; function++) {
        Probe probe;
        capture->tables[function] = g_new(uint32_t, capture_size(function));
        going = probe_open(&probe, function, target, error) &&
                capture_table(capture->tables[function], function, &probe.kernel, error);
        going &= probe_close(&probe, error);
    }
    return going;
}

/* The step is odd, so all blocks are visited once, and near the golden section, so any few are
 * spread. */
static uint32_t block_start(size_t turn) {
    return (uint32_t)((turn * 633 + 254) % PROBE_BLOCKS) * BLOCK_INPUTS;
}

static const uint32_t *evaluate_from(Queue *queue, uint32_t *inputs, uint32_t first,
                                     GError **error) {
#pragma omp simd
    for (uint32_t i = 0; i < BATCH; i++)
        inputs[i] = first + i;
    return evaluate(queue, inputs, BATCH, error);
}

/* Two results are hashed together, with their place. */
static bool digest_block(Queue *queue, uint32_t *inputs, size_t turn, uint64_t *digest,
                         GError **error) {
    for (uint32_t done = 0; done < BLOCK_INPUTS; done += BATCH) {
        const uint32_t *results = evaluate_from(queue, inputs, block_start(turn) + done, error);
        uint64_t sum = 0;
        if (!results)
            return false;
        for (uint64_t i = 0; i < BATCH; i += 2)
            sum += bits_scramble(((uint64_t)results[i + 1] << 32 | results[i]) +
                                 i * 0x9e3779b97f4a7c15);
        *digest = bits_scramble(*digest ^ sum);
    }
    return true;
}

static bool digest_blocks(const Kernel *kernel, uint64_t *digests, size_t blocks, GError **error) {
    bool clean = true;
#pragma omp parallel reduction(&& : clean)
    {
        Queue queue;
        g_autoptr(GError) failure = NULL;
        g_autofree uint32_t *inputs = g_new(uint32_t, BATCH);
        clean = queue_open(&queue, kernel, BATCH, &failure);
#pragma omp for schedule(dynamic)
        for (size_t turn = 0; turn < blocks; turn++)
            clean = clean && digest_block(&queue, inputs, turn, &digests[turn], &failure);
        clean &= queue_close(&queue, &failure);
#pragma omp critical
        if (failure && !*error)
            g_propagate_error(error, g_steal_pointer(&failure));
    }
    return clean;
}

/* bf16 has these instructions from sm_90 on, and tanh needs sm_75. */
static bool exists_on(size_t index, const Target *target) {
    return !strstr(probes[index].name, "bf16") ||
           g_ascii_strtoll(target->arch + strlen("sm_"), NULL, 10) >= 90;
}

static json_t *digest_probe(size_t index, const Target *target, size_t blocks, GError **error) {
    uint64_t digests[PROBE_BLOCKS] = {0};
    Probe probe;
    bool going = probe_open(&probe, index, target, error) &&
                 digest_blocks(&probe.kernel, digests, blocks, error);
    json_t *hashes = probe_close(&probe, error) && going ? json_array() : NULL;
    for (size_t turn = 0; hashes && turn < blocks; turn++)
        json_array_append_new(hashes, json_sprintf("%016" G_GINT64_MODIFIER "x", digests[turn]));
    return hashes;
}

json_t *probes_digest(const Target *target, size_t blocks, GError **error) {
    g_autoptr(json_t) digests = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        if (json_object_set_new(digests, probes[i].name,
                                exists_on(i, target) ? digest_probe(i, target, blocks, error)
                                                     : json_null()) != 0)
            return NULL;
        target->progress((double)i / G_N_ELEMENTS(probes));
    }
    return g_steal_pointer(&digests);
}

static bool show_difference(size_t index, size_t turn, const Target *const targets[2],
                            GString *report, GError **error) {
    Probe both[2] = {0};
    Queue queues[2] = {0};
    g_autofree uint32_t *inputs = g_new(uint32_t, BATCH);
    bool going = true;
    for (int i = 0; i < 2; i++)
        going = going && probe_open(&both[i], index, targets[i], error) &&
                queue_open(&queues[i], &both[i].kernel, BATCH, error);
    size_t length = report->len;
    for (uint32_t done = 0; going && report->len == length && done < BLOCK_INPUTS; done += BATCH) {
        const uint32_t *model = evaluate_from(&queues[0], inputs, block_start(turn) + done, error);
        const uint32_t *real = model ? evaluate(&queues[1], inputs, BATCH, error) : NULL;
        going = real != NULL;
        for (size_t i = 0; going && report->len == length && i < BATCH; i++)
            if (model[i] != real[i])
                g_string_append_printf(report, "; %#010x gives %#010x, and %#010x on the GPU",
                                       inputs[i], model[i], real[i]);
    }
    for (int i = 0; i < 2; i++) {
        going &= queue_close(&queues[i], error);
        going &= probe_close(&both[i], error);
    }
    return going;
}

bool probes_verify(Profile *profile, const json_t *digests, const Target *emulator,
                   const Target *gpu, GString *report, GError **error) {
    enum { SHOWN = 3 };
    profile->verified = (uint64_t)PROBE_BLOCKS * BLOCK_INPUTS;
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        const json_t *expected = json_object_get(digests, probes[i].name);
        size_t blocks = MIN(json_array_size(expected), PROBE_BLOCKS);
        if (json_is_null(expected))
            continue;
        g_autoptr(json_t) found = digest_probe(i, emulator, blocks, error);
        g_autoptr(GString) examples = g_string_new(NULL);
        size_t differing = 0;
        for (size_t turn = 0; found && turn < blocks; turn++)
            if (!json_equal(json_array_get(found, turn), json_array_get(expected, turn)) &&
                differing++ < SHOWN && gpu &&
                !show_difference(i, turn, (const Target *[]){emulator, gpu}, examples, error))
                return false;
        if (!found)
            return false;
        g_string_append_printf(report, "%-22s %zu of %zu blocks differ%s\n", probes[i].name,
                               differing, blocks, examples->str);
        profile->verified = MIN(profile->verified, (uint64_t)blocks * BLOCK_INPUTS);
        profile->mismatches += differing;
        emulator->progress((double)i / G_N_ELEMENTS(probes));
    }
    return true;
}
