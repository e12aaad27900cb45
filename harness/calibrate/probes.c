#include "harness/calibrate/probes.h"

#include "base/bits.h"
#include "harness/backends/backend.h"
#include "harness/catalog/op.h"

enum { BLOCK_INPUTS = 1 << 22, BATCH = 1 << 18 };

/* `a` and `b` are the arguments and `r` the result, in terms of the input v and a hash h of it. */
#define ONE(name)                                                                                  \
    {name, "float a = __uint_as_float(v), r; asm(\"" name                                          \
           " %0, %1;\" : \"=f\"(r) : \"f\"(a)); return r != r ? ~0u : __float_as_uint(r);"}
#define TWO(name)                                                                                  \
    {name, "float a = __uint_as_float(h), b = __uint_as_float(v), r; asm(\"" name                  \
           " %0, %1, %2;\" : \"=f\"(r) : \"f\"(a), \"f\"(b)); return r != r ? ~0u : "              \
           "__float_as_uint(r);"}
#define WIDE(name)                                                                                 \
    {name, "double a = __hiloint2double(v, h), r; asm(\"" name                                     \
           " %0, %1;\" : \"=d\"(r) : \"d\"(a)); return r != r ? ~0u : __double2hiint(r) ^ "        \
           "__double2loint(r);"}
#define HALF(name)                                                                                 \
    {name, "unsigned short a = v ^ v >> 16, r; asm(\"" name                                        \
           " %0, %1;\" : \"=h\"(r) : \"h\"(a)); return r;"}

/* The first are the bare SFU's, in the order of SfuFunction. */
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
    Problem *problem;
    Candidate candidate;
    Kernel kernel;
} LoadedProbe;

/* Whether or not this succeeds, probe_close must follow. */
static bool probe_open(LoadedProbe *probe, size_t index, const Target *target, GError **error) {
    g_autoptr(Stanza) stanza = stanza_new(probes[index].name, "calibrate");
    g_autofree char *cuda = g_strdup_printf(
        "[](unsigned v, unsigned h) -> unsigned { %s }(x, (x ^ x >> 15) * 0x9e3779b1u)",
        probes[index].body);
    stanza_set(stanza, KEY_MATH, "x");
    stanza_set(stanza, KEY_CUDA, cuda);
    *probe = (LoadedProbe){
        .problem = problem_from_stanza(stanza, format_find("u32", NULL), NULL, METHOD, error)};
    return probe->problem &&
           candidate_from_stanza(&probe->candidate, stanza, probe->problem,
                                 variant_find("precise", NULL), error) &&
           kernel_load(&probe->kernel, probe->problem, &probe->candidate, target, error);
}

static bool probe_close(LoadedProbe *probe, GError **error) {
    bool clean = kernel_unload(&probe->kernel, error);
    candidate_clear(&probe->candidate);
    g_clear_pointer(&probe->problem, problem_free);
    return clean;
}

static const uint32_t *evaluate(Queue *queue, const uint32_t *inputs, size_t count,
                                GError **error) {
    return queue_submit(queue, (Operands){{inputs, inputs}}, count, error)
               ? queue_collect(queue, error)
               : NULL;
}

static bool fill_table(uint32_t *table, SfuFunction function, Queue *queue, GError **error) {
    size_t size = capture_size(function);
    for (uint32_t i = 0; i < size; i++)
        table[i] = capture_input(function, i);
    for (size_t first = 0; first < size; first += BATCH) {
        size_t count = MIN(size - first, BATCH);
        const uint32_t *results = evaluate(queue, table + first, count, error);
        if (!results)
            return false;
        memcpy(table + first, results, count * sizeof *table);
    }
    return true;
}

bool probes_capture(Capture *capture, const Target *target, GError **error) {
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++) {
        LoadedProbe probe;
        Queue queue = {0};
        capture->tables[function] = g_new(uint32_t, capture_size(function));
        bool captured = probe_open(&probe, function, target, error) &&
                        queue_open(&queue, &probe.kernel, BATCH, error) &&
                        fill_table(capture->tables[function], function, &queue, error);
        captured &= queue_close(&queue, error);
        captured &= probe_close(&probe, error);
        if (!captured)
            return false;
    }
    return true;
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

/* `hashes` start as zeros. */
static bool digest_probe(size_t index, const Target *target, uint64_t *hashes, size_t blocks,
                         GError **error) {
    LoadedProbe probe;
    bool digested = probe_open(&probe, index, target, error) &&
                    digest_blocks(&probe.kernel, hashes, blocks, error);
    return probe_close(&probe, error) && digested;
}

bool probes_digest(ProbeDigests *digests, const Target *target, size_t blocks, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        ProbeDigest *digest = LIST_NEW(*digests);
        digest->instruction = g_strdup(probes[i].name);
        digest->missing = !exists_on(i, target);
        if (!digest->missing) {
            for (size_t turn = 0; turn < blocks; turn++)
                LIST_ADD(digest->blocks, 0);
            if (!digest_probe(i, target, digest->blocks.at, blocks, error))
                return false;
        }
        target->progress((double)i / G_N_ELEMENTS(probes));
    }
    return true;
}

static bool add_first_difference(Queue *emulator, Queue *gpu, size_t turn, GString *report,
                                 GError **error) {
    g_autofree uint32_t *inputs = g_new(uint32_t, BATCH);
    for (uint32_t done = 0; done < BLOCK_INPUTS; done += BATCH) {
        const uint32_t *model = evaluate_from(emulator, inputs, block_start(turn) + done, error);
        const uint32_t *real = model ? evaluate(gpu, inputs, BATCH, error) : NULL;
        if (!real)
            return false;
        for (size_t i = 0; i < BATCH; i++) {
            if (model[i] != real[i]) {
                g_string_append_printf(report, "; %#010x gives %#010x, and %#010x on the GPU",
                                       inputs[i], model[i], real[i]);
                return true;
            }
        }
    }
    return true;
}

static bool show_difference(size_t index, size_t turn, const Target *const targets[2],
                            GString *report, GError **error) {
    LoadedProbe both[2] = {0};
    Queue queues[2] = {0};
    bool shown = true;
    for (int i = 0; i < 2; i++)
        shown = shown && probe_open(&both[i], index, targets[i], error) &&
                queue_open(&queues[i], &both[i].kernel, BATCH, error);
    shown = shown && add_first_difference(&queues[0], &queues[1], turn, report, error);
    for (int i = 0; i < 2; i++) {
        shown &= queue_close(&queues[i], error);
        shown &= probe_close(&both[i], error);
    }
    return shown;
}

/* An instruction that the digests do not list is verified on no inputs. */
bool probes_verify(Profile *profile, const ProbeDigests *digests, const Target *gpu,
                   void (*progress)(double share), GString *report, GError **error) {
    enum { SHOWN = 3 };
    const Target emulator = {.arch = "sm_90", .progress = progress, .profile = profile};
    uint64_t fewest_blocks = PROBE_BLOCKS;
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        const ProbeDigest *expected = probe_digests_find(digests, probes[i].name);
        if (expected && expected->missing)
            continue;
        size_t blocks = expected ? expected->blocks.count : 0;
        blocks = MIN(blocks, PROBE_BLOCKS);
        uint64_t found[PROBE_BLOCKS] = {0};
        if (!digest_probe(i, &emulator, found, blocks, error))
            return false;
        g_autoptr(GString) examples = g_string_new(NULL);
        size_t differing = 0;
        for (size_t turn = 0; turn < blocks; turn++) {
            if (found[turn] == expected->blocks.at[turn])
                continue;
            if (differing++ < SHOWN && gpu &&
                !show_difference(i, turn, (const Target *[]){&emulator, gpu}, examples, error))
                return false;
        }
        g_string_append_printf(report, "%-22s %zu of %zu blocks differ%s\n", probes[i].name,
                               differing, blocks, examples->str);
        fewest_blocks = MIN(fewest_blocks, blocks);
        profile->mismatches += differing;
        progress((double)i / G_N_ELEMENTS(probes));
    }
    profile->verified = fewest_blocks * BLOCK_INPUTS;
    return true;
}
