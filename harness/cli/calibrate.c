#include "base/output.h"
#include "harness/calibrate/calibration.h"
#include "harness/calibrate/probes.h"
#include "harness/cli/commands.h"
#include "harness/cli/parse.h"
#include "harness/run/environment.h"
#include "harness/run/progress.h"

static const char examples[] =
    "Examples:\n"
    "  ulpscope calibrate -o unit\n"
    "  ulpscope calibrate --from unit/capture.xz -o unit\n"
    "  ulpscope run exp --backend emulator --profile unit/unit.profile\n";

/* A Target's callback has no context. */
static Progress progress;

static void show_progress(double share) {
    progress_show(&progress, share);
}

static void begin(const char *stage) {
    progress = progress_new(1);
    progress.name = stage;
    show_progress(0);
}

static bool calibrate(const Calibration *calibration, GError **error) {
    g_autoptr(GString) report = g_string_new(NULL);
    g_autofree Profile *profile = calibration_run(calibration, report, error);
    progress_erase(&progress);
    return profile && output_write("-", report->str, error) &&
           (profile->mismatches == 0 ||
            fail(error, "the profile fits the tables, but differs from the GPU elsewhere"));
}

bool command_calibrate(char **arguments, GError **error) {
    g_autofree char *given = NULL;
    g_autofree char *from = NULL;
    gboolean nominal = FALSE;
    int device = 0;
    int blocks = PROBE_BLOCKS;
    // clang-format off
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given, "The folder for capture.xz and unit.profile; default calibration", "DIR"},
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "Fit and verify from this capture, without a GPU", "FILE"},
        {"nominal", 0, 0, G_OPTION_ARG_NONE, &nominal, "Print the nominal profile, and do nothing else", NULL},
        {"device", 0, 0, G_OPTION_ARG_INT, &device, "Which GPU; default 0", "N"},
        {"blocks", 0, 0, G_OPTION_ARG_INT, &blocks, "For a trial: verify only N of the 1024 blocks of inputs", "N"},
        G_OPTION_ENTRY_NULL};
    // clang-format on
    g_auto(GStrv) rest =
        command_parse(arguments, NULL,
                      "Captures a GPU's special function unit, fits a profile for the emulator, "
                      "and verifies\nit on all 2^32 inputs of each approximate instruction.",
                      examples, entries, error);
    if (!rest)
        return false;
    if (*rest || device < 0 || blocks < 1 || blocks > PROBE_BLOCKS)
        return fail(error, "calibrate takes no arguments, a device from 0 up, and 1 to %d blocks",
                    PROBE_BLOCKS);
    if (nominal) {
        g_autofree Profile *profile = profile_nominal();
        g_autofree char *text = profile_format(profile);
        return output_write("-", text, error);
    }
    const Needs needs = {
        .backend = from ? "emulator" : "gpu", .device = device, .needs_cuda = true};
    g_auto(Environment) environment = {0};
    if (!environment_prepare(&needs, &environment, error))
        return false;
    const Calibration calibration = {.folder = given ? given : "calibration",
                                     .from = from,
                                     .gpu = {.gpu = true,
                                             .device = device,
                                             .arch = environment.arch,
                                             .progress = show_progress,
                                             .untimed = true},
                                     .gpu_name = environment.gpu ? environment.gpu->name : NULL,
                                     .blocks = (size_t)blocks,
                                     .begin = begin,
                                     .progress = show_progress};
    return calibrate(&calibration, error);
}
