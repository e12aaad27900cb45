#include "harness/catalog/settings.h"

#include "base/fast_math.h"
#include "base/output.h"
#include "harness/catalog/flags.h"

#include <errno.h>
#include <unistd.h>

static void append(json_t *build, const char *member, json_t *owned) {
    if (!json_object_get(build, member))
        json_object_set_new(build, member, json_array());
    json_array_append_new(json_object_get(build, member), owned);
}

/* Gives NULL unless the path is readable and can stand in an #include line. */
static char *locate(const char *path, const char *folder, GError **error) {
    g_autofree char *absolute =
        g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
    if (access(absolute, R_OK) != 0)
        error_set(error, "cannot read %s: %s", path, g_strerror(errno));
    else if (strpbrk(absolute, "\"\\\r\n") || !g_utf8_validate(absolute, -1, NULL))
        error_set(error, "the path %s must be UTF-8, without quotes or backslashes", absolute);
    else if (output_protect(absolute, error))
        return g_steal_pointer(&absolute);
    return NULL;
}

static bool add_header(json_t *build, const char *name, const char *folder, GError **error) {
    bool standard = g_regex_match_simple("^<[\\w./+-]+>$", name, 0, 0);
    g_autofree char *path = standard ? NULL : locate(name, folder, error);
    if (!standard && !path)
        return false;
    append(build, "lines",
           standard ? json_sprintf("#include %s", name) : json_sprintf("#include \"%s\"", path));
    append(build, "include", json_string(name));
    return true;
}

/* -D, -U and -I never reach a compiler's command line, since nvcc hands that to a shell. */
static bool add_preprocessing(json_t *build, char letter, const char *value, const char *folder,
                              GError **error) {
    if (!value || !*value || strpbrk(value, "\r\n"))
        return fail(error, "the flag -%c needs a value on one line", letter);
    if (letter == 'I') {
        g_autofree char *path = locate(value, folder, error);
        if (path)
            append(build, "folders", json_string(path));
        return path && (!strchr(path, ':') || fail(error, "the folder %s has a colon in it", path));
    }
    g_auto(GStrv) parts = g_strsplit(value, "=", 2);
    append(build, "lines",
           letter == 'U' ? json_sprintf("#undef %s", value)
                         : json_sprintf("#define %s %s", parts[0], parts[1] ? parts[1] : "1"));
    return true;
}

static bool add_option(json_t *build, const char *flag, GError **error) {
    if (flag_is_architecture(flag))
        return fail(error, "give the architecture with --arch, and not with the flag %s", flag);
    if (g_regex_match_simple("^--?(pre-)?include(-path)?\\b", flag, 0, 0))
        return fail(error, "give headers with --include and folders with -I, and not with %s",
                    flag);
    if (!g_regex_match_simple("^[\\w=.,:+/-]+\\z", flag, G_REGEX_RAW, 0))
        return fail(error, "the flag '%s' may have only letters, digits and _=.,:+/-", flag);
    /* Optimization levels are for host code, and NVRTC refuses them. */
    if (!g_regex_match_simple("^-O\\d$", flag, 0, 0))
        append(build, "options", json_string(flag));
    if (flag_is_fast_math(flag))
        append(build, "fast_math", json_string(flag));
    return true;
}

static bool add_flags(json_t *build, const char *text, const char *folder, GError **error) {
    g_auto(GStrv) flags = flags_split(text ? text : "", folder, error);
    if (!flags) {
        g_prefix_error(error, "flags: ");
        return false;
    }
    for (char **flag = flags; *flag; flag++)
        append(build, "flags", json_string(*flag));
    for (char **flag = flags; *flag; flag++) {
        char letter = **flag == '-' ? (*flag)[1] : '\0';
        if (!letter || !strchr("DUI", letter)) {
            if (!add_option(build, *flag, error))
                return false;
        } else if (!add_preprocessing(build, letter, (*flag)[2] ? *flag + 2 : *++flag, folder,
                                      error)) {
            return false;
        }
    }
    return true;
}

bool settings_apply(json_t *stanza, const json_t *settings, const char *folder, GError **error) {
    if (!json_object_get(stanza, "build"))
        json_object_set_new(stanza, "build", json_object());
    json_t *build = json_object_get(stanza, "build");
    if (!add_flags(build, json_text(settings, "flags"), folder, error))
        return false;
    const char *list = json_text(settings, "include");
    g_auto(GStrv) headers = g_strsplit(list ? list : "", ",", 0);
    for (char **header = headers; *header; header++)
        if (!add_header(build, g_strstrip(*header), folder, error))
            return false;
    if (json_text(settings, "source")) {
        g_autofree char *path = locate(json_text(settings, "source"), folder, error);
        if (!path)
            return false;
        json_object_set_new(build, "source", json_string(path));
    }
    if (json_flag(settings, "without_fast_math"))
        json_object_set_new(build, "without_fast_math", json_true());
    const char *compute = json_text(settings, "compute");
    if (compute && !g_str_equal(compute, "f32") && !g_str_equal(compute, "native"))
        return fail(error, "compute is f32 or native, not '%s'", compute);
    if (compute && settings != stanza)
        json_object_set_new(stanza, "compute", json_string(compute));

    const json_t *steps = json_object_get(stanza, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++)
        if (!settings_apply(json_object_get(json_array_get(steps, i), "stanza"), settings, folder,
                            error))
            return false;
    return true;
}
