#include "harness/run/option_values.h"

#include <inttypes.h>
#include <math.h>

/* 1e6 and 0x1000 are integers too. */
bool option_integer(const char *name, const char *text, int64_t lowest, int64_t highest,
                    int64_t *value, GError **error) {
    if (!text)
        return true;
    char *end = NULL;
    long double number = strtold(text, &end);
    if (end == text || *end || !(number >= lowest && number <= highest) || number != floorl(number))
        return fail(error, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                    name, lowest, highest, text);
    *value = (int64_t)number;
    return true;
}

const char *declared_name(const char *declaration) {
    const char *space = strrchr(declaration, ' ');
    return space ? space + 1 : declaration;
}

static bool read_parameters(const Options *options, bool by_name, Settings *settings,
                            GError **error) {
    for (char **typed = options->parameters; typed && *typed; typed++) {
        g_auto(GStrv) sides = g_strsplit(*typed, "=", 2);
        if (g_strv_length(sides) != 2)
            return fail(error, "--param takes NAME=VALUE, not '%s'", *typed);
        const char *declaration = g_strstrip(sides[0]);
        const char *name = by_name ? declared_name(declaration) : declaration;
        const char *text = g_strstrip(sides[1]);
        const char *before = settings_find(settings, name);
        if (before && !g_str_equal(before, text))
            return fail(error, "--param sets %s twice, to %s and to %s", name, before, text);
        settings_set(settings, name, text);
    }
    return true;
}

Settings options_declarations(const Options *options) {
    Settings declarations = {0};
    read_parameters(options, false, &declarations, NULL);
    return declarations;
}

static bool check_choices(const Options *options, GError **error) {
    bool sampling = options->samples || options->seed;
    if ((options->exhaustive != 0) + sampling + (options->points != NULL) > 1)
        return fail(error, "choose one of --exhaustive, --samples (with --seed) and --at");
    if (options->no_timing && options->full_timing)
        return fail(error, "choose one of --no-timing and --full-timing");
    if (options->points && options->range)
        return fail(error, "--at names the inputs, so --range cannot go with it");
    return true;
}

bool options_selection(const Options *options, Selection *selection, GError **error) {
    int64_t samples = 0;
    int64_t seed = 0;
    if (!check_choices(options, error) ||
        !option_integer("samples", options->samples, 1, INT64_MAX, &samples, error) ||
        !option_integer("seed", options->seed, 0, INT64_MAX, &seed, error))
        return false;
    *selection = (Selection){.exhaustive = options->exhaustive,
                             .samples = {(uint64_t)samples, samples != 0},
                             .seed = (uint64_t)seed,
                             .range = g_strdup(options->range),
                             .at = g_strdupv(options->points)};
    return read_parameters(options, true, &selection->params, error);
}
