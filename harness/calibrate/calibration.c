#include "harness/calibrate/calibration.h"

#include "base/output.h"
#include "harness/calibrate/fit.h"
#include "harness/calibrate/probes.h"

#include <errno.h>

/* The tables are saved before anything else is tried. */
static bool take_capture(const Calibration *calibration, Capture *capture, GError **error) {
    g_autofree char *path = g_build_filename(calibration->folder, "capture.xz", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s exists; fit it with --from, or choose another folder", path);
    capture->source = g_strdup(calibration->gpu_name);
    calibration->begin("capturing");
    if (!output_check(path, error) || !probes_capture(capture, &calibration->gpu, error) ||
        !capture_write(capture, path, error))
        return false;
    calibration->begin("hashing");
    return probes_digest(&capture->digests, &calibration->gpu, calibration->blocks, error) &&
           capture_write(capture, path, error);
}

static bool save(const Profile *profile, const char *path, GError **error) {
    g_autofree char *text = profile_format(profile);
    return output_write(path, text, error);
}

static bool prepare_folder(const char *folder, const char *profile_path, GError **error) {
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    return output_is_free_or(profile_path, "ulpscope-profile ") ||
           fail(error, "%s exists and is not a profile; choose another folder", profile_path);
}

Profile *calibration_run(const Calibration *calibration, GString *report, GError **error) {
    g_autofree char *path = g_build_filename(calibration->folder, "unit.profile", NULL);
    if (!prepare_folder(calibration->folder, path, error))
        return NULL;
    g_auto(Capture) capture = {0};
    bool captured = calibration->from ? capture_read(&capture, calibration->from, error)
                                      : take_capture(calibration, &capture, error);
    if (!captured)
        return NULL;
    calibration->begin("fitting");
    g_autofree Profile *profile = fit_profile(&capture, error);
    if (!profile || !save(profile, path, error))
        return NULL;
    calibration->begin("verifying");
    const Target *gpu = calibration->from ? NULL : &calibration->gpu;
    if (capture.digests.count > 0 &&
        !(probes_verify(profile, &capture.digests, gpu, calibration->progress, report, error) &&
          save(profile, path, error)))
        return NULL;
    g_string_append_printf(
        report,
        "The profile of %s is %s. It was held to %" G_GUINT64_FORMAT
        " inputs of each instruction; rows that use it will say %s.\n",
        profile->source, path, profile->verified,
        evidence_names[profile_is_verified(profile) ? EVIDENCE_EMULATED : EVIDENCE_ESTIMATED]);
    return g_steal_pointer(&profile);
}
