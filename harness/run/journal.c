#include "harness/run/journal.h"

#include "base/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* Each text ends with its null byte, so that no two lists of them run together alike. */
static void feed(GChecksum *checksum, const char *text) {
    if (!text)
        text = "";
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* The date and the threads do not bear on results. */
static GChecksum *checksum_run(const Run *run) {
    Environment environment = run->environment;
    environment.date = NULL;
    g_autofree char *tools = model_to_line(&environment_type, &environment);
    g_autofree char *inputs = model_to_line(&selection_type, &run->selection);
    const JobSettings *settings = &run->settings;
    const Budget *budget = &settings->budget;
    g_autofree char *rules = g_strdup_printf("%d %d", settings->method, (int)settings->purpose);
    const char *texts[] = {tools,
                           inputs,
                           rules,
                           budget->max_ulp,
                           budget->rtol,
                           budget->atol,
                           budget->tolerance,
                           budget->allow,
                           budget->waive};
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        feed(checksum, texts[i]);
    return checksum;
}

static char *checksum_job(const Journal *journal, const Job *job) {
    g_autoptr(GChecksum) checksum = g_checksum_copy(journal->of_run);
    stanza_digest(job->stanza, checksum);
    feed(checksum, problem_input_format(job->problem)->name);
    feed(checksum, job->target.arch);
    g_autofree char *numbers =
        g_strdup_printf("%d %d %d %" PRIu64 " %" PRIu64, job->target.untimed, job->full_timing,
                        job->plan.is_shard, job->plan.shard, job->plan.shards);
    feed(checksum, numbers);
    FOR_EACH (candidate, job->candidates)
        feed(checksum, candidate->name);
    return g_strdup(g_checksum_get_string(checksum));
}

static void free_line(void *line) {
    journal_line_clear(line);
    g_free(line);
}

/* A line that cannot be read was cut off, and its job is measured again. */
static void read_lines(Journal *journal) {
    FILE *file = fopen(journal->path, "r");
    if (!file)
        return;
    g_autofree char *text = NULL;
    size_t size = 0;
    for (ssize_t length; (length = getline(&text, &size, file)) > 0;) {
        JournalLine *line = g_new0(JournalLine, 1);
        if (model_from_line(&journal_line_type, text, (size_t)length, line, NULL))
            g_hash_table_replace(journal->finished, line->checksum, line);
        else
            free_line(line);
    }
    fclose(file);
}

static bool is_regular_or_new(const char *path) {
    if (!path || g_str_equal(path, "-") || g_str_has_prefix(path, "/dev/"))
        return false;
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_of_run(const Journal *journal, const Run *run) {
    FOR_EACH (job, run->jobs)
        if (journal_find(journal, job))
            return true;
    return g_hash_table_size(journal->finished) == 0;
}

bool journal_open(Journal *journal, const Run *run, const char *results, bool resume,
                  GError **error) {
    *journal =
        (Journal){.of_run = checksum_run(run),
                  .finished = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_line)};
    if (is_regular_or_new(results))
        journal->path = g_strconcat(results, ".partial", NULL);
    if (journal->path && !output_is_free_or(journal->path, "\n(\\{\"job\"|.{0,5}\\z)"))
        return fail(error, "%s is in the way: a run keeps its progress under that name",
                    journal->path);
    if (!resume)
        return true;
    if (!journal->path)
        return fail(error, "--resume needs --json FILE, as the run that it finishes had");
    read_lines(journal);
    return is_of_run(journal, run) ||
           fail(error,
                "%s is of a run with other ops, options or tools, or of another release; repeat "
                "its command, or leave out --resume",
                journal->path);
}

void journal_clear(Journal *journal) {
    g_clear_pointer(&journal->path, g_free);
    g_clear_pointer(&journal->of_run, g_checksum_free);
    g_clear_pointer(&journal->finished, g_hash_table_unref);
}

const Rows *journal_find(const Journal *journal, const Job *job) {
    g_autofree char *checksum = checksum_job(journal, job);
    const JournalLine *line = g_hash_table_lookup(journal->finished, checksum);
    return line ? &line->rows : NULL;
}

void journal_add(Journal *journal, const Job *job, const Rows *rows) {
    if (!journal->path)
        return;
    g_autofree char *checksum = checksum_job(journal, job);
    g_autofree char *line = model_to_line(&journal_line_type, &(JournalLine){checksum, *rows});
    FILE *file = fopen(journal->path, "a");
    /* The line break comes first, to separate this line from one that was cut off. */
    bool written = file && fputc('\n', file) != EOF && fputs(line, file) != EOF;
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
