#include "base/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/recall.h"
#include "harness/cli/recheck.h"
#include "harness/cli/runner.h"
#include "reports/baseline.h"
#include "reports/findings.h"
#include "reports/results.h"

static const char examples[] = "Examples:\n"
                               "  ulpscope check --ops my.ini --max-ulp 4 --allow subnormals\n"
                               "  ulpscope check core --baseline baseline.json --update\n"
                               "  ulpscope check --baseline baseline.json --junit check.xml\n";

typedef struct {
    char *baseline, *results, *junit, *markdown;
    gboolean update, identical, timings;
    Selection selection;
    GStrv names;
    struct {
        bool ops, dtypes, variants;
    } named; /* on the command line, and not by the baseline */
    Agenda agenda;
    json_t *before; /* the baseline, if there is one */
    json_t *document;
} Check;

static void check_clear(Check *check) {
    char *texts[] = {check->baseline, check->results, check->junit, check->markdown};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    selection_clear(&check->selection);
    g_strfreev(check->names);
    agenda_clear(&check->agenda);
    json_decref(check->before);
    json_decref(check->document);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

static bool check_usage(const Check *check, GError **error) {
    if (!check->baseline && (check->update || check->identical || check->timings || check->results))
        return fail(error,
                    "--update, --identical, --timings and --results go with --baseline FILE");
    if (check->timings && (!check->update || check->selection.no_timing))
        return fail(error, "--timings goes with --update, and not with --no-timing");
    g_autoptr(json_t) options = recall_write(&check->selection, check->names);
    if (check->results && (json_object_size(options) > 1 || *check->names || check->update))
        return fail(error, "--results holds a finished run to a baseline, so it takes no ops, "
                           "inputs, tolerance or --update");
    return (!check->update || output_check_update(check->baseline, error)) &&
           (!check->junit || output_check(check->junit, error)) &&
           (!check->markdown || output_check(check->markdown, error));
}

/* The inputs that some options select, in one spelling. */
static json_t *inputs_of(const json_t *options, GError **error) {
    g_auto(Selection) selection = {0};
    g_auto(GStrv) names = g_strsplit("given", " ", 0);
    g_autoptr(json_t) plain = json_copy((json_t *)options);
    json_object_del(plain, "flags");
    return recall_apply(&selection, &names, plain, error) ? selection_inputs(&selection, error)
                                                          : NULL;
}

static bool check_same_inputs(const Check *check, const json_t *options, const json_t *inputs,
                              GError **error) {
    g_autoptr(json_t) expected = inputs_of(options, error);
    return expected && (check->update || json_equal(expected, inputs) ||
                        fail(error,
                             "%s was made on other inputs or parameters; leave those options out "
                             "to repeat them, or use --update",
                             check->baseline));
}

static bool has_timings(const json_t *document) {
    const json_t *rows = json_object_get(document, "results");
    bool found = false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        found |= json_member(json_array_get(rows, i), "timing") != NULL;
    return found;
}

static bool take_results(Check *check, const json_t *options, GError **error) {
    if (json_member(options, "allow") || json_member(options, "waive") ||
        json_member(options, "max-ulp") || json_member(options, "rtol") ||
        json_member(options, "atol") || json_member(options, "tolerance"))
        return fail(error, "%s has a tolerance or exemptions, which need a run of check's own",
                    check->baseline);
    check->document = results_read(check->results, error);
    if (check->document && json_member(check->document, "shard"))
        return fail(error, "%s is one shard; merge them first", check->results);
    return check->document &&
           check_same_inputs(check, options, json_object_get(check->document, "selection"), error);
}

/* What is asked for by name must be measured. With a baseline, what has a row there is missed
 * anyway, and what has none was let go. */
static void require_named(const Check *check) {
    const json_t *all = json_object_get(check->document, "skipped");
    for (size_t i = 0; !check->baseline && i < json_array_size(all); i++) {
        json_t *skipped = json_array_get(all, i);
        bool named =
            g_str_equal(json_text(skipped, "variant"), ALL_VARIANTS)
                ? g_strv_contains((const char *const *)check->names, json_text(skipped, "op"))
                : check->named.variants;
        if (!named)
            continue;
        json_t *failure = json_copy(skipped);
        json_object_set_new(failure, "error",
                            json_sprintf("it was skipped: %s", json_text(failure, "reason")));
        json_array_append_new(json_object_get(check->document, "failures"), failure);
    }
}

static bool measure(Check *check, GError **error) {
    if (check->baseline && (!check->update || g_file_test(check->baseline, G_FILE_TEST_EXISTS)) &&
        !(check->before = baseline_read(check->baseline, error)))
        return false;
    if (check->before && check->update && !json_member(check->before, "options"))
        return fail(error, "%s is a results file, which --update would destroy", check->baseline);
    g_autoptr(json_t) options = !check->before ? NULL
                                : json_member(check->before, "options")
                                    ? json_incref(json_member(check->before, "options"))
                                    : recall_infer(check->before);
    if (check->results)
        return take_results(check, options, error);
    Selection *selection = &check->selection;
    selection->purpose = check->baseline ? PURPOSE_BASELINE : PURPOSE_GATE;
    selection->no_timing |=
        !selection->full_timing && !(check->update ? check->timings : has_timings(check->before));
    if ((options && !recall_apply(selection, &check->names, options, error)) ||
        !agenda_init(selection, check->names, &check->agenda, error) ||
        (options && !check_same_inputs(check, options, check->agenda.selection, error)))
        return false;
    check->document = runner_run(&check->agenda, NULL);
    require_named(check);
    return true;
}

static bool publish(const Check *check, const json_t *cases, GError **error) {
    g_autofree char *junit = findings_junit(cases);
    g_autofree char *markdown =
        findings_markdown(cases, json_object_get(check->document, "environment"));
    g_autofree char *details = findings_text(cases, "FAIL");
    g_autofree char *summary = findings_summary(cases);
    g_autofree char *text = g_strconcat(details, summary, "\n", NULL);
    return (!check->junit || output_write(check->junit, junit, error)) &&
           (!check->markdown || output_write(check->markdown, markdown, error)) &&
           (g_strcmp0(check->junit, "-") == 0 || g_strcmp0(check->markdown, "-") == 0 ||
            output_write("-", text, error));
}

/* Gives NULL if the baseline's row stays, or the command line leaves it out on purpose. Otherwise
 * it says how to keep it, or to let it go. */
static const char *loss_of(const Check *check, const json_t *old) {
    const json_t *rows = json_object_get(check->document, "results");
    const json_t *row = results_find(rows, old, json_text(old, "variant"));
    const json_t *namesake = json_find(rows, "op", json_text(old, "op"));
    if (results_displaces(namesake, old))
        return "the op of that name is now the built-in one; give yours with --ops";
    if (row)
        return NULL;
    if (!namesake)
        return check->named.ops ? NULL : "give that op with --ops, or name the ops to keep";
    if (!agenda_job(&check->agenda, old))
        return check->named.dtypes ? NULL : "name the types to keep with --dtype";
    bool skipped =
        results_find(json_object_get(check->document, "skipped"), old, json_text(old, "variant"));
    return check->named.variants && !skipped ? NULL : "name the variants to keep with --variant";
}

static bool update(const Check *check, GError **error) {
    const json_t *all = json_object_get(check->before, "results");
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *old = json_array_get(all, i);
        if (loss_of(check, old))
            return fail(error, "%s would lose its rows of %s, such as %s %s; %s", check->baseline,
                        json_text(old, "op"), json_text(old, "dtype"), json_text(old, "variant"),
                        loss_of(check, old));
    }
    g_autoptr(json_t) options = recall_write(&check->selection, check->names);
    g_autoptr(json_t) baseline = baseline_new(check->document, options);
    return results_write(baseline, check->baseline, error);
}

static bool conclude(Check *check, GError **error) {
    if (check->update) {
        if (!runner_check(check->document, error) || !update(check, error))
            return false;
        json_decref(check->before);
        check->before = json_incref(check->document);
    }
    g_autofree char *waivers =
        check->selection.waivers ? g_strjoinv(";", check->selection.waivers) : NULL;
    Gate gate = {check->before, check->identical, check->selection.variants != NULL, waivers};
    recheck_unchanged(&check->agenda, &gate, check->document);
    recheck_slowdowns(&check->agenda, &gate, check->document);
    g_autoptr(json_t) cases = gate_judge(&gate, check->document);
    bool failed = false;
    bool tested = false;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *entry = json_array_get(cases, i);
        recheck_examples(&check->agenda, entry);
        failed |= case_has(entry, LEVEL_WORSE);
        tested |= json_is_false(json_object_get(entry, "untested"));
    }
    if (!publish(check, cases, error) || !runner_check(check->document, error))
        return false;
    if (failed)
        return fail_as(ERROR_CHECK_FAILED, error, "the check failed");
    return tested ||
           fail(error, "nothing was tested: no input that the formula decides has a budget or a "
                       "baseline; give --max-ulp, --rtol, --tolerance or --baseline");
}

bool command_check(char **arguments, GError **error) {
    g_auto(Check) check = {.selection.purpose = PURPOSE_GATE};
    const GOptionArg path = G_OPTION_ARG_FILENAME;
    // clang-format off
    const GOptionEntry own[] = {
        {"baseline", 0, 0, path, &check.baseline, "Fail if anything is worse than in this file; repeats its selection", "FILE"},
        {"update", 0, 0, G_OPTION_ARG_NONE, &check.update, "Write the baseline", NULL},
        {"timings", 0, 0, G_OPTION_ARG_NONE, &check.timings, "With --update: put times in it too", NULL},
        {"identical", 0, 0, G_OPTION_ARG_NONE, &check.identical, "Fail if any bit differs from the baseline", NULL},
        {"results", 0, 0, path, &check.results, "Hold this finished run to the baseline, and measure nothing", "FILE"},
        {"junit", 0, 0, path, &check.junit, "Write JUnit XML", "FILE"},
        {"markdown", 0, 0, path, &check.markdown, "Write Markdown for a pull request", "FILE"},
        G_OPTION_ENTRY_NULL};
    // clang-format on
    check.names = selection_parse(
        &check.selection, arguments, own,
        "Holds ops to budgets and to a baseline. The exit status is 1 if they fail.", examples,
        error);
    if (!check.names || !check_usage(&check, error))
        return false;
    check.named.ops = *check.names;
    check.named.dtypes = check.selection.dtypes;
    check.named.variants = check.selection.variants;
    return measure(&check, error) && conclude(&check, error);
}
