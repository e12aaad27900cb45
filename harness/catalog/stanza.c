#include "harness/catalog/stanza.h"

#include "base/input.h"

/* Those before FIRST_TYPED_KEY are the same for all types. */
// clang-format off
static const char *const keys[] = {
    "aliases", "groups", "dtypes", "chain", "include", "flags", "arch", "compute", "source", "kernel", "args", "block",
    "multiple", "param", "math", "cuda", "intrinsic", "cpu", "typical", "hard", "bound", "intrinsic_bound", "fast_math_bound",
    "opencl", "max_ulp", "rtol", "atol", "tolerance", "allow", "waive", NULL};
// clang-format on
enum { FIRST_TYPED_KEY = 13 };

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

bool stanza_mentions(const char *text, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strconcat("\\b", escaped, "\\b", NULL);
    return text && g_regex_match_simple(pattern, text, 0, 0);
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

/* Keys are read in any case, and with - for _. */
static char *key_of(const char *line) {
    g_autofree char *written = g_strndup(line, strcspn(line, "="));
    return g_strdelimit(g_ascii_strdown(g_strstrip(written), -1), "-", '_');
}

/* Whether a key, with or without a type, is one of the words of a list that has a space after each.
 */
static bool key_is_among(const char *key, const char *list) {
    size_t length = strcspn(key, ".");
    for (; *list; list = strchr(list, ' ') + 1)
        if (strncmp(list, key, length) == 0 && list[length] == ' ')
            return true;
    return false;
}

/* Takes off quotes around all of a value. In `flags` they may instead hold one flag that has spaces
 * in it, such as "-DNAME=unsigned int". */
static char *unquoted(const char *key, const char *value) {
    if (*value != '"' && *value != '\'')
        return g_strdup(value);
    g_auto(GStrv) parts = g_regex_split_simple("^(\"{3}|\"|')((?:(?!\\1).)*)\\1$", value, 0, 0);
    if (g_strv_length(parts) < 3 ||
        (key_is_among(key, "flags ") &&
         g_regex_match_simple("^-[DUI]\\S(?!.*\\s-[-A-Za-z])", parts[2], 0, 0)))
        return g_strdup(value);
    return g_strstrip(g_strdup(parts[2]));
}

/* Whether a line carries on the value of a key that is indented by `indent`. */
static bool continues(const char *key, size_t indent, const char *line) {
    size_t own_indent = strspn(line, " \t");
    if (own_indent <= indent || line[own_indent] == '[')
        return false;
    g_autofree char *own_key = key_of(line);
    return !g_regex_match_simple("^\\s*[A-Za-z_][\\w.-]*\\s*=(?!=)", line, 0, 0) ||
           (key_is_among(key, "param ") && !is_key(own_key));
}

/* A line break parts the items of a list, as its separator does. A // comment ends with its line.
 */
static void add_piece(GString *value, const char *key, const char *piece) {
    const char *comment = key_is_among(key, "cuda intrinsic cpu ") ? strstr(piece, "//") : NULL;
    g_autofree char *text = g_strndup(piece, comment ? (size_t)(comment - piece) : strlen(piece));
    char separator = key_is_among(key, "waive ") ? ';' : ',';
    if (!*g_strstrip(text))
        return;
    if (value->len > 0 && key_is_among(key, "param include chain args waive ") &&
        !strchr(",;=\"'", value->str[value->len - 1]) && !strchr(",;\"'", *text))
        g_string_append_c(value, separator);
    g_string_append_printf(value, "%s%s", value->len > 0 ? " " : "", text);
}

static bool is_blank(const char *line) {
    char first = line[strspn(line, " \t\f\v")];
    return !first || first == '#' || first == ';';
}

/* Reads the value that starts on lines[*at], and leaves `at` on its last line. It goes on after a
 * backslash, and on lines that are indented further than its key. */
static char *read_value(const char *key, char **lines, int *at) {
    g_autoptr(GString) value = g_string_new(NULL);
    size_t indent = strspn(lines[*at], " \t");
    for (char *piece = strchr(lines[*at], '=') + 1;; piece = lines[*at]) {
        bool escaped = g_str_has_suffix(g_strchomp(piece), "\\");
        if (escaped)
            piece[strlen(piece) - 1] = '\0';
        add_piece(value, key, piece);
        int next = *at + 1;
        while (lines[next] && is_blank(lines[next]))
            next++;
        if (!lines[next] || !(escaped || continues(key, indent, lines[next])))
            return unquoted(key, value->str);
        *at = next;
    }
}

static bool parse_setting(json_t *stanza, char **lines, int *at, GError **error) {
    if (!strchr(lines[*at], '='))
        return fail(error, "expected '[name]' or 'key = value'; to go on with a value, indent the "
                           "line further than its key");
    g_autofree char *key = key_of(lines[*at]);
    if (!is_key(key)) {
        g_autofree char *known = g_strjoinv(", ", (char **)keys);
        return fail(error, "unknown key '%s'; the keys are: %s", key, known);
    }
    if (!stanza)
        return fail(error, "'%s' comes before any '[name]'", key);
    if (json_object_get(stanza, key))
        return fail(error, "'%s' is given twice", key);
    g_autofree char *value = read_value(key, lines, at);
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
    g_autoptr(json_t) stanzas = json_array();
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u00a0", " ", 0);
    /* A line's end takes with it a comment, which starts at a # after a space. */
    g_auto(GStrv) lines =
        g_regex_split_simple("(?:[ \t]#[^\r\n]*)?(?:\r\n|\r|\n|\\z)", plain->str, 0, 0);
    for (int i = 0; lines[i]; i++) {
        if (is_blank(lines[i]))
            continue;
        char *start = lines[i] + strspn(lines[i], " \t\f\v");
        g_autofree char *origin = g_strdup_printf("%s:%d", path, i + 1);
        json_t *current = json_array_get(stanzas, json_array_size(stanzas) - 1);
        if (!(*start == '[' ? parse_header(stanzas, g_strchomp(start), group, origin, error)
                            : parse_setting(current, lines, &i, error))) {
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
    g_autofree char *text = input_read(path, STANZA_MAX_FILE_MIB, error);
    json_t *stanzas = text ? stanzas_parse(path, text, error) : NULL;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    for (size_t i = 0; i < json_array_size(stanzas); i++)
        json_object_update_new(json_array_get(stanzas, i),
                               json_pack("{so so}", "folder", json_from_bytes(folder), "file",
                                         json_from_bytes(absolute)));
    return stanzas;
}
