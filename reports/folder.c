#include "reports/folder.h"

#include "base/output.h"

#include <errno.h>

void folder_init(Folder *folder, const char *directory) {
    *folder = (Folder){directory, g_ptr_array_new_with_free_func(g_free),
                       g_ptr_array_new_with_free_func(g_free)};
}

void folder_clear(Folder *folder) {
    g_ptr_array_unref(folder->names);
    g_ptr_array_unref(folder->texts);
}

void folder_add(Folder *folder, const char *name, const char *text) {
    g_ptr_array_add(folder->names, g_strdup(name));
    g_ptr_array_add(folder->texts, g_strdup(text));
}

/* How each kind of file starts in the reports of every release. A plot is known by gnuplot's mark
 * and by the script beside it. */
static const char *const openings[][2] = {
    {".html", "<!doctype html>\\s+<html lang=en><meta charset=utf-8>\\s+<meta name=viewport "
              "content='width=device-width'>\\s+<title>[^<]*</title>\\s+<style>\\s+:root \\{ "
              "color-scheme: light dark; --faint"},
    {".md", "# May I turn fast math on\\?\\s+(<b>|Yes: |## The answer in |These results do not)|"
            "\\[All ops\\]\\(index\\.md\\)"},
    {".csv", "file,op,dtype,variant,evidence,verdict,"},
    {".gp",
     "set encoding utf8\\s+(\\z|reset\\s+set terminal svg size \\d+,\\d+ dynamic noenhanced)"},
    {".svg", "<\\?xml.*Produced by GNUPLOT"}};

static bool may_replace(const Folder *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder->directory, name, NULL);
    g_autofree char *script = g_build_filename(folder->directory, "plots", "plots.gp", NULL);
    size_t kind = 0;
    while (!g_str_has_suffix(name, openings[kind][0]))
        kind++;
    bool orphan = g_str_has_suffix(name, ".svg") && !g_file_test(script, G_FILE_TEST_EXISTS);
    return orphan ? output_is_free(path) : output_is_free_or(path, openings[kind][1]);
}

bool folder_write(const Folder *folder, GError **error) {
    for (guint i = 0; i < folder->names->len; i++)
        if (!may_replace(folder, folder->names->pdata[i]))
            return fail(error,
                        "%s/%s is not from a report, and would be replaced; move it, or choose "
                        "another folder",
                        folder->directory, (const char *)folder->names->pdata[i]);
    for (guint i = 0; i < folder->names->len; i++) {
        g_autofree char *path = g_build_filename(folder->directory, folder->names->pdata[i], NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (g_mkdir_with_parents(parent, 0777) != 0)
            return fail(error, "cannot create %s: %s", parent, g_strerror(errno));
        if (folder->texts->pdata[i] && !output_write(path, folder->texts->pdata[i], error))
            return false;
    }
    return true;
}
