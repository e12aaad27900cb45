#include "harness/catalog/includes.h"

#include "base/output.h"

typedef struct {
    const BuildWords *folders;
    GHashTable *seen;
    GPtrArray *paths; /* in the order found; `seen` owns them */
} IncludedFiles;

static void add_file(IncludedFiles *files, const char *name, const char *folder) {
    g_autofree char *path = g_canonicalize_filename(name, folder);
    char *real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    if (!real || g_hash_table_contains(files->seen, real)) {
        free(real);
        return;
    }
    g_hash_table_add(files->seen, real);
    g_ptr_array_add(files->paths, real);
}

static void add_included(IncludedFiles *files, const char *text, const char *folder) {
    /* Every second piece is a name. */
    g_auto(GStrv) pieces = g_regex_split_simple("^[ \t]*#[ \t]*include[ \t]*[\"<]([^\">\n]+)", text,
                                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    for (char **piece = pieces; piece[0] && piece[1]; piece += 2) {
        add_file(files, piece[1], folder);
        FOR_EACH (searched, *files->folders)
            add_file(files, piece[1], *searched);
    }
}

bool includes_protect(const Stanza *stanza, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    IncludedFiles files = {&stanza->build.folders, seen, paths};
    FOR_EACH (line, stanza->build.lines)
        add_included(&files, *line, "/");
    if (stanza->build.source)
        add_file(&files, stanza->build.source, "/");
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
