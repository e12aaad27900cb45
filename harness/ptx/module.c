#include "harness/ptx/module.h"

/* Notes where a function with a body starts, and moves past it. */
static void index_function(Module *module, PtxCursor *cursor) {
    char *const *start = cursor->token;
    if (cursor_accept(cursor, "("))
        while (!cursor_at_end(cursor) && !cursor_accept(cursor, ")"))
            cursor_next(cursor);
    char *name = *cursor->token;
    cursor_skip_statement(cursor);
    if (*cursor->token[-1] == '}')
        g_hash_table_insert(module->functions, name, (void *)start);
}

bool module_read(Module *module, const char *ptx, GError **error) {
    *module = (Module){ptx_tokens(ptx, error), g_hash_table_new(g_str_hash, g_str_equal)};
    if (!module->tokens)
        return false;
    for (PtxCursor cursor = {(char *const *)module->tokens->pdata, error};
         !cursor_at_end(&cursor);) {
        const char *word = cursor_next(&cursor);
        if (g_str_equal(word, ".entry") || g_str_equal(word, ".func"))
            index_function(module, &cursor);
    }
    return true;
}

void module_clear(Module *module) {
    g_clear_pointer(&module->tokens, g_ptr_array_unref);
    g_clear_pointer(&module->functions, g_hash_table_unref);
}

bool module_open_kernel(const Module *module, const char *kernel, PtxCursor *cursor,
                        GArray *parameters) {
    /* The most that CUDA allows. */
    enum { MAX_BYTES = 32764 };
    cursor->token = g_hash_table_lookup(module->functions, kernel);
    if (!cursor->token)
        return fail(cursor->error, "the PTX has no kernel named '%s'", kernel);
    if (!cursor_expect(cursor, kernel) || !cursor_expect(cursor, "("))
        return false;
    for (size_t total = 0; !cursor_accept(cursor, ")");) {
        Declaration declaration;
        if ((total > 0 && !cursor_expect(cursor, ",")) || !cursor_expect(cursor, ".param") ||
            !cursor_declaration(cursor, &declaration))
            return false;
        total += declaration.size;
        if (total > MAX_BYTES)
            return fail(cursor->error, "the kernel's parameters are larger than %d bytes",
                        MAX_BYTES);
        g_array_append_val(parameters, declaration);
    }
    return true;
}

static void count_one(Census *counts, const char *mnemonic) {
    FOR_EACH (known, *counts) {
        if (g_str_equal(known->mnemonic, mnemonic)) {
            known->count++;
            return;
        }
    }
    LIST_ADD(*counts, (MnemonicCount){mnemonic, 1});
}

/* A mnemonic is the first word of a statement, after any label and guard. */
static void count_instructions(const Module *module, char *const *start, Census *counts,
                               GPtrArray *pending) {
    PtxCursor cursor = {start, NULL};
    while (!cursor_at_end(&cursor) && !cursor_accept(&cursor, "{"))
        cursor_next(&cursor);
    for (int depth = 1; depth > 0 && !cursor_at_end(&cursor);) {
        const char *word = cursor_next(&cursor);
        depth += (*word == '{') - (*word == '}');
        if (*word == '@') {
            cursor_accept(&cursor, "!");
            cursor_next(&cursor);
        }
        if (strchr("{}@;", *word) || cursor_accept(&cursor, ":"))
            continue;
        if (g_ascii_islower(*word))
            count_one(counts, word);
        while (!cursor_at_end(&cursor) && !cursor_accept(&cursor, ";")) {
            const char *operand = cursor_next(&cursor);
            if (g_hash_table_contains(module->functions, operand))
                g_ptr_array_add(pending, (void *)operand);
        }
    }
}

Census module_census(const Module *module, const char *kernel) {
    Census counts = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (void *)kernel);
    for (guint i = 0; i < pending->len; i++) {
        char *const *start = g_hash_table_lookup(module->functions, pending->pdata[i]);
        if (start && g_hash_table_add(seen, pending->pdata[i]))
            count_instructions(module, start, &counts, pending);
    }
    return counts;
}
