#include "reports/report.h"
#include "base/output.h"
#include "harness/cli/commands.h"
#include "reports/plots.h"
#include "reports/results.h"

#include <errno.h>

bool command_report(char **arguments, GError **error) {
    g_autofree char *directory = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &directory, "The folder to write into", "DIR"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) paths =
        command_parse(arguments, "RESULTS.json... -o DIR",
                      "Writes DIR/index.html with its plots, the same in Markdown, and "
                      "results.csv.\nSeveral files are also compared with the first.",
                      "Examples:\n  ulpscope advise core --json core.json\n  ulpscope report "
                      "core.json -o report\n  ulpscope report old.json new.json -o changes\n",
                      entries, error);
    if (!paths)
        return false;
    if (!paths[0] || !directory)
        return fail(error,
                    "report needs results and a folder: ulpscope report RESULTS.json -o DIR");

    g_autoptr(json_t) documents = json_object();
    for (char **path = paths; *path; path++) {
        json_t *document = results_read(*path, error);
        if (!document)
            return false;
        /* A report gets passed around, so it names no more of the path than it must. */
        g_autofree char *base = g_filename_display_basename(*path);
        g_autofree char *whole = g_filename_display_name(*path);
        json_object_set_new(documents, json_object_get(documents, base) ? whole : base, document);
    }
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail(error, "cannot create %s: %s", directory, g_strerror(errno));
    g_autofree char *index = g_build_filename(directory, "index.html", NULL);
    g_autoptr(GError) lack = NULL;
    g_free(plots_find_gnuplot(&lack));
    g_autofree char *message = g_strdup_printf("The report is %s\n", index);
    if (!output_check(index, error) ||
        !report_write(documents, directory, lack ? lack->message : NULL, error))
        return false;
    if (lack)
        fprintf(stderr, "ulpscope: the report has no plots: %s\n", lack->message);
    return output_write("-", message, error);
}
