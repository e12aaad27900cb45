#include "base/output.h"
#include "harness/calibrate/fit.h"
#include "harness/calibrate/probes.h"
#include "harness/cli/commands.h"
#include "harness/cli/environment.h"
#include "harness/cli/progress.h"
#include "harness/emulator/profile.h"

#include <errno.h>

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

/* The tables are saved before anything else is tried. */
static bool take_capture(Capture *capture, const Target *gpu, size_t blocks, const char *path,
                         GError **error) {
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s exists; fit it with --from, or choose another folder", path);
    begin("capturing");
    if (!output_check(path, error) || !probes_capture(capture, gpu, error) ||
        !capture_write(capture, path, error))
        return false;
    begin("hashing");
    capture->digests = probes_digest(gpu, blocks, error);
    return capture->digests && capture_write(capture, path, error);
}

static bool save(const Profile *profile, const char *path, GError **error) {
    g_autofree char *text = profile_format(profile);
    return output_write(path, text, error);
}

static bool fit_and_verify(const Capture *capture, const Target *gpu, const char *path,
                           GError **error) {
    begin("fitting");
    g_autofree Profile *profile = fit_profile(capture, error);
    if (!profile || !save(profile, path, error))
        return false;
    unit_install(profile);
    begin("verifying");
    g_autoptr(GString) report = g_string_new(NULL);
    const Target emulator = {.arch = "sm_90", .progress = show_progress};
    if (capture->digests &&
        !(probes_verify(profile, capture->digests, &emulator, gpu, report, error) &&
          save(profile, path, error)))
        return false;
    progress_erase(&progress);
    g_string_append_printf(report,
                           "The profile of %s is %s. It was held to %" G_GUINT64_FORMAT
                           " inputs of each instruction; rows that use it will say %s.\n",
                           profile->source, path, profile->verified,
                           profile_is_verified(profile) ? "emulated" : "estimated");
    return output_write("-", report->str, error) &&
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
        return save(profile, "-", error);
    }
    g_autoptr(json_t) environment = environment_prepare(
        &(Needs){.backend = from ? "emulator" : "gpu", .device = device, .needs_cuda = true},
        error);
    const char *folder = given ? given : "calibration";
    if (!environment)
        return false;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    g_autofree char *capture_path = g_build_filename(folder, "capture.xz", NULL);
    g_autofree char *profile_path = g_build_filename(folder, "unit.profile", NULL);
    if (!output_is_free_or(profile_path, "ulpscope-profile "))
        return fail(error, "%s exists and is not a profile; choose another folder", profile_path);
    const Target gpu = {true, device, json_text(environment, "arch"), show_progress, true};
    g_auto(Capture)
        capture = {.source = g_strdup(json_text(json_member(environment, "gpu"), "name"))};
    bool done = (from ? capture_read(&capture, from, error)
                      : take_capture(&capture, &gpu, (size_t)blocks, capture_path, error)) &&
                fit_and_verify(&capture, from ? NULL : &gpu, profile_path, error);
    progress_erase(&progress);
    return done;
}
