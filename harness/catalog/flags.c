#include "harness/catalog/flags.h"

#include "base/fast_math.h"
#include "base/input.h"

enum { MAX_FILE_DEPTH = 4, MAX_FILE_MIB = 1 };

static bool add_words(GStrvBuilder *flags, const char *text, const char *folder, int depth,
                      GError **error);

static bool add_files(GStrvBuilder *flags, const char *list, const char *folder, int depth,
                      GError **error) {
    if (depth == MAX_FILE_DEPTH)
        return fail(error, "options files name each other more than %d deep", MAX_FILE_DEPTH);
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_canonicalize_filename(*name, folder);
        g_autofree char *text = input_read(path, MAX_FILE_MIB, error);
        if (!text || !add_words(flags, g_strdelimit(text, "\r", ' '), folder, depth + 1, error))
            return false;
    }
    return true;
}

static bool add_words(GStrvBuilder *flags, const char *text, const char *folder, int depth,
                      GError **error) {
    static const char takes_value[] =
        "^--?(ftz|prec-div|prec-sqrt|fmad|std|Xcicc|Xptxas|ptxas-options|Xcompiler|"
        "compiler-options|Xlinker|maxrregcount|optf|options-file)$";
    g_auto(GStrv) words = NULL;
    if (!text[strspn(text, " \t\n")])
        return true;
    if (!g_shell_parse_argv(text, NULL, &words, error))
        return false;
    for (char **word = words; *word; word++) {
        bool joined = word[1] && g_regex_match_simple(takes_value, *word, G_REGEX_RAW, 0);
        g_autofree char *flag = joined ? g_strconcat(*word, "=", word[1], NULL) : g_strdup(*word);
        if (joined)
            word++;
        if (!g_regex_match_simple("^--?(optf|options-file)=", flag, G_REGEX_RAW, 0))
            g_strv_builder_add(flags, flag);
        else if (!add_files(flags, strchr(flag, '=') + 1, folder, depth, error))
            return false;
    }
    return true;
}

GStrv flags_split(const char *text, const char *folder, GError **error) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    return add_words(flags, text, folder, 0, error) ? g_strv_builder_end(flags) : NULL;
}

bool flag_is_architecture(const char *flag) {
    return g_regex_match_simple(
        "^--?(arch|gpu-architecture|code|gpu-code|gencode|generate-code)\\b", flag, G_REGEX_RAW, 0);
}

/* Compilers run in another folder. `before` is the word before this one, or empty. */
static char *with_absolute_path(const char *word, const char *before) {
    static const char takes_path[] = "^(-I|-include=?|-isystem=?|--include-path=?|--pre-include=?)";
    g_auto(GStrv) match = g_regex_split_simple(takes_path, word, G_REGEX_RAW, 0);
    g_auto(GStrv) earlier = g_regex_split_simple(takes_path, before, G_REGEX_RAW, 0);
    bool joined = g_strv_length(match) == 3 && *match[2];
    bool apart = g_strv_length(earlier) == 3 && !*earlier[2];
    const char *path = joined ? match[2] : word;
    if (!(joined || apart) || !g_file_test(path, G_FILE_TEST_EXISTS))
        return g_strdup(word);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_strconcat(joined ? match[1] : "", absolute, NULL);
}

char *flags_take_from_environment(GError **error) {
    static const char *const variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
    g_autoptr(GString) taken = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *text = g_getenv(variables[i]);
        g_auto(GStrv) flags = flags_split(text ? text : "", NULL, error);
        if (!flags) {
            g_prefix_error(error, "%s: ", variables[i]);
            return NULL;
        }
        g_autoptr(GString) kept = g_string_new(NULL);
        for (char **word = flags; *word; word++) {
            g_autofree char *flag = with_absolute_path(*word, word > flags ? word[-1] : "");
            bool takes = flag_is_fast_math(flag) || flag_is_architecture(flag);
            g_string_append_printf(takes ? taken : kept, strpbrk(flag, " \t") ? " \"%s\"" : " %s",
                                   flag);
        }
        if (text)
            g_setenv(variables[i], kept->str, TRUE);
    }
    return g_strdup(taken->str);
}
