#include "harness/instructions/profile.h"

#include "base/embedded.h"
#include "base/input.h"
#include "harness/instructions/nominal.h"

enum { PROFILE_FORMAT = 1 };

char *profile_format(const Profile *profile) {
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "ulpscope-profile %d\nsource %s\nverified %" G_GUINT64_FORMAT
                    "\nmismatches %" G_GUINT64_FORMAT "\n",
                    PROFILE_FORMAT, profile->source, profile->verified, profile->mismatches);
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++) {
        for (int i = 0; i < sfu_shapes[function].segments; i++) {
            const Segment *segment = &profile->segments[function][i];
            g_string_append_printf(
                text, "%s %d %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n",
                sfu_shapes[function].name, i, segment->constant, segment->c1, segment->c2);
        }
    }
    return g_string_free(text, FALSE);
}

/* A line is a label, and then `count` integers, each smaller than its limit. */
static bool read_line(char ***line, const char *label, int count, const int64_t *limits,
                      int64_t *values, GError **error) {
    if (!**line)
        return fail(error, "it ends before '%s'", label);
    char *at = g_str_has_prefix(**line, label) ? **line + strlen(label) : NULL;
    for (int i = 0; at && i < count; i++) {
        char *end = NULL;
        values[i] = g_ascii_strtoll(at, &end, 10);
        at = end != at && g_ascii_isspace(*at) && values[i] > -limits[i] && values[i] < limits[i]
                 ? end
                 : NULL;
    }
    ++*line;
    return (at && !*at) ||
           fail(error, "expected '%s' and %d integers, not '%.80s'", label, count, (*line)[-1]);
}

static bool read_lines(Profile *profile, char **line, GError **error) {
    /* These keep every sum exact in a double. */
    const int64_t limits[] = {INT64_C(1) << 51, INT64_C(1) << 33, INT64_C(1) << 32};
    int64_t values[3] = {0};
    if (!read_line(&line, "ulpscope-profile", 1, limits, values, error))
        return false;
    if (values[0] != PROFILE_FORMAT)
        return fail(error, "it has format %" G_GINT64_FORMAT ", and this ulpscope reads format %d",
                    values[0], PROFILE_FORMAT);
    if (!*line || !g_str_has_prefix(*line, "source "))
        return fail(error, "its second line must name its source");
    g_utf8_strncpy(profile->source, *line++ + strlen("source "), sizeof profile->source / 4 - 1);
    if (!read_line(&line, "verified", 1, limits, (int64_t *)&profile->verified, error) ||
        !read_line(&line, "mismatches", 1, limits, (int64_t *)&profile->mismatches, error))
        return false;
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++) {
        for (int i = 0; i < sfu_shapes[function].segments; i++) {
            g_autofree char *label = g_strdup_printf("%s %d", sfu_shapes[function].name, i);
            if (!read_line(&line, label, 3, limits, values, error))
                return false;
            profile->segments[function][i] = (Segment){values[0], values[1], values[2]};
        }
    }
    /* The last line's break shows that the line is complete. */
    return (*line && !**line && !line[1]) ||
           fail(error, "it must end with the line of tanh's last segment");
}

Profile *profile_parse(const char *text, GError **error) {
    g_autofree Profile *profile = g_new0(Profile, 1);
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\n\\s*", text, G_REGEX_RAW, 0);
    return read_lines(profile, lines, error) ? g_steal_pointer(&profile) : NULL;
}

static void *parse_built_in(G_GNUC_UNUSED void *nothing) {
    return profile_parse(embedded_text("kernels/h100.profile"), NULL);
}

const Profile *profile_built_in(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, parse_built_in, NULL);
}

Profile *profile_nominal(void) {
    Profile *profile = g_new0(Profile, 1);
    g_strlcpy(profile->source, "nominal", sizeof profile->source);
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++)
        for (int segment = 0; segment < sfu_shapes[function].segments; segment++)
            profile->segments[function][segment] = nominal_segment(function, segment);
    return profile;
}

Profile *profile_find(const char *name, GError **error) {
    if (!name)
        return g_memdup2(profile_built_in(), sizeof(Profile));
    if (g_str_equal(name, "nominal"))
        return profile_nominal();
    g_autofree char *text = input_read(name, 1, error);
    Profile *profile = text ? profile_parse(text, error) : NULL;
    if (text && !profile)
        g_prefix_error(error, "%s is not a profile that can be read: ", name);
    return profile;
}

const char *profile_doubt(const Profile *profile) {
    if (profile_is_verified(profile))
        return NULL;
    if (g_str_equal(profile->source, "nominal"))
        return "it has approximate instructions, which ran on the nominal profile";
    return "it has approximate instructions, and the profile has not been verified on all inputs";
}
