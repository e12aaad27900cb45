#include "model/options.h"

#include "base/strings.h"
#include "model/schema.h"

#include <inttypes.h>

#define OPTION_ENTRY(member, ...) {offsetof(Options, member), __VA_ARGS__},
static const Option all_options[] = {OPTIONS(OPTION_ENTRY)};

const OptionTable option_table = {all_options, G_N_ELEMENTS(all_options)};

static bool takes_one_text(const Option *option) {
    return option->kind == OPTION_TEXT || option->kind == OPTION_PATH;
}

bool option_is_given(const Option *option, const Options *options) {
    const void *member = option_member(option, options);
    if (option->kind == OPTION_FLAG)
        return *(const gboolean *)member;
    if (takes_one_text(option))
        return *(char *const *)member != NULL;
    return strings_count(*(const GStrv *)member) > 0;
}

static char *joined_key(const Option *option, const Options *options) {
    GStrv values = *(GStrv *)option_member(option, options);
    return values ? g_strstrip(g_strjoinv(option->joint, values)) : NULL;
}

GStrv option_values(const Option *option, const Options *options) {
    if (!option_is_given(option, options))
        return NULL;
    const void *member = option_member(option, options);
    GStrv values = NULL;
    if (takes_one_text(option))
        strings_take(&values, g_strdup(*(char *const *)member));
    else if (option_is_key(option))
        strings_take(&values, joined_key(option, options));
    else
        values = g_strdupv(*(const GStrv *)member);
    return values;
}

char *options_key(const Options *options, const char *name) {
    FOR_EACH (option, option_table)
        if (option_is_key(option) && g_str_equal(option->name, name))
            return joined_key(option, options);
    return NULL;
}

/* How the member is freed and copied. */
static const Type *member_type(const Option *option) {
    static const Type gboolean_type = {.size = sizeof(gboolean)};
    if (option->kind == OPTION_FLAG)
        return &gboolean_type;
    return takes_one_text(option) ? &text_type : &texts_type;
}

static json_t *write_option(const Option *option, const Options *options, Cursor *cursor) {
    if (option->kind == OPTION_FLAG)
        return json_true();
    if (option_is_key(option)) {
        g_autofree char *text = joined_key(option, options);
        return text_type.write(&text_type, &text, cursor);
    }
    const Type *type = member_type(option);
    return type->write(type, option_member(option, options), cursor);
}

static WRITE(stored_options_write) {
    const Options *options = value;
    json_t *object = json_object();
    json_t *names = texts_type.write(&texts_type, &options->names, cursor);
    json_object_set_new(object, "ops", names ? names : json_array());
    for (int place = 1; place <= (int)option_table.count; place++)
        FOR_EACH (option, option_table)
            if (option->stored == place && option_is_given(option, options))
                json_object_set_new(object, option->name, write_option(option, options, cursor));
    return object;
}

static bool read_option(const Option *option, const json_t *json, void *member, Cursor *cursor) {
    if (option->kind == OPTION_FLAG) {
        bool flag = false;
        bool read = flag_type.read(&flag_type, json, &flag, cursor);
        *(gboolean *)member = flag;
        return read;
    }
    if (option_is_key(option)) {
        GStrv values = *(GStrv *)member = g_new0(char *, 2);
        return text_type.read(&text_type, json, &values[0], cursor);
    }
    const Type *type = member_type(option);
    return type->read(type, json, member, cursor);
}

static bool has_value(const json_t *member) {
    bool is_empty_list = json_is_array(member) && json_array_size(member) == 0;
    return member && !json_is_null(member) && !is_empty_list;
}

static READ(stored_options_read) {
    Options *options = value;
    if (!json_is_object(json))
        return schema_reject(cursor, "is not an object");
    const json_t *names = json_object_get(json, "ops");
    if (has_value(names) && !texts_type.read(&texts_type, names, &options->names, cursor))
        return schema_within_member(cursor, "ops");
    FOR_EACH (option, option_table) {
        const json_t *member = json_object_get(json, option->name);
        if (option->stored && has_value(member) &&
            !read_option(option, member, option_member(option, options), cursor))
            return schema_within_member(cursor, option->name);
    }
    return true;
}

static void stored_options_clear([[maybe_unused]] const Type *type, void *value) {
    Options *options = value;
    FOR_EACH (option, option_table)
        model_clear(member_type(option), option_member(option, options));
    g_strfreev(options->names);
    g_strfreev(options->left_out);
}

static void stored_options_deepen([[maybe_unused]] const Type *type, void *value) {
    Options *options = value;
    const Options original = *options;
    FOR_EACH (option, option_table)
        model_copy(member_type(option),
                   option_member(option, options),
                   option_member(option, &original));
    options->names = g_strdupv(original.names);
    options->left_out = g_strdupv(original.left_out);
}

const Type stored_options_type = {sizeof(Options), METHODS_OF(stored_options), .of = NULL};

bool options_have_stored(const Options *options) {
    FOR_EACH (option, option_table)
        if (option->stored && option_is_given(option, options))
            return true;
    return strings_count(options->names) > 0;
}

bool options_have_budget(const Options *options) {
    FOR_EACH (option, option_table)
        if (option->scope == SCOPE_TOLERANCE && option_is_given(option, options))
            return true;
    return false;
}

static bool is_settled(const Option *option, const Options *options) {
    if (option->group == GROUP_NONE)
        return option_is_given(option, options);
    FOR_EACH (other, option_table)
        if (other->group == option->group && option_is_given(other, options))
            return true;
    return false;
}

void options_fill_in(Options *options, const Options *stored) {
    const Options typed = *options;
    FOR_EACH (option, option_table) {
        bool applies = option->stored && (option->kind != OPTION_OP_KEY || typed.source);
        if (applies && !is_settled(option, &typed) && option_is_given(option, stored))
            model_copy(member_type(option),
                       option_member(option, options),
                       option_member(option, stored));
    }
}

/* Each of the words once, in the order in which they first come. */
static GStrv distinct(const char *const *words, size_t count) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (size_t i = 0; i < count; i++)
        if (g_hash_table_add(seen, (char *)words[i]))
            g_strv_builder_add(kept, words[i]);
    return g_strv_builder_end(kept);
}

GStrv option_list_words(const char *list) {
    g_auto(GStrv) words = g_strsplit(*list ? list : " ", ",", 0);
    for (char **word = words; *word; word++)
        g_strstrip(*word);
    return distinct((const char *const *)words, g_strv_length(words));
}

static void infer_keys(Options *options, const Rows *rows) {
    g_autofree const char **ops = g_new(const char *, rows->count);
    g_autofree const char **dtypes = g_new(const char *, rows->count);
    g_autofree const char **variants = g_new(const char *, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        ops[i] = rows->at[i].key.op;
        dtypes[i] = rows->at[i].key.format->name;
        variants[i] = rows->at[i].key.variant;
    }
    g_auto(GStrv) each_dtype = distinct(dtypes, rows->count);
    g_auto(GStrv) each_variant = distinct(variants, rows->count);
    options->names = distinct(ops, rows->count);
    options->dtypes = strings_join(each_dtype, ",");
    options->variants = strings_join(each_variant, ",");
}

Options options_infer(const Results *results) {
    const Selection *selection = &results->selection;
    Options options = {.exhaustive = selection->exhaustive,
                       .range = g_strdup(selection->range),
                       .without_fast_math = results->advised && results->method > METHOD_FIRST};
    infer_keys(&options, &results->rows);
    if (strings_count(selection->at) > 0)
        options.points = g_strdupv(selection->at);
    if (selection->samples.value != 0)
        options.samples = g_strdup_printf("%" PRIu64, selection->samples.value);
    if (selection->seed != 0)
        options.seed = g_strdup_printf("%" PRIu64, selection->seed);
    FOR_EACH (setting, selection->params)
        strings_take(&options.parameters, g_strconcat(setting->name, "=", setting->text, NULL));
    return options;
}
