#include "harness/run/stanzas.h"

#include "base/strings.h"
#include "harness/catalog/catalog.h"
#include "harness/catalog/flags.h"
#include "harness/catalog/includes.h"
#include "harness/run/option_values.h"

static bool check_keys(const Options *options, GError **error) {
    FOR_EACH (option, option_table) {
        if (!option_is_key(option) || !option_is_given(option, options))
            continue;
        if (!option->joint && strings_count(*(GStrv *)option_member(option, options)) > 1)
            return fail(error, "--%s is given twice; an ops file holds several ops", option->name);
        g_autofree char *text = options_key(options, option->name);
        if (!*text && !g_str_equal(option->name, "flags"))
            return fail(error, "--%s has no value", option->name);
    }
    return true;
}

static const Option *first_op_key(const Options *options) {
    FOR_EACH (option, option_table)
        if (option->kind == OPTION_OP_KEY && option_is_given(option, options))
            return option;
    return NULL;
}

/* The stanza has those of the parameters that its texts mention. */
static void declare_parameters(Stanza *stanza, const char *texts, const Options *options) {
    g_auto(Settings) declarations = options_declarations(options);
    g_autoptr(GString) list = g_string_new(NULL);
    FOR_EACH (declaration, declarations)
        if (stanza_mentions(texts, declared_name(declaration->name)))
            g_string_append_printf(list, "%s%s=%s", list->len > 0 ? ", " : "", declaration->name,
                                   declaration->text);
    if (list->len > 0)
        stanza_set(stanza, KEY_PARAM, list->str);
}

static Stanza *write_out(const Options *options) {
    g_autofree char *name = options_key(options, options->name ? "name" : "kernel");
    Stanza *stanza = stanza_new(name ? name : "custom", "the command line");
    g_autofree char *folder = g_get_current_dir();
    stanza->from_command_line = true;
    stanza->group = g_strdup("custom");
    stanza->folder = g_utf8_make_valid(folder, -1);
    stanza_set(stanza, KEY_DTYPES, "float, integer, bool");
    g_autoptr(GString) texts = g_string_new(NULL);
    FOR_EACH (option, option_table) {
        if (option->kind != OPTION_OP_KEY || !option_is_given(option, options))
            continue;
        g_autofree char *text = options_key(options, option->name);
        const char *type = NULL;
        StanzaKey key = key_parse(option->name, &type, NULL);
        if (key != KEY_NONE)
            stanza_set(stanza, key, text);
        g_string_append_printf(texts, " %s", text);
    }
    declare_parameters(stanza, texts->str, options);
    return stanza;
}

/* Leaves `own` null if the options write out no op. */
static bool read_own_stanza(const Options *options, Stanza **own, GError **error) {
    const Option *first = first_op_key(options);
    if (!first)
        return true;
    if (!options->cuda && !options->source && !options->cpu)
        return fail(error, "--%s goes with --cuda or --source, which gives the code to measure",
                    first->name);
    if (!options->math)
        return fail(error, "--math is missing: give the formula, or the catalog op, that is due");
    *own = write_out(options);
    return true;
}

static bool apply_build_keys(const Options *options, const Stanzas *stanzas, GError **error) {
    g_autofree char *flags = options_key(options, "flags");
    g_autofree char *include = options_key(options, "include");
    g_autofree char *compute = options_key(options, "compute");
    g_autofree char *folder = g_get_current_dir();
    const BuildRequest request = {
        .flags = flags, .include = include, .compute = compute, .folder = folder};
    FOR_EACH (stanza, *stanzas)
        if (!stanza_add_build(*stanza, &request, error) || !includes_protect(*stanza, error))
            return false;
    return true;
}

/* The environment's flags are for nvcc, which compiles only what comes from files. */
static bool settle_fast_math(const Options *options, const Stanzas *stanzas, GError **error) {
    g_autofree char *from_environment = flags_take_from_environment(error);
    if (!from_environment)
        return false;
    FOR_EACH (stanza, *stanzas) {
        BuildRequest request = {.without_fast_math = options->without_fast_math};
        if (build_reads_files(&(*stanza)->build))
            request.flags = from_environment;
        if (!stanza_add_build(*stanza, &request, error)) {
            g_prefix_error(error, "NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS: ");
            return false;
        }
    }
    return true;
}

bool stanzas_choose(const Options *options, Stanzas *chosen, GError **error) {
    g_autoptr(Stanza) own = NULL;
    if (!check_keys(options, error) || !read_own_stanza(options, &own, error))
        return false;
    g_autoptr(Catalog) catalog = catalog_load(options->files, own, error);
    return catalog && catalog_select(catalog, options->names, own, chosen, error) &&
           apply_build_keys(options, chosen, error) && settle_fast_math(options, chosen, error);
}
