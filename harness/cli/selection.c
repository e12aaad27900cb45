#include "harness/cli/selection.h"

#include "harness/cli/commands.h"

#include <math.h>

GStrv selection_parse(Selection *selection, char **arguments, const GOptionEntry *own,
                      const char *summary, const char *examples, GError **error) {
    const GOptionArg text = G_OPTION_ARG_STRING;
    const GOptionArg texts = G_OPTION_ARG_STRING_ARRAY;
    // clang-format off
    const GOptionEntry options[] = {
        {"variant", 0, 0, text, &selection->variants, "precise, intrinsic, fast-math, cpu (the default four), cpu-simd, cpu-fast-math", "LIST"},
        {"dtype", 0, 0, text, &selection->dtypes, "f32 (the default), f64, f16, bf16, i8..u64, bool", "LIST"},
        {"exhaustive", 0, 0, G_OPTION_ARG_NONE, &selection->exhaustive, "Try every input", NULL},
        {"samples", 0, 0, text, &selection->samples, "Try at least N inputs; default 2^24, or 2^20 for 64 bits", "N"},
        {"seed", 0, 0, text, &selection->seed, "The seed of the sample; default 0", "S"},
        {"at", 0, 0, texts, &selection->points, "Try just this input; repeatable", "X[,Y]"},
        {"range", 0, 0, text, &selection->range, "Only inputs from LO to HI, both included", "LO:HI"},
        {"param", 0, 0, texts, &selection->parameters, "Set a parameter; repeatable", "NAME=VALUE"},
        {"ops", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &selection->files, "Add the ops of this file; repeatable", "FILE"},
        {"without-fast-math", 0, 0, G_OPTION_ARG_NONE, &selection->without_fast_math, "Leave fast math and its parts out of your flags, as advise does", NULL},
        {"backend", 0, 0, text, &selection->backend, "auto (the default), gpu or emulator", "NAME"},
        {"device", 0, 0, text, &selection->device, "Which GPU; default 0", "N"},
        {"arch", 0, 0, text, &selection->arch, "Compile for this; default the GPU's, or sm_90", "sm_NN"},
        {"profile", 0, 0, G_OPTION_ARG_FILENAME, &selection->profile, "The emulator's unit: from calibrate, or nominal; default an H100's", "FILE"},
        {"threads", 0, 0, text, &selection->threads, "Default: one for each processor", "N"},
        {"timeout", 0, 0, text, &selection->timeout, "Give up on a stalled variant; default 30", "SECONDS"},
        {"no-timing", 0, 0, G_OPTION_ARG_NONE, &selection->no_timing, "Measure accuracy only", NULL},
        {"full-timing", 0, 0, G_OPTION_ARG_NONE, &selection->full_timing, "Also time by size and by layout", NULL},
    };
    const GOptionEntry tolerances[] = {
        {"max-ulp", 0, 0, text, &selection->max_ulp, "Tolerance: this error, and no fault", "N"},
        {"rtol", 0, 0, text, &selection->rtol, "Tolerance: |got - want| <= atol + rtol |want|", "R"},
        {"atol", 0, 0, text, &selection->atol, "See --rtol; each is 0 unless given", "A"},
        {"tolerance", 0, 0, text, &selection->tolerance, "Tolerance: nvidia, torch or opencl", "PRESET"},
        {"allow", 0, 0, texts, &selection->allowances, "Exempt a kind of fault, or all `subnormals`; repeatable", "KIND"},
        {"waive", 0, 0, texts, &selection->waivers, "Exempt '[OP] [VARIANT] [KIND] LO:HI'; repeatable", "WAIVER"},
    };
    // clang-format on
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    g_array_append_vals(entries, tolerances,
                        selection->purpose == PURPOSE_RUN ? 0 : G_N_ELEMENTS(tolerances));
    g_array_append_vals(entries, options, G_N_ELEMENTS(options));
    own_op_add_options(&selection->own, entries);
    return command_parse(arguments, "[OP|GROUP...]", summary, examples,
                         (const GOptionEntry *)entries->data, error);
}

void selection_clear(Selection *selection) {
    char *texts[] = {
        selection->dtypes,  selection->variants, selection->backend, selection->arch,
        selection->device,  selection->threads,  selection->timeout, selection->samples,
        selection->seed,    selection->range,    selection->shard,   selection->profile,
        selection->max_ulp, selection->rtol,     selection->atol,    selection->tolerance};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(selection->points);
    g_strfreev(selection->parameters);
    g_strfreev(selection->files);
    g_strfreev(selection->left_out);
    g_strfreev(selection->allowances);
    g_strfreev(selection->waivers);
    own_op_clear(&selection->own);
}

/* 1e6 and 0x1000 are whole numbers too. */
bool selection_whole(const char *option, const char *text, json_int_t lowest, json_int_t highest,
                     json_int_t *value, GError **error) {
    if (!text)
        return true;
    char *end = NULL;
    long double number = strtold(text, &end);
    if (end == text || *end || !(number >= lowest && number <= highest) || number != floorl(number))
        return fail(error, "--%s takes a whole number from %lld to %lld, not '%s'", option, lowest,
                    highest, text);
    *value = (json_int_t)number;
    return true;
}

json_t *selection_parameters(const Selection *selection, bool as_names, GError **error) {
    g_autoptr(json_t) parameters = json_object();
    for (char **settings = selection->parameters; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        if (g_strv_length(parts) != 2) {
            error_set(error, "--param takes NAME=VALUE, not '%s'", *settings);
            return NULL;
        }
        const char *space = strrchr(g_strstrip(parts[0]), ' ');
        const char *name = space && as_names ? space + 1 : parts[0];
        const char *before = json_text(parameters, name);
        g_strstrip(parts[1]);
        if (before && !g_str_equal(before, parts[1])) {
            error_set(error, "--param sets %s twice, to %s and to %s", name, before, parts[1]);
            return NULL;
        }
        json_object_set_new(parameters, name, json_string(parts[1]));
    }
    return g_steal_pointer(&parameters);
}

static bool check_choices(const Selection *selection, GError **error) {
    bool sampling = selection->samples || selection->seed;
    if ((selection->exhaustive != 0) + sampling + (selection->points != NULL) > 1)
        return fail(error, "choose one of --exhaustive, --samples (with --seed) and --at");
    if (selection->no_timing && selection->full_timing)
        return fail(error, "choose one of --no-timing and --full-timing");
    return !selection->points || !selection->range ||
           fail(error, "--at names the inputs, so --range cannot go with it");
}

json_t *selection_inputs(const Selection *selection, GError **error) {
    json_int_t samples = 0;
    json_int_t seed = 0;
    json_t *parameters =
        check_choices(selection, error) &&
                selection_whole("samples", selection->samples, 1, INT64_MAX, &samples, error) &&
                selection_whole("seed", selection->seed, 0, INT64_MAX, &seed, error)
            ? selection_parameters(selection, true, error)
            : NULL;
    if (!parameters)
        return NULL;
    json_t *points = selection->points ? json_from_strings(selection->points) : json_null();
    return json_pack("{sb so sI ss? so so}", "exhaustive", selection->exhaustive, "samples",
                     samples ? json_integer(samples) : json_null(), "seed", seed, "range",
                     selection->range, "at", points, "params", parameters);
}
