#include "base/output.h"
#include "harness/backends/inspection.h"
#include "harness/cli/commands.h"
#include "harness/cli/options.h"
#include "harness/run/prepare.h"
#include "harness/run/run.h"

static const char examples[] =
    "Examples:\n"
    "  ulpscope inspect sigmoid --variant fast-math\n"
    "  ulpscope inspect --cuda '0.1 * x' --math 'x / 10'\n"
    "  ulpscope inspect --source gelu.cu --kernel gelu --args out,x,n --math gelu_tanh\n";

static bool add_job(GString *out, const Job *job, GError **error) {
    const Target emulator = {.arch = job->target.arch, .profile = job->target.profile};
    FOR_EACH (candidate, job->candidates) {
        if (!inspection_add(out, job->problem, candidate, &emulator, error)) {
            g_prefix_error(error, "%s: ", candidate->name);
            return false;
        }
    }
    return true;
}

bool command_inspect(char **arguments, GError **error) {
    g_auto(Options) options = {0};
    if (!options_parse(&options, SCOPE_COMMON, arguments,
                       (const GOptionEntry[]){G_OPTION_ENTRY_NULL},
                       "Shows what the compiler makes of an op: flags, approximate and flushing "
                       "instructions,\n"
                       "and the machine code by source line, with how often each instruction ran.",
                       examples, error))
        return false;
    if (!options.variants)
        options.variants = g_strdup("precise,intrinsic,fast-math");
    g_auto(Run) run = {0};
    if (!run_init(&run, &options, PURPOSE_RUN, error))
        return false;
    prepare_jobs_ahead(run.jobs.at, run.jobs.count);
    g_autoptr(GString) out = g_string_new(NULL);
    FOR_EACH (job, run.jobs) {
        if (!add_job(out, job, error))
            return false;
    }
    return output_write("-", out->str, error);
}
