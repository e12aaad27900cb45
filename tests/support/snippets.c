#include "tests/support/snippets.h"

#include "harness/compile/arch.h"

static const SnippetFrame *declared_frame;
static GPtrArray *tables;
static GHashTable *modules; /* by architecture */

void snippets_declare(const SnippetFrame *frame, const struct CMUnitTest *tests, size_t count) {
    declared_frame = frame;
    tables = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (tests[i].test_func == snippets_check)
            g_ptr_array_add(tables, tests[i].initial_state);
    modules = g_hash_table_new(g_str_hash, g_str_equal);
}

static bool exists_on(const Snippet *snippet, const char *arch) {
    return arch_parse(arch).capability >= snippet->since;
}

/* Snippets with one body share a kernel. */
static char *kernel_name(const Snippet *snippet) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, snippet->body, -1);
    return g_strconcat("k", hash, NULL);
}

static const DeviceModule *module_for(const char *arch) {
    if (g_hash_table_contains(modules, arch))
        return g_hash_table_lookup(modules, arch);
    const SnippetFrame *frame = declared_frame;
    g_autoptr(GString) text = g_string_new(frame->prelude);
    for (guint i = 0; i < tables->len; i++) {
        for (const Snippet *snippet = tables->pdata[i]; snippet->body; snippet++) {
            g_autofree char *name = kernel_name(snippet);
            if (exists_on(snippet, arch) && !strstr(text->str, name))
                g_string_append_printf(text, "%s %s%s\n%s\n%s\n", frame->entry, name,
                                       frame->opening, snippet->body, frame->closing);
        }
    }
    DeviceModule *module = frame->build(text->str, arch);
    g_hash_table_insert(modules, (char *)arch, module);
    return module;
}

static bool is_as_expected(const char *pattern, const char *text) {
    return pattern && text ? g_regex_match_simple(pattern, text, 0, 0) : pattern == text;
}

static bool passes(const Snippet *snippet, const char *arch) {
    uint64_t memory[SNIPPET_WORDS / 2] = {snippet->start};
    Buffer buffer = {EMULATOR_USER_BASE, sizeof memory, memory, true};
    uint32_t *operands = (uint32_t *)snippet->operands;
    Launch launch = {.grid = {MAX(snippet->blocks, 1)},
                     .block = {MAX(snippet->threads, 1)},
                     .parameters =
                         (void *[]){&buffer.address, operands, operands + 1, operands + 2},
                     .buffers = &buffer,
                     .buffer_count = 1};
    g_autofree char *name = kernel_name(snippet);
    g_autoptr(GError) error = NULL;
    const char *doubt = NULL;
    bool ran = device_run(module_for(arch), name, &launch, &doubt, &error);
    const char *message = ran ? NULL : error->message;
    if (is_as_expected(snippet->error, message) &&
        (!ran || is_as_expected(snippet->doubt, doubt)) &&
        (!snippet->has_result || snippet->result == memory[0]))
        return true;
    print_error("%s: %s\n  result: %#" G_GINT64_MODIFIER "x\n  error: %s\n  doubt: %s\n", arch,
                snippet->body, memory[0], ran ? "none" : message, doubt ? doubt : "none");
    return false;
}

void snippets_check(void **state) {
    int wrong = 0;
    for (const Snippet *snippet = *state; snippet->body; snippet++)
        for (const char *const *arch = tested_archs; *arch; arch++)
            wrong += exists_on(snippet, *arch) && !passes(snippet, *arch);
    assert_int_equal(wrong, 0);
}
