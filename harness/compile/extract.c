#include "harness/compile/extract.h"

#include "harness/compile/source.h"
#include "harness/ptx/ptx.h"

/* A variable, a function, or a function's declaration. */
typedef struct {
    char *const *first, *const *end; /* its tokens */
    const char *name;                /* empty if it has none */
    bool is_function, is_kernel, is_declaration;
} Statement;

/* The first statement is the module's version, target and address size. */
typedef struct {
    GPtrArray *tokens;
    LIST_OF(Statement) statements;
} Outline;

static void outline_clear(Outline *outline) {
    g_clear_pointer(&outline->tokens, g_ptr_array_unref);
    g_free(outline->statements.at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outline, outline_clear)

/* Its name is the first identifier outside parentheses. */
static Statement read_statement(PtxCursor *cursor) {
    Statement statement = {.first = cursor->token, .name = ""};
    cursor_skip_statement(cursor);
    cursor_accept(cursor, ";");
    statement.end = cursor->token;
    int depth = 0;
    for (char *const *token = statement.first; token < statement.end; token++) {
        depth += (**token == '(') - (**token == ')');
        statement.is_kernel |= g_str_equal(*token, ".entry");
        statement.is_function |= statement.is_kernel || g_str_equal(*token, ".func");
        if (depth == 0 && (g_ascii_isalpha(**token) || **token == '_' || **token == '$')) {
            statement.name = *token;
            break;
        }
    }
    statement.is_declaration = statement.is_function && *statement.end[-1] == ';';
    return statement;
}

/* Refuses debugging information, which is not divided by function. */
static bool outline_read(Outline *outline, const char *ptx) {
    outline->tokens = strstr(ptx, "\t.loc\t") ? NULL : ptx_tokens(ptx, NULL);
    if (!outline->tokens)
        return false;
    char *const *start = (char *const *)outline->tokens->pdata;
    PtxCursor cursor = {start, NULL};
    while (!cursor_at_end(&cursor) && !cursor_accept(&cursor, ".address_size"))
        cursor_next(&cursor);
    cursor_next(&cursor);
    LIST_ADD(outline->statements, (Statement){.first = start, .end = cursor.token, .name = ""});
    while (!cursor_at_end(&cursor))
        LIST_ADD(outline->statements, read_statement(&cursor));
    return true;
}

static const Statement *find_definition(const Outline *outline, const char *name) {
    FOR_EACH (statement, outline->statements) {
        if (!statement->is_declaration && g_str_equal(statement->name, name))
            return statement;
    }
    return NULL;
}

/* The length of a word without the number that the compiler gave it, by counting through the
 * module. Where that is only a part of the word, `rest` gets what follows. */
static size_t stem_length(const char *word, const char **rest) {
    static const char *const stems[] = {"$L__BB",        "LBB",        "BB",
                                        "__local_depot", "prototype_", "__unnamed_"};
    *rest = "";
    if (g_str_has_prefix(word, "$str$"))
        return strlen("$str");
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        size_t length = strlen(stems[i]);
        if (g_str_has_prefix(word, stems[i]) && g_ascii_isdigit(word[length])) {
            *rest = word + length + strspn(word + length, "0123456789");
            return length;
        }
    }
    return strlen(word);
}

/* A string's name means another string in another module. */
static bool is_string(const char *name) {
    return g_str_has_prefix(name, "$str") || g_str_has_prefix(name, "__unnamed_");
}

static char *without_numbering(const Statement *statement) {
    GString *text = g_string_new(NULL);
    for (char *const *token = statement->first; token < statement->end; token++) {
        const char *rest = NULL;
        g_string_append_len(text, *token, (gssize)stem_length(*token, &rest));
        g_string_append_c(g_string_append(text, rest), ' ');
    }
    return g_string_free(text, FALSE);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *extract_canonical(const char *ptx) {
    g_auto(Outline) outline = {0};
    if (!outline_read(&outline, ptx))
        return NULL;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (statement, outline.statements) {
        if (!statement->is_declaration)
            g_ptr_array_add(texts, without_numbering(statement));
    }
    g_ptr_array_sort(texts, compare_texts);
    g_ptr_array_add(texts, NULL);
    return g_strjoinv("\n", (char **)texts->pdata);
}

/* The kernel that the pointer with this index points at, or NULL. */
static const char *pointed_at(const Outline *group, size_t index) {
    g_autofree char *name = g_strdup_printf(SOURCE_POINTER "_%zu", index);
    const Statement *pointer = find_definition(group, name);
    const Statement *target = pointer ? find_definition(group, pointer->end[-2]) : NULL;
    return target && target->is_kernel ? target->name : NULL;
}

/* Whether the entry is that of a function with this very name, and no template. A macro could stand
 * for an instance of one. In a mangled name, a template's arguments start with an I. */
static bool is_ordinary_function(const char *entry, const char *typed) {
    const char *colon = strrchr(typed, ':');
    const char *name = colon ? colon + 1 : typed;
    g_autofree char *mangled = g_strdup_printf("%zu%s", strlen(name), name);
    const char *found = strstr(entry, mangled);
    return g_str_equal(entry, name) || (found && found[strlen(mangled)] != 'I');
}

static bool points_at_kernels(const Outline *group, char *const *names, bool templates_allowed) {
    for (size_t i = 0; names[i]; i++) {
        const char *entry = pointed_at(group, i);
        if (!entry || !(templates_allowed || is_ordinary_function(entry, names[i])))
            return false;
    }
    return true;
}

static bool is_generated(const char *name) {
    return g_str_has_prefix(name, SOURCE_POINTER);
}

static void keep_all(GHashTable *kept, const Outline *outline) {
    FOR_EACH (statement, outline->statements) {
        if (!is_generated(statement->name) && !is_string(statement->name))
            g_hash_table_add(kept, (void *)statement->name);
    }
}

/* The compiler sees all callers of a function, so more of them can change what it inlines. */
static bool leaves_unchanged(const Outline *group, const Outline *bare) {
    FOR_EACH (before, bare->statements) {
        if (before->is_declaration || !*before->name || is_string(before->name))
            continue;
        const Statement *after = find_definition(group, before->name);
        if (!after)
            return false;
        g_autofree char *before_text = without_numbering(before);
        g_autofree char *after_text = without_numbering(after);
        if (!g_str_equal(before_text, after_text))
            return false;
    }
    return true;
}

/* Adds every word of the statements that are kept, until that keeps no more. */
static void keep_what_is_used(GHashTable *kept, const Outline *group) {
    g_autofree bool *done = g_new0(bool, group->statements.count);
    guint before = 0;
    do {
        before = g_hash_table_size(kept);
        for (size_t i = 0; i < group->statements.count; i++) {
            const Statement *statement = &group->statements.at[i];
            if (done[i] || !g_hash_table_contains(kept, statement->name))
                continue;
            done[i] = true;
            for (char *const *token = statement->first; token < statement->end; token++)
                g_hash_table_add(kept, *token);
        }
    } while (g_hash_table_size(kept) > before);
}

/* The kernel's own two variables lose their index. */
static void write_statement(GString *ptx, const Statement *statement) {
    for (char *const *token = statement->first; token < statement->end; token++) {
        gssize length = is_generated(*token) ? strrchr(*token, '_') - *token : -1;
        g_string_append_c(g_string_append_len(ptx, *token, length), ' ');
    }
    g_string_append_c(ptx, '\n');
}

/* The kernel is the first function, as it is when it is compiled alone. Of a module's constants,
 * the first are tried the most. */
static char *write_kept(const Outline *group, GHashTable *kept, const char *entry) {
    const Statement *kernel = find_definition(group, entry);
    GString *ptx = g_string_new(NULL);
    g_autoptr(GString) functions = g_string_new(NULL);
    write_statement(functions, kernel);
    FOR_EACH (statement, group->statements) {
        bool has_body = statement->is_function && !statement->is_declaration;
        if (statement != kernel && g_hash_table_contains(kept, statement->name))
            write_statement(has_body ? functions : ptx, statement);
    }
    return g_string_free(g_string_append(ptx, functions->str), FALSE);
}

static size_t index_of(const UserKernel *kernel) {
    size_t index = 0;
    while (!g_str_equal(kernel->compiled_with[index], kernel->name))
        index++;
    return index;
}

char *extract_kernel(const char *group_ptx, const char *bare_ptx, const UserKernel *kernel) {
    g_auto(Outline) group = {0};
    g_auto(Outline) bare = {0};
    if (!outline_read(&group, group_ptx) ||
        !points_at_kernels(&group, kernel->compiled_with, bare_ptx != NULL))
        return NULL;
    const char *entry = pointed_at(&group, index_of(kernel));
    /* An instance that only its pointer brings in may share a function with another such. The
     * compiler would fold its arguments into that function if it were the only caller. */
    if (bare_ptx && !(outline_read(&bare, bare_ptx) && find_definition(&bare, entry) &&
                      leaves_unchanged(&group, &bare)))
        return NULL;
    g_autofree char *pointer = g_strdup_printf(SOURCE_POINTER "_%zu", index_of(kernel));
    g_autofree char *scalars = g_strdup_printf(SOURCE_SCALARS "_%zu", index_of(kernel));
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(kept, pointer);
    g_hash_table_add(kept, scalars);
    keep_all(kept, bare_ptx ? &bare : &group);
    keep_what_is_used(kept, &group);
    return write_kept(&group, kept, entry);
}
