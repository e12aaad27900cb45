#include "base/output.h"
#include "base/strings.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"
#include "harness/gate/required.h"
#include "harness/run/delivery.h"
#include "harness/run/option_values.h"
#include "harness/run/recheck.h"
#include "harness/run/runner.h"
#include "harness/run/stored_options.h"
#include "reports/findings.h"

static const char examples[] = "Examples:\n"
                               "  ulpscope check --ops my.ini --max-ulp 4 --allow subnormals\n"
                               "  ulpscope check core --baseline baseline.json --update\n"
                               "  ulpscope check --baseline baseline.json --junit check.xml\n";

typedef struct {
    char *baseline_path, *results_path, *junit_path, *markdown_path;
    gboolean update, identical, timings;
    Options options;
    ExplicitChoices chosen;

    bool has_baseline; /* the first --update has a path, but none yet */
    Baseline baseline;
    Run run; /* has no jobs with --results */
    Results results;
} CheckCommand;

static void check_clear(CheckCommand *check) {
    g_free(check->baseline_path);
    g_free(check->results_path);
    g_free(check->junit_path);
    g_free(check->markdown_path);
    results_clear(&check->results);
    run_clear(&check->run);
    baseline_clear(&check->baseline);
    options_clear(&check->options);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckCommand, check_clear)

static bool check_usage(const CheckCommand *check, GError **error) {
    if (!check->baseline_path &&
        (check->update || check->identical || check->timings || check->results_path))
        return fail(error,
                    "--update, --identical, --timings and --results go with --baseline FILE");
    if (check->timings && (!check->update || check->options.no_timing))
        return fail(error, "--timings goes with --update, and not with --no-timing");
    if (check->results_path && (options_have_stored(&check->options) || check->update))
        return fail(error, "--results holds a finished run to a baseline, so it takes no ops, "
                           "inputs, tolerance or --update");
    return (!check->update || output_check_update(check->baseline_path, error)) &&
           (!check->junit_path || output_check(check->junit_path, error)) &&
           (!check->markdown_path || output_check(check->markdown_path, error));
}

static bool read_baseline(CheckCommand *check, GError **error) {
    const char *path = check->baseline_path;
    if (!path || (check->update && !g_file_test(path, G_FILE_TEST_EXISTS)))
        return true;
    if (!baseline_read(path, &check->baseline, error))
        return false;
    if (check->update && check->baseline.from_results)
        return fail(error, "%s is a results file, which --update would destroy", path);
    check->has_baseline = true;
    return true;
}

/* Only a new baseline may have other inputs than the old one. */
static bool check_same_inputs(const CheckCommand *check, const Selection *selection,
                              GError **error) {
    g_auto(Options) repeated = {0};
    options_fill_in(&repeated, &check->baseline.options);
    g_auto(Selection) expected = {0};
    if (!options_selection(&repeated, &expected, error))
        return false;
    return check->update || model_equal(&selection_type, &expected, selection) ||
           fail(error,
                "%s was made on other inputs or parameters; leave those options out to repeat "
                "them, or use --update",
                check->baseline_path);
}

static bool read_results(CheckCommand *check, GError **error) {
    if (options_have_budget(&check->baseline.options))
        return fail(error, "%s has a tolerance or exemptions, which need a run of check's own",
                    check->baseline_path);
    if (!results_read(check->results_path, &check->results, error))
        return false;
    if (check->results.shard)
        return fail(error, "%s is one shard; merge them first", check->results_path);
    return check_same_inputs(check, &check->results.selection, error);
}

static bool measure(CheckCommand *check, GError **error) {
    Options *options = &check->options;
    bool needs_times = check->update ? check->timings : baseline_has_timings(&check->baseline);
    if (!needs_times && !options->full_timing)
        options->no_timing = true;
    if (check->has_baseline && !stored_options_apply(options, &check->baseline.options, error))
        return false;
    if (!run_init(&check->run, options, check->baseline_path ? PURPOSE_BASELINE : PURPOSE_GATE,
                  error))
        return false;
    if (check->has_baseline && !check_same_inputs(check, &check->run.selection, error))
        return false;
    check->results = runner_run(&check->run, NULL);
    if (!check->baseline_path)
        require_named_rows(&check->results, options);
    return true;
}

static bool update_baseline(const CheckCommand *check, const Baseline *renewed, GError **error) {
    return delivery_check(&check->results, error) &&
           require_baseline_rows(&check->baseline, check->baseline_path, &check->results,
                                 check->chosen, error) &&
           baseline_write(renewed, check->baseline_path, error);
}

/* `baseline` may be null. */
static RowOutcomes judge(CheckCommand *check, const Baseline *baseline) {
    g_auto(Gate) gate = {.baseline = baseline,
                         .identical = check->identical,
                         .variants_named = check->options.variants != NULL,
                         .waivers = check->options.waivers};
    recheck_unchanged(&check->run, &gate, &check->results);
    recheck_slowdowns(&check->run, &gate, &check->results);
    RowOutcomes outcomes = gate_judge(&gate, &check->results);
    recheck_examples(&check->run, &outcomes);
    return outcomes;
}

static bool publish(const CheckCommand *check, const RowOutcomes *outcomes, GError **error) {
    g_autofree char *junit = findings_junit(outcomes);
    if (check->junit_path && !output_write(check->junit_path, junit, error))
        return false;
    g_autofree char *markdown = findings_markdown(outcomes, &check->results.environment);
    if (check->markdown_path && !output_write(check->markdown_path, markdown, error))
        return false;
    if (g_strcmp0(check->junit_path, "-") == 0 || g_strcmp0(check->markdown_path, "-") == 0)
        return true;
    g_autofree char *details = findings_text(outcomes, "FAIL");
    g_autofree char *summary = findings_summary(outcomes);
    g_autofree char *text = g_strconcat(details, summary, "\n", NULL);
    return output_write("-", text, error);
}

static bool conclude(CheckCommand *check, GError **error) {
    const Baseline *baseline = check->has_baseline ? &check->baseline : NULL;
    Baseline renewed = baseline_view(&check->results, &check->options);
    if (check->update) {
        if (!update_baseline(check, &renewed, error))
            return false;
        baseline = &renewed;
    }
    g_auto(RowOutcomes) outcomes = judge(check, baseline);
    return publish(check, &outcomes, error) && delivery_check(&check->results, error) &&
           gate_conclude(&outcomes, error);
}

bool command_check(char **arguments, GError **error) {
    g_auto(CheckCommand) check = {0};
    const GOptionArg path = G_OPTION_ARG_FILENAME;
    // clang-format off
    const GOptionEntry own[] = {
        {"baseline", 0, 0, path, &check.baseline_path, "Fail if anything is worse than in this file; repeats its selection", "FILE"},
        {"update", 0, 0, G_OPTION_ARG_NONE, &check.update, "Write the baseline", NULL},
        {"timings", 0, 0, G_OPTION_ARG_NONE, &check.timings, "With --update: put times in it too", NULL},
        {"identical", 0, 0, G_OPTION_ARG_NONE, &check.identical, "Fail if any bit differs from the baseline", NULL},
        {"results", 0, 0, path, &check.results_path, "Hold this finished run to the baseline, and measure nothing", "FILE"},
        {"junit", 0, 0, path, &check.junit_path, "Write JUnit XML", "FILE"},
        {"markdown", 0, 0, path, &check.markdown_path, "Write Markdown for a pull request", "FILE"},
        G_OPTION_ENTRY_NULL};
    // clang-format on
    if (!options_parse(&check.options, SCOPE_TOLERANCE, arguments, own,
                       "Holds ops to budgets and to a baseline. The exit status is 1 if they fail.",
                       examples, error) ||
        !check_usage(&check, error))
        return false;
    check.chosen = (ExplicitChoices){.ops = strings_count(check.options.names) > 0,
                                     .dtypes = check.options.dtypes != NULL,
                                     .variants = check.options.variants != NULL};
    if (!read_baseline(&check, error))
        return false;
    bool has_results = check.results_path ? read_results(&check, error) : measure(&check, error);
    return has_results && conclude(&check, error);
}
