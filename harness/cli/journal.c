#include "harness/cli/journal.h"

#include "base/output.h"

#include <errno.h>
#include <unistd.h>

/* The date and the threads do not bear on results. */
static char *hash_of(const Journal *journal, const json_t *job) {
    g_autoptr(json_t) essence = json_copy((json_t *)job);
    json_object_update(essence, (json_t *)journal->environment);
    json_object_del(essence, "date");
    json_object_del(essence, "threads");
    g_autofree char *text = json_dumps(essence, JSON_SORT_KEYS);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static void read_lines(Journal *journal) {
    FILE *file = fopen(journal->path, "r");
    g_autofree char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        g_autoptr(json_t) entry = json_loads(line, 0, NULL);
        if (json_text(entry, "job"))
            json_object_set(journal->finished, json_text(entry, "job"),
                            json_object_get(entry, "results"));
    }
    if (file)
        fclose(file);
}

bool journal_open(Journal *journal, const char *results, bool resume, const json_t *environment,
                  const json_t *jobs, GError **error) {
    bool regular =
        results && !g_str_equal(results, "-") && !g_str_has_prefix(results, "/dev/") &&
        (g_file_test(results, G_FILE_TEST_IS_REGULAR) || !g_file_test(results, G_FILE_TEST_EXISTS));
    *journal = (Journal){regular ? g_strconcat(results, ".partial", NULL) : NULL, json_object(),
                         environment};
    if (regular && !output_is_free_or(journal->path, "\n(\\{\"job\"|.{0,5}\\z)"))
        return fail(error, "%s is in the way: a run keeps its progress under that name",
                    journal->path);
    if (!resume)
        return true;
    if (!regular)
        return fail(error, "--resume needs --json FILE, as the run that it finishes had");
    read_lines(journal);
    bool fits = json_object_size(journal->finished) == 0;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        fits |= journal_find(journal, json_array_get(jobs, i)) != NULL;
    return fits || fail(error,
                        "%s is of a run with other ops, options or tools; repeat its command, or "
                        "leave out --resume",
                        journal->path);
}

void journal_clear(Journal *journal) {
    g_free(journal->path);
    json_decref(journal->finished);
}

json_t *journal_find(const Journal *journal, const json_t *job) {
    g_autofree char *hash = hash_of(journal, job);
    return json_object_get(journal->finished, hash);
}

void journal_add(Journal *journal, const json_t *job, json_t *rows) {
    if (!journal->path)
        return;
    g_autofree char *hash = hash_of(journal, job);
    g_autoptr(json_t) entry = json_pack("{ss sO}", "job", hash, "results", rows);
    FILE *file = fopen(journal->path, "a");
    /* The line break comes first, to part this line from one that was cut off. */
    bool written = file && fputc('\n', file) != EOF && json_dumpf(entry, file, JSON_COMPACT) == 0;
    if ((file && fclose(file) != 0) || !written) {
        fprintf(stderr, "ulpscope: cannot write %s, so this run cannot be resumed: %s\n",
                journal->path, g_strerror(errno));
        g_clear_pointer(&journal->path, g_free);
    }
}

void journal_remove(const Journal *journal) {
    if (journal->path)
        unlink(journal->path);
}
