#include "harness/cli/recall.h"

#include "harness/catalog/catalog.h"
#include "harness/catalog/settings.h"
#include "reports/results.h"

typedef enum { TEXT, LIST, FLAG } Shape;

/* Options of one group replace each other, so one on the command line replaces all of them. */
static const struct {
    const char *name;
    size_t offset;
    Shape shape;
    char group;
} remembered[] = {
#define OPTION(name, member, shape, group)                                                         \
    { name, offsetof(Selection, member), shape, group }
    OPTION("dtype", dtypes, TEXT, 'd'),
    OPTION("variant", variants, TEXT, 'v'),
    OPTION("exhaustive", exhaustive, FLAG, 'i'),
    OPTION("samples", samples, TEXT, 'i'),
    OPTION("seed", seed, TEXT, 'i'),
    OPTION("at", points, LIST, 'i'),
    OPTION("range", range, TEXT, 'r'),
    OPTION("param", parameters, LIST, 'p'),
    OPTION("without-fast-math", without_fast_math, FLAG, 'f'),
    OPTION("arch", arch, TEXT, 'a'),
    OPTION("max-ulp", max_ulp, TEXT, 't'),
    OPTION("rtol", rtol, TEXT, 't'),
    OPTION("atol", atol, TEXT, 't'),
    OPTION("tolerance", tolerance, TEXT, 't'),
    OPTION("allow", allowances, LIST, 'l'),
    OPTION("waive", waivers, LIST, 'w'),
};

static json_t *value_of(const Selection *selection, size_t i) {
    const void *member = (const char *)selection + remembered[i].offset;
    if (remembered[i].shape == FLAG)
        return *(const gboolean *)member ? json_true() : NULL;
    if (remembered[i].shape == LIST)
        return *(const GStrv *)member ? json_from_strings(*(const GStrv *)member) : NULL;
    return json_string(*(char *const *)member);
}

json_t *recall_write(const Selection *selection, char *const *names) {
    json_t *options = json_pack("{so}", "ops", json_from_strings(names));
    for (size_t i = 0; i < G_N_ELEMENTS(remembered); i++)
        json_object_set_new(options, remembered[i].name, value_of(selection, i));
    g_autoptr(json_t) keys = own_op_keys(&selection->own, NULL);
    json_object_set(options, "compute", json_object_get(keys, "compute"));
    json_object_set(options, "flags", json_object_get(keys, "flags"));
    return options;
}

static json_t *distinct(const json_t *rows, const char *key) {
    g_autoptr(json_t) seen = json_object();
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *value = json_text(json_array_get(rows, i), key);
        if (!json_object_get(seen, value))
            json_array_append_new(values, json_string(value));
        json_object_set_new(seen, value, json_true());
    }
    return values;
}

static json_t *distinct_list(const json_t *rows, const char *key) {
    g_autoptr(json_t) values = distinct(rows, key);
    g_autofree char *list = json_join(values, ",");
    return json_string(list);
}

json_t *recall_infer(const json_t *document) {
    const json_t *rows = json_object_get(document, "results");
    const json_t *selection = json_object_get(document, "selection");
    json_t *parameters = json_array();
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(selection, "params"), name, value) {
        json_array_append_new(
            parameters,
            json_sprintf("%s=%s", name, json_is_string(value) ? json_string_value(value) : ""));
    }
    json_t *options = json_pack(
        "{so so so so sO* sO* sO*}", "ops", distinct(rows, "op"), "dtype",
        distinct_list(rows, "dtype"), "variant", distinct_list(rows, "variant"), "param",
        parameters, "range", json_member(selection, "range"), "at", json_member(selection, "at"),
        "exhaustive", json_flag(selection, "exhaustive") ? json_true() : NULL);
    if (json_member(document, "advice") && results_method(document) > METHOD_FIRST)
        json_object_set_new(options, "without-fast-math", json_true());
    const char *const numbers[] = {"samples", "seed"};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (json_number(selection, numbers[i]) != 0)
            json_object_set_new(
                options, numbers[i],
                json_sprintf("%lld", json_integer_value(json_object_get(selection, numbers[i]))));
    return options;
}

static GStrv strings_of(const json_t *array) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_strv_builder_add(builder, json_string_value(json_array_get(array, i)));
    return g_strv_builder_end(builder);
}

static void fill_in(Selection *selection, const json_t *options) {
    bool given[UCHAR_MAX] = {false};
    for (size_t i = 0; i < G_N_ELEMENTS(remembered); i++) {
        g_autoptr(json_t) value = value_of(selection, i);
        given[(int)remembered[i].group] |= value != NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(remembered); i++) {
        void *member = (char *)selection + remembered[i].offset;
        const json_t *value = json_object_get(options, remembered[i].name);
        if (given[(int)remembered[i].group])
            continue;
        if (remembered[i].shape == FLAG)
            *(gboolean *)member = json_is_true(value);
        else if (remembered[i].shape == TEXT)
            *(char **)member = g_strdup(json_string_value(value));
        else if (json_array_size(value) > 0)
            *(GStrv *)member = strings_of(value);
    }
}

/* A file of which the names select nothing can only have been given for its ops to be added. Any
 * other may hold ops that were left out on purpose. */
static void add_unused_files(Selection *selection, const json_t *catalog, GStrv *names) {
    g_autoptr(json_t) chosen = catalog_select(catalog, *names, NULL, NULL);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_autoptr(GStrvBuilder) left_out = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)*names);
    for (size_t i = 0; chosen && i < json_array_size(catalog); i++) {
        const json_t *stanza = json_array_get(catalog, i);
        const char *name = json_text(stanza, "name");
        if (!json_flag(stanza, "built_in") && !json_find(chosen, "name", name))
            g_strv_builder_add(
                json_find(chosen, "file", json_text(stanza, "file")) ? left_out : all, name);
    }
    g_strfreev(*names);
    *names = g_strv_builder_end(all);
    selection->left_out = g_strv_builder_end(left_out);
}

bool recall_apply(Selection *selection, GStrv *names, const json_t *options, GError **error) {
    /* Other flags could bring in code, or choose the program that compiles. */
    static const char harmless[] =
        "^(\\s*(--?(use_fast_math|(ftz|prec-div|prec-sqrt|fmad)[= ](true|"
        "false))|-O\\d)(?=\\s|$))*\\s*\\z";
    const char *flags = json_text(options, "flags");
    if (own_op_default(&selection->own, "flags", flags) &&
        !g_regex_match_simple(harmless, flags, 0, 0))
        return fail(error,
                    "the baseline was made with --flags '%s', which must be given again, since a "
                    "file may not bring in code",
                    flags);
    own_op_default(&selection->own, "compute", json_text(options, "compute"));
    fill_in(selection, options);
    if (**names)
        return true;
    g_autoptr(json_t) catalog = catalog_load(selection->files, NULL, error);
    g_auto(GStrv) all = strings_of(json_object_get(options, "ops"));
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    for (char **name = all; catalog && *name; name++)
        if (catalog_knows(catalog, *name))
            g_strv_builder_add(known, *name);
    g_strfreev(*names);
    *names = g_strv_builder_end(known);
    if (catalog && **names)
        add_unused_files(selection, catalog, names);
    return catalog != NULL;
}

static void add_option(json_t *words, const char *option, const char *value) {
    if (!value)
        return;
    json_array_append_new(words, json_sprintf("--%s", option));
    json_array_append_new(words, json_from_bytes(value));
}

json_t *recall_words(const Selection *selection, const json_t *stanza) {
    json_t *words = json_array();
    bool is_own = json_flag(stanza, "own");
    const char *name = json_text(stanza, "name");
    if (!is_own && *name != '-')
        json_array_append_new(words, json_string(name));
    for (char **file = selection->files; file && *file; file++)
        add_option(words, "ops", *file);
    g_autoptr(json_t) keys = own_op_keys(&selection->own, NULL);
    const char *key;
    json_t *value;
    json_object_foreach(keys, key, value) {
        if (is_own || own_op_is_for_all(key))
            add_option(words, key, json_string_value(value));
    }
    for (char **parameter = selection->parameters; parameter && *parameter; parameter++) {
        g_auto(GStrv) parts = g_regex_split_simple("(\\w+)\\s*=", *parameter, 0, 0);
        if (parts[0] && parts[1] && stanza_mentions(json_text(stanza, "param"), parts[1]))
            add_option(words, "param", *parameter);
    }
    if (selection->without_fast_math && settings_get(stanza, "fast_math"))
        json_array_append_new(words, json_string("--without-fast-math"));
    add_option(words, "arch", selection->arch);
    add_option(words, "backend", selection->backend);
    add_option(words, "profile", selection->profile);
    add_option(words, "device", selection->device);
    if (!is_own && *name == '-')
        add_option(words, "", name);
    return words;
}
