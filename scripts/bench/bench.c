/* Times ulpscope beside the baselines, in CPU nanoseconds per input, and prints the ratios.
 *
 * Usage: bench ULPSCOPE [SHARE]. With a SHARE of N, the sweeps take one shard of N. */
#include "base/process.h"
#include "model/results.h"
#include "scripts/bench/baselines.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

static const Function functions[] = {{"exp", expf, exp, mpfr_exp},
                                     {"log", logf, log, mpfr_log},
                                     {"sin", sinf, sin, mpfr_sin},
                                     {"tanh", tanhf, tanh, mpfr_tanh}};

enum { FUNCTIONS = G_N_ELEMENTS(functions) };

typedef enum {
    FLOOR,
    DOUBLE,
    MPFR,
    MPFR_F64,
    ONE,
    TWO_THREADS,
    FOUR,
    FOUR_AVX2,
    F64,
    TRIALS
} TrialName;

static const struct {
    const char *title;
    Checker baseline;
    uint64_t runs;
    const char *options, *isa;
} trials[TRIALS] = {
    [FLOOR] = {"The function alone", baseline_floor, 1 << 18},
    [DOUBLE] = {"Double loop", baseline_double, 1 << 17},
    [MPFR] = {"MPFR loop", baseline_mpfr, 1 << 12},
    [MPFR_F64] = {"MPFR loop, f64", baseline_mpfr_f64, 1 << 10},
    [ONE] = {"ulpscope, cpu", .options = "--exhaustive --variant cpu --threads 1"},
    [TWO_THREADS] = {"  on two threads", .options = "--exhaustive --variant cpu --threads 2"},
    [FOUR] = {"ulpscope, four variants", .options = "--exhaustive"},
    [FOUR_AVX2] = {"  with AVX2 only", .options = "--exhaustive", .isa = "avx2"},
    [F64] = {"ulpscope, cpu, f64", .options = "--dtype f64 --samples 16777216 --variant cpu"},
};

/* Per input. */
typedef struct {
    double cpu, wall;
    Rows rows;
} TrialTime;

static double cpu_nanoseconds(int whose) {
    struct rusage usage;
    getrusage(whose, &usage);
    return 1e9 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e3 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static TrialTime time_baseline(TrialName trial, const Function *function) {
    double start = cpu_nanoseconds(RUSAGE_SELF);
    trials[trial].baseline(function, trials[trial].runs);
    return (TrialTime){.cpu = (cpu_nanoseconds(RUSAGE_SELF) - start) /
                              (double)(trials[trial].runs * RUN_LENGTH)};
}

static Rows run(const char *program, const char *op, const char *options, const char *isa) {
    g_autofree char *line =
        g_strdup_printf("ulpscope run %s --backend emulator --no-timing --json - %s", op, options);
    g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", 0);
    g_free(words[0]);
    words[0] = g_strdup(program);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "ULPSCOPE_ISA", isa ? isa : "", TRUE);
    g_autofree char *output = NULL;
    g_auto(Results) results = {0};
    g_autoptr(GError) error = NULL;
    if (!process_run_in((const char *const *)words, &(Surroundings){.environment = environment},
                        &output, NULL, &error) ||
        !model_from_line(&results_type, output, strlen(output), &results, &error))
        g_error("%s", error->message);
    return rows_copy(&results.rows);
}

static TrialTime time_ulpscope(const char *program, const char *share, TrialName trial,
                               const char *op) {
    bool sharded = share && trial != F64;
    g_autofree char *options =
        g_strconcat(trials[trial].options, sharded ? " --shard 1/" : NULL, share, NULL);
    /* Compiling is not what is timed. */
    Rows warm_up = run(program, op, trial == F64 ? "--at 1 --dtype f64" : "--at 1", NULL);
    rows_clear(&warm_up);
    double cpu = cpu_nanoseconds(RUSAGE_CHILDREN);
    gint64 start = g_get_monotonic_time();
    Rows rows = run(program, op, options, trials[trial].isa);
    double inputs = (double)rows.at[0].accuracy.inputs;
    return (TrialTime){(cpu_nanoseconds(RUSAGE_CHILDREN) - cpu) / inputs,
                       1e3 * (double)(g_get_monotonic_time() - start) / inputs, rows};
}

/* A shard's raw tally lists ranges in the order in which they were found, so it is left out. */
static bool are_identical(const Rows *a, const Rows *b) {
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        Row first = a->at[i];
        Row second = b->at[i];
        first.tally = second.tally = NULL;
        if (!model_equal(&row_type, &first, &second))
            return false;
    }
    return true;
}

int main(int count, char **arguments) {
    if (count < 2)
        return 2;
    TrialTime costs[TRIALS][FUNCTIONS];
    TrialTime means[TRIALS];
    printf("%-26s", "CPU ns per input");
    for (int i = 0; i < FUNCTIONS; i++)
        printf("%9s", functions[i].name);
    printf("%9s\n", "geomean");
    for (TrialName trial = 0; trial < TRIALS; trial++) {
        means[trial] = (TrialTime){.cpu = 1, .wall = 1};
        printf("%-26s", trials[trial].title);
        for (int i = 0; i < FUNCTIONS; i++) {
            TrialTime cost = costs[trial][i] =
                trials[trial].baseline
                    ? time_baseline(trial, &functions[i])
                    : time_ulpscope(arguments[1], arguments[2], trial, functions[i].name);
            means[trial].cpu *= pow(cost.cpu, 1.0 / FUNCTIONS);
            means[trial].wall *= pow(cost.wall, 1.0 / FUNCTIONS);
            printf("%9.2f", cost.cpu);
            fflush(stdout);
        }
        printf("%9.2f\n", means[trial].cpu);
    }
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    const struct {
        const char *title;
        double value;
        const char *goal;
    } ratios[] = {
        {"MPFR loop / one variant", means[MPFR].cpu / means[ONE].cpu, ">= 100"},
        {"Double loop / one variant", means[DOUBLE].cpu / means[ONE].cpu, ">= 2.5"},
        {"Double loop / four variants", means[DOUBLE].cpu / means[FOUR].cpu, ">= 1"},
        {"One thread / two, wall time", means[ONE].wall / means[TWO_THREADS].wall, ">= 1.85"},
        {"AVX2 / widest vectors", means[FOUR_AVX2].cpu / means[FOUR].cpu, "<= 2.5"},
        {"MPFR loop / ulpscope, f64", means[MPFR_F64].cpu / means[F64].cpu, ">= 10"},
        {"Peak memory, MB", (double)usage.ru_maxrss * 1024 / 1e6, "< 300"},
    };
    printf("\n");
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
        printf("%-30s%8.2f   goal %s\n", ratios[i].title, ratios[i].value, ratios[i].goal);

    bool same = true;
    for (int i = 0; i < FUNCTIONS; i++)
        same &= are_identical(&costs[FOUR][i].rows, &costs[FOUR_AVX2][i].rows) &&
                are_identical(&costs[ONE][i].rows, &costs[TWO_THREADS][i].rows);
    printf("Results %s across instruction sets and threads.\n", same ? "are identical" : "DIFFER");
    return !same;
}
