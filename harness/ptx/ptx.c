#include "harness/ptx/ptx.h"

static bool is_word_part(char character) {
    return g_ascii_isalnum(character) || (character && strchr("_$%.", character));
}

static bool is_directive(const char *text, const char *name) {
    return strncmp(text, name, strlen(name)) == 0 && g_ascii_isspace(text[strlen(name)]);
}

static const char *past(const char *text, const char *closer) {
    const char *found = strstr(text, closer);
    return found ? found + strlen(closer) : text + strlen(text);
}

GPtrArray *ptx_tokens(const char *text, GError **error) {
    if (strlen(text) > PTX_MAX_BYTES) {
        error_set(error, "the PTX is larger than %d MiB", PTX_MAX_BYTES >> 20);
        return NULL;
    }
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = text; *at;) {
        const char *end = at + 1;
        /* These two directives end with their line, and only serve debuggers. */
        if ((at[0] == '/' && at[1] == '/') || is_directive(at, ".loc") ||
            is_directive(at, ".file")) {
            end = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            end = past(at + 2, "*/");
        } else if (!g_ascii_isspace(*at)) {
            if (*at == '"')
                end = past(end, "\"");
            while (is_word_part(*at) && (is_word_part(*end) || (end[0] == ':' && end[1] == ':')))
                end += *end == ':' ? 2 : 1;
            g_ptr_array_add(tokens, g_strndup(at, (size_t)(end - at)));
        }
        at = end;
    }
    g_ptr_array_add(tokens, g_strdup(""));
    return tokens;
}

const char *cursor_peek(const PtxCursor *cursor) {
    return *cursor->token;
}

bool cursor_at_end(const PtxCursor *cursor) {
    return **cursor->token == '\0';
}

const char *cursor_next(PtxCursor *cursor) {
    return cursor_at_end(cursor) ? "" : *cursor->token++;
}

bool cursor_accept(PtxCursor *cursor, const char *token) {
    if (!g_str_equal(cursor_peek(cursor), token))
        return false;
    cursor_next(cursor);
    return true;
}

bool cursor_expect(PtxCursor *cursor, const char *token) {
    return cursor_accept(cursor, token) ||
           fail(cursor->error, "expected '%s' in the PTX, not '%s'", token, cursor_peek(cursor));
}

void cursor_skip_statement(PtxCursor *cursor) {
    for (int depth = 0; !cursor_at_end(cursor);) {
        char mark = *cursor_next(cursor);
        depth += (mark == '{') - (mark == '}');
        if (depth <= 0 && (mark == ';' || mark == '}'))
            return;
    }
}

/* Its kind is 0 if the word is no type that a parameter can have. */
static PtxType type_named(const char *word) {
    static const char *const widths[] = {"8", "16", "32", "64", "128"};
    if (g_str_equal(word, "f16x2") || g_str_equal(word, "bf16x2"))
        return (PtxType){'b', 4};
    if (g_str_equal(word, "bf16"))
        return (PtxType){'f', 2};
    for (unsigned i = 0; *word && strchr("busf", *word) && i < G_N_ELEMENTS(widths); i++)
        if (g_str_equal(word + 1, widths[i]))
            return (PtxType){*word, 1U << i};
    return (PtxType){0};
}

bool cursor_declaration(PtxCursor *cursor, Declaration *declaration) {
    enum { LARGEST = 1 << 24 };
    *declaration = (Declaration){0};
    while (*cursor_peek(cursor) == '.') {
        const char *word = cursor_next(cursor);
        if (g_str_has_suffix(word, ".align"))
            cursor_next(cursor);
        else if (type_named(word + 1).kind)
            declaration->type = type_named(word + 1);
        else if (!g_str_has_prefix(word, ".ptr") && !g_str_equal(word, ".global"))
            return fail(cursor->error, "ulpscope cannot pass a parameter that is '%s'", word);
    }
    declaration->name = cursor_next(cursor);
    uint64_t count = 1;
    if (cursor_accept(cursor, "[")) {
        count = g_ascii_strtoull(cursor_next(cursor), NULL, 0);
        if (!cursor_expect(cursor, "]"))
            return false;
    }
    declaration->size = count * declaration->type.size;
    return (count <= LARGEST && declaration->size > 0) ||
           fail(cursor->error, "'%s' in the PTX has no usable size", declaration->name);
}
