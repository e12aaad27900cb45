#include "harness/catalog/ops_file.h"

#include "base/input.h"

enum { MAX_OPS_FILE_MIB = 1 };

/* Keys are read in any case, and with - for _. */
static char *key_of(const char *line) {
    g_autofree char *written = g_strndup(line, strcspn(line, "="));
    return g_strdelimit(g_ascii_strdown(g_strstrip(written), -1), "-", '_');
}

/* Takes off quotes around all of a value. In `flags` they may instead enclose one flag that has
 * spaces in it, such as "-DNAME=unsigned int". */
static char *unquoted(StanzaKey key, const char *value) {
    if (*value != '"' && *value != '\'')
        return g_strdup(value);
    g_auto(GStrv) match = g_regex_split_simple("^(\"{3}|\"|')((?:(?!\\1).)*)\\1$", value, 0, 0);
    if (g_strv_length(match) < 3)
        return g_strdup(value);
    const char *inside = match[2];
    if (key == KEY_FLAGS && g_regex_match_simple("^-[DUI]\\S(?!.*\\s-[-A-Za-z])", inside, 0, 0))
        return g_strdup(value);
    return g_strstrip(g_strdup(inside));
}

/* Whether a line carries on the value of a key that is indented by `indent`. */
static bool continues(StanzaKey key, size_t indent, const char *line) {
    size_t own_indent = strspn(line, " \t");
    if (own_indent <= indent || line[own_indent] == '[')
        return false;
    if (!g_regex_match_simple("^\\s*[A-Za-z_][\\w.-]*\\s*=(?!=)", line, 0, 0))
        return true;
    /* A parameter's NAME=VALUE looks like a key's line. */
    g_autofree char *name = key_of(line);
    const char *type = NULL;
    return key == KEY_PARAM && key_parse(name, &type, NULL) == KEY_NONE;
}

static void add_piece(GString *value, const KeyRules *rules, const char *piece) {
    const char *comment = rules->is_code ? strstr(piece, "//") : NULL;
    g_autofree char *text = g_strndup(piece, comment ? (size_t)(comment - piece) : strlen(piece));
    if (!*g_strstrip(text))
        return;
    if (value->len > 0) {
        bool separated = strchr(",;=\"'", value->str[value->len - 1]) || strchr(",;\"'", *text);
        if (rules->separator && !separated)
            g_string_append_c(value, rules->separator);
        g_string_append_c(value, ' ');
    }
    g_string_append(value, text);
}

static bool is_blank(const char *line) {
    char first = line[strspn(line, " \t\f\v")];
    return !first || first == '#' || first == ';';
}

/* Reads the value that starts on lines[*at], and leaves `at` on its last line. It goes on after a
 * backslash, and on lines that are indented further than its key. */
static char *read_value(StanzaKey key, char **lines, int *at) {
    g_autoptr(GString) value = g_string_new(NULL);
    size_t indent = strspn(lines[*at], " \t");
    char *piece = strchr(lines[*at], '=') + 1;
    while (true) {
        bool escaped = g_str_has_suffix(g_strchomp(piece), "\\");
        if (escaped)
            piece[strlen(piece) - 1] = '\0';
        add_piece(value, &key_rules[key], piece);
        int next = *at + 1;
        while (lines[next] && is_blank(lines[next]))
            next++;
        if (!lines[next] || !(escaped || continues(key, indent, lines[next])))
            return unquoted(key, value->str);
        *at = next;
        piece = lines[next];
    }
}

static bool check_types(const Stanza *stanza, GError **error) {
    g_auto(GStrv) words = stanza_words(stanza, KEY_DTYPES);
    for (char **word = words; *word; word++)
        if (!key_is_type(*word))
            return fail(error, "'%s' is not a type", *word);
    return true;
}

/* `stanza` is null before the first header. */
static bool parse_entry(Stanza *stanza, char **lines, int *at, GError **error) {
    if (!strchr(lines[*at], '='))
        return fail(error, "expected '[name]' or 'key = value'; to go on with a value, indent the "
                           "line further than its key");
    g_autofree char *spelled = key_of(lines[*at]);
    const char *type = NULL;
    StanzaKey key = key_parse(spelled, &type, error);
    if (key == KEY_NONE)
        return false;
    if (!stanza)
        return fail(error, "'%s' comes before any '[name]'", spelled);
    if (stanza_entry(stanza, key, type))
        return fail(error, "'%s' is given twice", spelled);
    g_autofree char *value = read_value(key, lines, at);
    if (!*value)
        return fail(error, "'%s' has no value", spelled);
    stanza_set_typed(stanza, key, type, value);
    return key != KEY_DTYPES || check_types(stanza, error);
}

static char *group_of(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    char *extension = strrchr(name, '.');
    if (extension)
        *extension = '\0';
    return g_utf8_make_valid(name, -1);
}

static bool parse_header(Stanzas *stanzas, char *line, const char *path, const char *origin,
                         GError **error) {
    if (!g_str_has_suffix(line, "]"))
        return fail(error, "a stanza's name must end with ']', alone on its line");
    line[strlen(line) - 1] = '\0';
    const char *name = g_strstrip(line + 1);
    if (!*name)
        return fail(error, "the stanza has no name");
    g_autofree char *valid_origin = g_utf8_make_valid(origin, -1);
    Stanza *stanza = stanza_new(name, valid_origin);
    stanza->group = group_of(path);
    stanzas_take(stanzas, stanza);
    return true;
}

/* A line's end takes with it a comment, which starts at a # after a space. The text is
 * matched as bytes, or else GLib would check the rest of it for UTF-8 at each line. */
static GStrv split_lines(const char *text) {
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, "\u00a0", " ", 0);
    return g_regex_split_simple("(?:[ \t]#[^\r\n]*)?(?:\r\n|\r|\n|\\z)", spaced->str, G_REGEX_RAW,
                                0);
}

bool ops_file_parse(Stanzas *stanzas, const char *path, const char *text, GError **error) {
    size_t first = stanzas->count;
    g_auto(GStrv) lines = split_lines(text);
    for (int i = 0; lines[i]; i++) {
        if (is_blank(lines[i]))
            continue;
        char *start = lines[i] + strspn(lines[i], " \t\f\v");
        g_autofree char *origin = g_strdup_printf("%s:%d", path, i + 1);
        Stanza *current = stanzas->count > first ? stanzas->at[stanzas->count - 1] : NULL;
        bool parsed = *start == '[' ? parse_header(stanzas, g_strchomp(start), path, origin, error)
                                    : parse_entry(current, lines, &i, error);
        if (!parsed) {
            g_prefix_error(error, "%s: ", origin);
            return false;
        }
    }
    return stanzas->count > first || fail(error, "%s holds no stanza", path);
}

bool ops_file_read(Stanzas *stanzas, const char *path, GError **error) {
    size_t first = stanzas->count;
    g_autofree char *text = input_read(path, MAX_OPS_FILE_MIB, error);
    if (!text || !ops_file_parse(stanzas, path, text, error))
        return false;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *file = g_utf8_make_valid(absolute, -1);
    for (size_t i = first; i < stanzas->count; i++) {
        stanzas->at[i]->file = g_strdup(file);
        stanzas->at[i]->folder = g_path_get_dirname(file);
    }
    return true;
}
