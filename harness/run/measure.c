#include "harness/run/measure.h"

#include "base/strings.h"
#include "harness/backends/backend.h"
#include "harness/run/prepare.h"
#include "harness/sweep/sweep.h"

typedef struct {
    Kernel kernel;
    bool asked;      /* and not just loaded because the policy needs `precise` */
    size_t swept_as; /* the index in the sweep of the first kernel that is the same code */
} LoadedKernel;

typedef struct {
    const Assignment *assignment;
    Job *job;
    Sweep sweep; /* has only the first of kernels that are the same code */
    struct {
        LoadedKernel at[MAX_SWEPT];
        size_t count;
    } loaded;
    Reply *reply;
} Measurement;

static void report_progress(const Measurement *measurement, double share) {
    if (measurement->sweep.progress)
        measurement->sweep.progress(share);
}

/* Gives the kernel's index in the sweep. The same code is swept once, unless the policy checks it
 * in different ways. */
static size_t join_sweep(Sweep *sweep, const Kernel *kernel) {
    for (size_t i = 0; i < sweep->kernel_count; i++)
        if (g_str_equal(sweep->kernels[i]->identity, kernel->identity) &&
            !policy_singles_out(sweep->policy, kernel->candidate) &&
            !policy_singles_out(sweep->policy, sweep->kernels[i]->candidate))
            return i;
    sweep->kernels[sweep->kernel_count] = kernel;
    return sweep->kernel_count++;
}

/* A candidate that the op cannot have is skipped, unless it is `needed`. */
static bool load_kernel(Measurement *measurement, const Candidate *candidate, bool needed,
                        GError **error) {
    const Job *job = measurement->job;
    const Candidate *only = measurement->assignment->only;
    if (measurement->loaded.count == MAX_SWEPT)
        return fail(error, "at most %d variants can be measured together", MAX_SWEPT);
    LoadedKernel *loaded = &measurement->loaded.at[measurement->loaded.count++];
    Target target = job->target;
    target.progress = measurement->sweep.progress;
    g_autoptr(GError) failure = NULL;
    if (!kernel_load(&loaded->kernel, job->problem, candidate, &target, &failure)) {
        if (needed || !g_error_matches(failure, ERROR_DOMAIN, ERROR_INAPPLICABLE))
            return fail(error, "%s", failure->message);
        RowKey key = job_row_key(job, candidate);
        omissions_add(&measurement->reply->skipped, &key, failure->message);
        kernel_unload(&loaded->kernel, NULL);
        measurement->loaded.count--;
        return true;
    }
    Sweep *sweep = &measurement->sweep;
    loaded->asked = !only || candidate == only;
    loaded->swept_as = join_sweep(sweep, &loaded->kernel);
    if (policy_needs_precise(job->policy) && candidate_is(candidate, "fast-math"))
        sweep->advised = sweep->kernels[loaded->swept_as];
    report_progress(measurement, 0);
    return true;
}

static bool load_kernels(Measurement *measurement, GError **error) {
    const Job *job = measurement->job;
    const Candidate *only = measurement->assignment->only;
    g_autoptr(Preparation) preparation = prepare_job(job, only);
    const Candidate *first = NULL;
    if (policy_needs_precise(job->policy)) {
        first = job_candidate(job, "precise");
        if (!first)
            return fail(error, "advice needs the variant precise");
        if (!load_kernel(measurement, first, true, error))
            return false;
    }
    FOR_EACH (candidate, job->candidates)
        if (candidate != first && (!only || candidate == only) &&
            !load_kernel(measurement, candidate, false, error))
            return false;
    return true;
}

static const Format *declared_format(const Measurement *measurement, size_t parameter) {
    FOR_EACH (loaded, measurement->loaded)
        if (loaded->kernel.signature.declared[parameter])
            return loaded->kernel.signature.declared[parameter];
    return NULL;
}

/* A parameter that goes to a user's kernel has the type that the kernel declares. */
static bool declare_parameters(const Measurement *measurement, GError **error) {
    Problem *problem = measurement->job->problem;
    for (size_t i = 0; i < problem->parameter_count; i++) {
        const Format *declared = declared_format(measurement, i);
        if (declared && !problem_declare_parameter(problem, i, declared, error))
            return false;
    }
    return true;
}

static void describe_problem(Row *row, const Problem *problem) {
    const Format *format = problem_input_format(problem);
    row->arity = problem->arity;
    row->math = g_strdup(problem->math);
    for (size_t i = 0; i < problem->parameter_count; i++)
        LIST_ADD(row->params,
                 {g_strdup(problem->parameters[i].name), problem->parameters[i].value});
    row->typical =
        (Range){.low = {format, problem->typical_low}, .high = {format, problem->typical_high}};
    row->typical_source = problem->typical_source;
    row->own = (MaybeFlag){.value = !problem->built_in, .known = true};
}

static void describe_code(Row *row, const Kernel *kernel) {
    const Candidate *candidate = kernel->candidate;
    row->code = g_strdup(kernel->identity);
    row->source = g_strdup(candidate->source);
    if (candidate->kind == SOURCE_FILE) {
        row->kernel = g_strdup(candidate->kernel.name);
        row->args = g_strdup(candidate->kernel.args);
        row->block = g_strdup(candidate->kernel.block);
        row->shared = g_strdup(candidate->kernel.shared);
    }
    row->include = g_strdupv(candidate->include);
    row->flags = g_new0(char *, 1);
    strings_add_all(&row->flags, candidate->flags_as_typed);
    row->compiler = g_strdup(kernel->compiler);
    if (!candidate->on_host)
        row->arch = g_strdup(kernel->arch.name);
    row->native = candidate->native;
    row->warnings = g_new0(char *, 1);
    strings_add_all(&row->warnings, kernel->warnings);
    strings_add_all(&row->warnings, candidate->warnings);
}

/* `figures` has what was measured of each of the sweep's kernels. */
static Row make_row(const Measurement *measurement, const LoadedKernel *loaded,
                    const Row *figures) {
    const Job *job = measurement->job;
    const Kernel *kernel = &loaded->kernel;
    const Kernel *swept = measurement->sweep.kernels[loaded->swept_as];
    Row row = row_copy(&figures[loaded->swept_as]);
    RowKey key = job_row_key(job, kernel->candidate);
    row.key = row_key_copy(&key);
    /* Only the kernel that was swept has seen what the inputs do. */
    const Kernel *witness = kernel->doubt ? kernel : swept;
    row.evidence = witness->evidence;
    row.estimated_because = g_strdup(witness->doubt);
    if (kernel != swept)
        row.same_as = g_strdup(swept->candidate->name);
    describe_problem(&row, job->problem);
    describe_code(&row, kernel);
    if (job->plan.is_shard)
        row.hard = g_strdup(job->problem->hard_text);
    return row;
}

/* Whether the rows from an interrupted run are of the code that has just been loaded. */
static bool is_unchanged(const Measurement *measurement) {
    const Rows *earlier = measurement->assignment->earlier;
    if (!earlier || earlier->count != measurement->loaded.count)
        return false;
    for (size_t i = 0; i < earlier->count; i++)
        if (g_strcmp0(earlier->at[i].code, measurement->loaded.at[i].kernel.identity) != 0)
            return false;
    return true;
}

/* Of the shards of a job, one takes the times. Instructions are counted in any case. */
static bool measure_costs(const Measurement *measurement, Row *figures, GError **error) {
    const Job *job = measurement->job;
    bool timed = !job->target.untimed && plan_owns(&job->plan, 0);
    for (size_t i = 0; i < measurement->sweep.kernel_count; i++) {
        const Kernel *kernel = measurement->sweep.kernels[i];
        if ((timed || !kernel->measures_time) &&
            !kernel_measure(kernel, job->full_timing, &figures[i].cost, error))
            return false;
        report_progress(measurement, 1);
    }
    return true;
}

static bool measure_kernels(Measurement *measurement, GError **error) {
    const Sweep *sweep = &measurement->sweep;
    Rows *rows = &measurement->reply->rows;
    if (sweep->kernel_count == 0)
        return true;
    if (is_unchanged(measurement)) {
        *rows = rows_copy(measurement->assignment->earlier);
        return true;
    }
    g_auto(Rows) figures = {g_new0(Row, sweep->kernel_count), sweep->kernel_count};
    if (!sweep_run(sweep, figures.at, error) || !measure_costs(measurement, figures.at, error))
        return false;
    FOR_EACH (loaded, measurement->loaded)
        kernel_review(&loaded->kernel);
    FOR_EACH (loaded, measurement->loaded)
        if (loaded->asked)
            LIST_ADD(*rows, make_row(measurement, loaded, figures.at));
    return true;
}

bool measure_job(const Assignment *assignment, Reply *reply, GError **error) {
    Job *job = assignment->job;
    Measurement measurement = {.assignment = assignment,
                               .job = job,
                               .sweep = {.problem = job->problem,
                                         .plan = &job->plan,
                                         .policy = job->policy,
                                         .threads = job->threads,
                                         .progress = assignment->progress},
                               .reply = reply};
    bool measured = load_kernels(&measurement, error) && declare_parameters(&measurement, error) &&
                    measure_kernels(&measurement, error);
    FOR_EACH (loaded, measurement.loaded)
        measured &= kernel_unload(&loaded->kernel, error);
    return measured;
}
