#include "harness/catalog/stanza.h"

#include <errno.h>

/* Those before FIRST_TYPED_KEY are the same for all types. */
static const char *const keys[] = {"aliases",
                                   "groups",
                                   "dtypes",
                                   "chain",
                                   "param",
                                   "math",
                                   "cuda",
                                   "intrinsic",
                                   "cpu",
                                   "typical",
                                   "hard",
                                   "bound",
                                   "intrinsic_bound",
                                   "fast_math_bound",
                                   NULL};
enum { FIRST_TYPED_KEY = 4 };

static bool is_type(const char *word) {
    const Format *format = formats;
    while (format->name && !format_is_called(format, word))
        format++;
    return format->name != NULL;
}

static bool is_key(const char *key) {
    g_auto(GStrv) parts = g_strsplit(key, ".", 2);
    return parts[0] &&
           (parts[1] ? g_strv_contains(keys + FIRST_TYPED_KEY, parts[0]) && is_type(parts[1])
                     : g_strv_contains(keys, key));
}

GStrv stanza_words(const json_t *stanza, const char *key) {
    const char *list = json_text(stanza, key);
    return g_regex_split_simple("[,\\s]+", list ? list : "", 0, 0);
}

bool stanza_has_type(const json_t *stanza, const Format *format) {
    g_auto(GStrv) words = stanza_words(stanza, "dtypes");
    bool found = !words[0] && format_is_float(format);
    for (char **word = words; *word; word++)
        found |= format_is_called(format, *word);
    return found;
}

static bool check_types(const json_t *stanza, GError **error) {
    g_auto(GStrv) words = stanza_words(stanza, "dtypes");
    for (char **word = words; *word; word++)
        if (!is_type(*word))
            return fail(error, "'%s' is not a type", *word);
    return true;
}

static bool parse_header(json_t *stanzas, char *line, const char *group, const char *origin,
                         GError **error) {
    if (!g_str_has_suffix(line, "]"))
        return fail(error, "a stanza's name must end with ']', alone on its line");
    line[strlen(line) - 1] = '\0';
    const char *name = g_strstrip(line + 1);
    if (!*name)
        return fail(error, "the stanza has no name");
    json_array_append_new(stanzas,
                          json_pack("{ss so so}", "name", name, "group", json_from_bytes(group),
                                    "origin", json_from_bytes(origin)));
    return true;
}

static bool parse_setting(json_t *stanza, char *line, GError **error) {
    char *equals = strchr(line, '=');
    if (!equals)
        return fail(error, "expected '[name]' or 'key = value'");
    *equals = '\0';
    const char *key = g_strstrip(line);
    const char *value = g_strstrip(equals + 1);
    if (!is_key(key)) {
        g_autofree char *known = g_strjoinv(", ", (char **)keys);
        return fail(error, "unknown key '%s'; the keys are: %s", key, known);
    }
    if (!stanza)
        return fail(error, "'%s' comes before any '[name]'", key);
    if (json_object_get(stanza, key))
        return fail(error, "'%s' is given twice", key);
    if (!*value)
        return fail(error, "'%s' has no value", key);
    json_object_set_new(stanza, key, json_string(value));
    return check_types(stanza, error);
}

json_t *stanzas_parse(const char *path, const char *text, GError **error) {
    g_autofree char *group = g_path_get_basename(path);
    char *extension = strrchr(group, '.');
    if (extension)
        *extension = '\0';
    const char byte_order_mark[] = "\xef\xbb\xbf";
    if (g_str_has_prefix(text, byte_order_mark))
        text += strlen(byte_order_mark);

    g_autoptr(json_t) stanzas = json_array();
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00a0", " ", 0);
    /* A line's end takes with it a comment, which starts at a # after a space. */
    g_auto(GStrv) lines =
        g_regex_split_simple("(?:[ \t]#[^\r\n]*)?(?:\r\n|\r|\n|\\z)", plain->str, 0, 0);
    for (int i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        if (!*line || *line == '#' || *line == ';')
            continue;
        g_autofree char *origin = g_strdup_printf("%s:%d", path, i + 1);
        json_t *current = json_array_get(stanzas, json_array_size(stanzas) - 1);
        if (!(*line == '[' ? parse_header(stanzas, line, group, origin, error)
                           : parse_setting(current, line, error))) {
            g_prefix_error(error, "%s: ", origin);
            return NULL;
        }
    }
    if (json_array_size(stanzas) == 0) {
        error_set(error, "%s holds no stanza", path);
        return NULL;
    }
    return g_steal_pointer(&stanzas);
}

json_t *stanzas_read(const char *path, GError **error) {
    g_autofree char *text = g_malloc0(STANZA_MAX_FILE_BYTES + 2);
    FILE *file = fopen(path, "r");
    size_t length = file ? fread(text, 1, STANZA_MAX_FILE_BYTES + 1, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);

    if (cause)
        error_set(error, "cannot read %s: %s", path, g_strerror(cause));
    else if (length > STANZA_MAX_FILE_BYTES)
        error_set(error, "%s is larger than an ops file may be (1 MiB)", path);
    else if (!g_utf8_validate_len(text, length, NULL))
        error_set(error, "%s is not UTF-8 text; save it as UTF-8", path);
    else
        return stanzas_parse(path, text, error);
    return NULL;
}
