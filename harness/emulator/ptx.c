#include "harness/emulator/ptx.h"

#include "base/bits.h"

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

/* A token's line stands just before its text. */
static char *token_new(const char *text, size_t length, unsigned line) {
    char *block = g_malloc0(sizeof line + length + 1);
    memcpy(block, &line, sizeof line);
    return memcpy(block + sizeof line, text, length);
}

static void token_free(void *token) {
    g_free((char *)token - sizeof(unsigned));
}

unsigned cursor_line(const PtxCursor *cursor) {
    return ((const unsigned *)*cursor->token)[-1];
}

GPtrArray *ptx_tokens(const char *text, GError **error) {
    if (strlen(text) > PTX_MAX_BYTES) {
        error_set(error, "the PTX is larger than %d MiB", PTX_MAX_BYTES >> 20);
        return NULL;
    }
    GPtrArray *tokens = g_ptr_array_new_with_free_func(token_free);
    unsigned line = 1;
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
            g_ptr_array_add(tokens, token_new(at, (size_t)(end - at), line));
        }
        for (; at < end; at++)
            line += *at == '\n';
    }
    g_ptr_array_add(tokens, token_new("", 0, line));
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

PtxType ptx_type(const char *word) {
    static const char *const widths[] = {"8", "16", "32", "64"};
    if (g_str_equal(word, "pred"))
        return (PtxType){'p', 4, false};
    if (g_str_equal(word, "f16x2") || g_str_equal(word, "bf16x2"))
        return (PtxType){'b', 4, false};
    if (g_str_equal(word, "bf16"))
        return (PtxType){'f', 2, true};
    for (unsigned i = 0; *word && strchr("busf", *word) && i < G_N_ELEMENTS(widths); i++)
        if (g_str_equal(word + 1, widths[i]))
            return (PtxType){*word, 1U << i, false};
    return (PtxType){0};
}

char *ptx_type_name(PtxType type) {
    return g_strdup_printf("%s%c%u", type.brain ? "b" : "", type.kind, 8 * type.size);
}

bool cursor_at_number(const PtxCursor *cursor) {
    return *cursor_peek(cursor) == '-' || g_ascii_isdigit(*cursor_peek(cursor));
}

static uint64_t real_bits(double value, PtxType type) {
    return type.size == 8 ? double_bits(value) : float_bits((float)value);
}

bool cursor_number(PtxCursor *cursor, PtxType type, uint64_t *bits) {
    bool negative = cursor_accept(cursor, "-");
    const char *word = cursor_next(cursor);
    char form = word[0] == '0' ? g_ascii_tolower(word[1]) : '\0';
    char *end = NULL;
    if (form == 'f' || form == 'd') {
        unsigned size = form == 'f' ? 4 : 8;
        *bits = g_ascii_strtoull(word + 2, &end, 16) ^ (uint64_t)negative << (8 * size - 1);
        if (size != type.size)
            *bits = real_bits(size == 4 ? (double)bits_float((uint32_t)*bits) : bits_double(*bits),
                              type);
    } else if (strchr(word, '.')) {
        *bits = real_bits((negative ? -1 : 1) * g_ascii_strtod(word, &end), type);
    } else {
        *bits = g_ascii_strtoull(word, &end, 0);
        *bits = negative ? -*bits : *bits;
        end += *end == 'U';
        if (type.kind == 'p' && *bits)
            *bits = UINT64_MAX;
    }
    return (end != word && !*end) || fail(cursor->error, "'%s' in the PTX is not a number", word);
}

bool cursor_declaration(PtxCursor *cursor, Declaration *declaration) {
    enum { LARGEST = 1 << 24 };
    *declaration = (Declaration){0};
    while (*cursor_peek(cursor) == '.') {
        const char *word = cursor_next(cursor);
        if (g_str_equal(word, ".align"))
            cursor_next(cursor);
        else if (ptx_type(word + 1).kind)
            declaration->type = ptx_type(word + 1);
        else if (!g_str_has_prefix(word, ".ptr") && !g_str_equal(word, ".global"))
            return fail(cursor->error, "the emulator does not know the PTX attribute '%s'", word);
    }
    declaration->name = cursor_next(cursor);
    uint64_t count = 1;
    if (cursor_accept(cursor, "[") &&
        !(cursor_number(cursor, ptx_type("u64"), &count) && cursor_expect(cursor, "]")))
        return false;
    declaration->size = count * declaration->type.size;
    return (count <= LARGEST && declaration->size > 0) ||
           fail(cursor->error, "'%s' in the PTX has no usable size", declaration->name);
}
