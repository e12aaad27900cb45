#include "harness/catalog/build.h"

#include "base/fast_math.h"
#include "base/output.h"
#include "harness/catalog/flags.h"

#include <errno.h>
#include <unistd.h>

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

static bool add_header(BuildSettings *build, const char *name, const char *folder, GError **error) {
    if (g_regex_match_simple("^<[\\w./+-]+>$", name, 0, 0)) {
        LIST_ADD(build->lines, g_strdup_printf("#include %s", name));
    } else {
        g_autofree char *path = locate(name, folder, error);
        if (!path)
            return false;
        LIST_ADD(build->lines, g_strdup_printf("#include \"%s\"", path));
    }
    LIST_ADD(build->include, g_strdup(name));
    return true;
}

static bool add_headers(BuildSettings *build, const char *list, const char *folder,
                        GError **error) {
    g_auto(GStrv) headers = g_strsplit(list, ",", 0);
    for (char **header = headers; *header; header++)
        if (!add_header(build, g_strstrip(*header), folder, error))
            return false;
    return true;
}

static bool add_folder(BuildSettings *build, const char *name, const char *folder, GError **error) {
    g_autofree char *path = locate(name, folder, error);
    if (!path)
        return false;
    if (strchr(path, ':'))
        return fail(error, "the folder %s has a colon in it", path);
    LIST_ADD(build->folders, g_steal_pointer(&path));
    return true;
}

/* -D, -U and -I never reach a compiler's command line, since nvcc hands that to a shell. */
static bool add_preprocessing(BuildSettings *build, char letter, const char *value,
                              const char *folder, GError **error) {
    if (!value || !*value || strpbrk(value, "\r\n"))
        return fail(error, "the flag -%c needs a value on one line", letter);
    if (letter == 'I')
        return add_folder(build, value, folder, error);
    if (letter == 'U') {
        LIST_ADD(build->lines, g_strdup_printf("#undef %s", value));
        return true;
    }
    g_auto(GStrv) sides = g_strsplit(value, "=", 2);
    const char *definition = sides[1] ? sides[1] : "1";
    LIST_ADD(build->lines, g_strdup_printf("#define %s %s", sides[0], definition));
    return true;
}

static bool add_option(BuildSettings *build, const char *flag, GError **error) {
    if (flag_is_architecture(flag))
        return fail(error, "give the architecture with --arch, and not with the flag %s", flag);
    if (g_regex_match_simple("^--?(pre-)?include(-path)?\\b", flag, 0, 0))
        return fail(error, "give headers with --include and folders with -I, and not with %s",
                    flag);
    if (!g_regex_match_simple("^[\\w=.,:+/-]+\\z", flag, G_REGEX_RAW, 0))
        return fail(error, "the flag '%s' may have only letters, digits and _=.,:+/-", flag);
    /* Optimization levels are for host code, and NVRTC refuses them. */
    if (!g_regex_match_simple("^-O\\d$", flag, 0, 0))
        LIST_ADD(build->options, g_strdup(flag));
    build->has_fast_math |= flag_is_fast_math(flag);
    return true;
}

static bool is_for_preprocessor(const char *flag) {
    return flag[0] == '-' && flag[1] && strchr("DUI", flag[1]);
}

static bool add_flags(BuildSettings *build, const char *text, const char *folder, GError **error) {
    g_auto(GStrv) flags = flags_split(text, folder, error);
    if (!flags) {
        g_prefix_error(error, "flags: ");
        return false;
    }
    for (char **flag = flags; *flag; flag++)
        LIST_ADD(build->flags, g_strdup(*flag));
    for (char **next = flags; *next;) {
        const char *flag = *next++;
        bool added = false;
        if (!is_for_preprocessor(flag))
            added = add_option(build, flag, error);
        else if (flag[2])
            added = add_preprocessing(build, flag[1], flag + 2, folder, error);
        else
            added = add_preprocessing(build, flag[1], *next++, folder, error);
        if (!added)
            return false;
    }
    return true;
}

bool build_add(BuildSettings *build, const BuildRequest *request, GError **error) {
    if (request->flags && !add_flags(build, request->flags, request->folder, error))
        return false;
    if (request->include && !add_headers(build, request->include, request->folder, error))
        return false;
    if (request->source) {
        g_free(build->source);
        build->source = locate(request->source, request->folder, error);
        if (!build->source)
            return false;
    }
    build->without_fast_math |= request->without_fast_math;
    const char *compute = request->compute;
    if (compute && !g_str_equal(compute, "f32") && !g_str_equal(compute, "native"))
        return fail(error, "compute is f32 or native, not '%s'", compute);
    return true;
}

static BuildWords copy_words(const BuildWords *words) {
    BuildWords copy = {0};
    FOR_EACH (word, *words)
        LIST_ADD(copy, g_strdup(*word));
    return copy;
}

GStrv build_words_copy(const BuildWords *words) {
    BuildWords copy = copy_words(words);
    if (copy.count > 0)
        LIST_ADD(copy, NULL);
    return copy.at;
}

BuildSettings build_copy(const BuildSettings *build) {
    BuildSettings copy = *build;
    copy.lines = copy_words(&build->lines);
    copy.folders = copy_words(&build->folders);
    copy.options = copy_words(&build->options);
    copy.flags = copy_words(&build->flags);
    copy.include = copy_words(&build->include);
    copy.source = g_strdup(build->source);
    return copy;
}

static void free_words(BuildWords *words) {
    FOR_EACH (word, *words)
        g_free(*word);
    g_free((void *)words->at);
}

void build_clear(BuildSettings *build) {
    free_words(&build->lines);
    free_words(&build->folders);
    free_words(&build->options);
    free_words(&build->flags);
    free_words(&build->include);
    g_free(build->source);
    *build = (BuildSettings){0};
}
