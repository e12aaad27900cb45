#include "harness/catalog/includes.h"

#include "base/output.h"
#include "harness/catalog/settings.h"

typedef struct {
    const json_t *folders;
    GHashTable *seen;
    GPtrArray *paths; /* in the order found; `seen` owns them */
} Files;

static void add_file(Files *files, const char *name, const char *folder) {
    g_autofree char *path = g_canonicalize_filename(name, folder);
    char *real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    if (!real || g_hash_table_contains(files->seen, real)) {
        free(real);
        return;
    }
    g_hash_table_add(files->seen, real);
    g_ptr_array_add(files->paths, real);
}

static void add_included(Files *files, const char *text, const char *folder) {
    g_auto(GStrv) parts = g_regex_split_simple("^[ \t]*#[ \t]*include[ \t]*[\"<]([^\">\n]+)", text,
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    for (char **part = parts; part[0] && part[1]; part += 2) {
        add_file(files, part[1], folder);
        for (size_t i = 0; i < json_array_size(files->folders); i++)
            add_file(files, part[1], json_string_value(json_array_get(files->folders, i)));
    }
}

bool includes_protect(const json_t *stanza, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    Files files = {settings_get(stanza, "folders"), seen, paths};
    g_autofree char *lines = json_join(settings_get(stanza, "lines"), "\n");
    add_included(&files, lines, "/");
    if (settings_get(stanza, "source"))
        add_file(&files, json_string_value(settings_get(stanza, "source")), "/");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *folder = g_path_get_dirname(paths->pdata[i]);
        g_autofree char *text = NULL;
        if (!output_protect(paths->pdata[i], error))
            return false;
        if (g_file_get_contents(paths->pdata[i], &text, NULL, NULL))
            add_included(&files, text, folder);
    }
    return true;
}
