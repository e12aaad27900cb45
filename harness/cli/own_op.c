#include "harness/cli/own_op.h"

#include "harness/catalog/settings.h"

static const struct {
    const char *key, *help, *value;
    const char *joint; /* between repeats; null if the option cannot be repeated */
    bool for_all;
} options[OWN_OP_OPTIONS] = {
    {"cuda", "Measure this CUDA expression in x, or x and y", "EXPR", NULL, false},
    {"math", "What it should give: a formula, or a catalog op", "FORMULA", NULL, false},
    {"name", "Its name in the results; default custom", "NAME", NULL, false},
    {"intrinsic", "Its intrinsic variant", "EXPR", NULL, false},
    {"cpu", "Its variants on the CPU, in C", "EXPR", NULL, false},
    {"source", "Measure a kernel of this .cu or .ptx file", "FILE", NULL, false},
    {"kernel", "Which kernel", "NAME", NULL, false},
    {"args", "Its arguments, as in n,x,out", "LIST", NULL, false},
    {"block", "Its threads per block; default 256", "N", NULL, false},
    {"multiple", "It needs a count that is a multiple of this; default 1", "N", NULL, false},
    {"include", "A header with your functions; repeatable", "FILE", ",", true},
    {"flags", "More flags for the CUDA compiler", "FLAGS", " ", true},
    {"compute", "For 16-bit types: f32 (the default) or native", "TYPE", NULL, true},
};

void own_op_add_options(OwnOp *own, GArray *entries) {
    for (size_t i = 0; i < OWN_OP_OPTIONS; i++) {
        GOptionEntry entry = {
            options[i].key,  0, 0, G_OPTION_ARG_STRING_ARRAY, &own->values[i], options[i].help,
            options[i].value};
        g_array_append_val(entries, entry);
    }
}

void own_op_clear(OwnOp *own) {
    for (size_t i = 0; i < OWN_OP_OPTIONS; i++)
        g_strfreev(own->values[i]);
}

static size_t index_of(const char *key) {
    size_t i = 0;
    while (!g_str_equal(options[i].key, key))
        i++;
    return i;
}

bool own_op_default(OwnOp *own, const char *key, const char *value) {
    GStrv *values = &own->values[index_of(key)];
    if (*values || !value)
        return false;
    *values = g_strdupv((char *[]){(char *)value, NULL});
    return true;
}

bool own_op_is_for_all(const char *key) {
    return options[index_of(key)].for_all;
}

json_t *own_op_keys(const OwnOp *own, GError **error) {
    g_autoptr(json_t) keys = json_object();
    for (size_t i = 0; i < OWN_OP_OPTIONS; i++) {
        if (!own->values[i])
            continue;
        g_autofree char *value = g_strstrip(g_strjoinv(options[i].joint, own->values[i]));
        if (own->values[i][1] && !options[i].joint) {
            error_set(error, "--%s is given twice; an ops file holds several ops", options[i].key);
            return NULL;
        }
        if (!*value && !g_str_equal(options[i].key, "flags")) {
            error_set(error, "--%s has no value", options[i].key);
            return NULL;
        }
        json_object_set_new(keys, options[i].key, json_string(value));
    }
    return g_steal_pointer(&keys);
}

static void declare_parameters(json_t *stanza, const char *texts, const json_t *parameters) {
    g_autoptr(GString) declared = g_string_new(NULL);
    const char *declaration;
    json_t *value;
    json_object_foreach((json_t *)parameters, declaration, value) {
        const char *space = strrchr(declaration, ' ');
        if (stanza_mentions(texts, space ? space + 1 : declaration))
            g_string_append_printf(declared, "%s%s=%s", declared->len > 0 ? ", " : "", declaration,
                                   json_string_value(value));
    }
    if (declared->len > 0)
        json_object_set_new(stanza, "param", json_string(declared->str));
}

bool own_op_stanza(const json_t *keys, const json_t *parameters, json_t **stanza, GError **error) {
    g_autoptr(json_t) own = json_object();
    g_autoptr(GString) texts = g_string_new(NULL);
    for (size_t i = 0; i < OWN_OP_OPTIONS; i++) {
        const char *value = json_text(keys, options[i].key);
        if (!value || options[i].for_all)
            continue;
        json_object_set_new(own, options[i].key, json_string(value));
        g_string_append_printf(texts, " %s", value);
    }
    if (json_object_size(own) == 0)
        return true;
    if (!json_text(own, "cuda") && !json_text(own, "source") && !json_text(own, "cpu"))
        return fail(error, "--%s goes with --cuda or --source, which gives the code to measure",
                    json_object_iter_key(json_object_iter(own)));
    if (!json_text(own, "math"))
        return fail(error, "--math is missing: give the formula, or the catalog op, that is due");
    g_autofree char *folder = g_get_current_dir();
    json_object_update_missing_new(
        own, json_pack("{sb ss ss ss ss so}", "own", true, "name",
                       json_text(own, "kernel") ? json_text(own, "kernel") : "custom", "group",
                       "custom", "origin", "the command line", "dtypes", "float, integer, bool",
                       "folder", json_from_bytes(folder)));
    declare_parameters(own, texts->str, parameters);
    *stanza = g_steal_pointer(&own);
    return true;
}

bool own_op_apply(const json_t *keys, json_t *stanza, GError **error) {
    g_autoptr(json_t) settings = json_object();
    for (size_t i = 0; i < OWN_OP_OPTIONS; i++)
        if (options[i].for_all && json_text(keys, options[i].key))
            json_object_set(settings, options[i].key, json_object_get(keys, options[i].key));
    g_autofree char *folder = g_get_current_dir();
    return settings_apply(stanza, settings, folder, error);
}
