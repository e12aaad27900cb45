#include "reports/report.h"
#include "base/output.h"
#include "base/strings.h"
#include "harness/cli/commands.h"
#include "harness/cli/parse.h"
#include "harness/gate/answer.h"
#include "harness/gate/comparison.h"
#include "reports/plots.h"

#include <errno.h>
#include <stdio.h>

static const char examples[] = "Examples:\n"
                               "  ulpscope advise core --json core.json\n"
                               "  ulpscope report core.json -o report\n"
                               "  ulpscope report old.json new.json -o changes\n";

static Document *find_document(const Documents *documents, const char *name) {
    FOR_EACH (document, *documents)
        if (g_str_equal(document->name, name))
            return document;
    return NULL;
}

/* A report gets passed around, so it names no more of the path than it must. */
static char *name_document(const Documents *documents, const char *path) {
    g_autofree char *base = g_filename_display_basename(path);
    return find_document(documents, base) ? g_filename_display_name(path) : g_steal_pointer(&base);
}

/* `names` keeps the documents' names. One whose name is taken replaces the one that has it. */
static bool read_documents(char *const *paths, Documents *documents, GStrv *names, GError **error) {
    for (; *paths; paths++) {
        char *name = name_document(documents, *paths);
        strings_take(names, name);
        Document *document = find_document(documents, name);
        if (!document)
            document = LIST_NEW(*documents);
        document->name = name;
        results_clear(&document->results);
        if (!results_read(*paths, &document->results, error))
            return false;
    }
    return true;
}

static Assessments assess(const Documents *documents) {
    Assessments assessments = {0};
    FOR_EACH (document, *documents) {
        Assessment *assessment = LIST_NEW(assessments);
        assessment->answer = answer_decide(&document->results);
        if (document != documents->at)
            assessment->comparison =
                comparison_between(&documents->at[0].results, &document->results);
    }
    return assessments;
}

bool command_report(char **arguments, GError **error) {
    g_autofree char *directory = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &directory, "The folder to write into", "DIR"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) paths =
        command_parse(arguments, "RESULTS.json... -o DIR",
                      "Writes DIR/index.html with its plots, the same in Markdown, and "
                      "results.csv.\nSeveral files are also compared with the first.",
                      examples, entries, error);
    if (!paths)
        return false;
    if (!paths[0] || !directory)
        return fail(error,
                    "report needs results and a folder: ulpscope report RESULTS.json -o DIR");

    g_auto(GStrv) names = NULL;
    g_auto(Documents) documents = {0};
    if (!read_documents(paths, &documents, &names, error))
        return false;
    g_auto(Assessments) assessments = assess(&documents);
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return fail(error, "cannot create %s: %s", directory, g_strerror(errno));
    g_autofree char *index = g_build_filename(directory, "index.html", NULL);
    g_autoptr(GError) lack = NULL;
    g_free(plots_find_gnuplot(&lack));
    g_autofree char *message = g_strdup_printf("The report is %s\n", index);
    if (!output_check(index, error) ||
        !report_write(&documents, &assessments, directory, lack ? lack->message : NULL, error))
        return false;
    if (lack)
        fprintf(stderr, "ulpscope: the report has no plots: %s\n", lack->message);
    return output_write("-", message, error);
}
