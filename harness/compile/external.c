#include "harness/compile/external.h"

#include "base/strings.h"
#include "base/workspace.h"
#include "harness/compile/cache.h"

/* Stamps each file that a compiler's log names. nvcc names its own parts only by their folders. */
static void stamp_files(GString *answers, const char *log) {
    static const char *const parts[] = {"", "/nvcc", "/cicc", "/ptxas", "/libdevice.10.bc"};
    g_auto(GStrv) words = g_strsplit_set(log, " \n\"'=:,@", -1);
    for (char **word = words; *word; word++) {
        if (!g_path_is_absolute(*word))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            g_autofree char *path = g_strconcat(*word, parts[i], NULL);
            cache_stamp(answers, path);
        }
    }
}

/* Drops what differs on every run: the workspace's path, as given or with its links resolved, and
 * the process id in the names of nvcc's temporary files. */
static char *without_temporary_names(const char *text, const Workspace *workspace) {
    g_autofree char *resolved = realpath(workspace->folder, NULL);
    g_auto(GStrv) pieces = g_regex_split_simple("tmpxft_[0-9a-f]+", text, G_REGEX_RAW, 0);
    g_autofree char *joined = g_strjoinv("", pieces);
    GString *steady = g_string_new(joined);
    g_string_replace(steady, resolved ? resolved : workspace->folder, ".", 0);
    g_string_replace(steady, workspace->folder, ".", 0);
    return g_string_free(steady, FALSE);
}

/* A hash of the compiler's answers. If it gives none, the hash is one that no run looks for. */
static char *ask_compiler(const External *external, Workspace *workspace) {
    g_autoptr(GString) answers = g_string_new(NULL);
    g_autofree char *program = g_find_program_in_path(external->steps[0].command[0]);
    cache_stamp(answers, program ? program : "");
    for (const GStrv *query = external->queries; *query; query++) {
        g_autofree char *output = NULL;
        g_autofree char *log = NULL;
        if (!workspace_run(workspace, (const char *const *)*query, &output, &log, NULL))
            return g_uuid_string_random();
        g_autofree char *commands = without_temporary_names(log, workspace);
        g_autofree char *source = without_temporary_names(output, workspace);
        stamp_files(answers, commands);
        g_string_append(g_string_append(answers, commands), source);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, answers->str, (gssize)answers->len);
}

static char *entry_for(const External *external, const char *answers, GError **error) {
    return cache_entry(external->identity, (const char *const *)external->steps[0].command, answers,
                       error);
}

static bool has_products(const External *external, const char *entry) {
    for (int i = 0; external->steps[i].extension; i++) {
        g_autoptr(GBytes) product = cache_read(entry, external->steps[i].extension);
        if (!product)
            return false;
    }
    return true;
}

static bool keep(const char *folder, const char *entry, const char *extension, GError **error) {
    g_autofree char *path = g_strconcat(folder, "/op", extension, NULL);
    char *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, error))
        return false;
    g_autoptr(GBytes) product = g_bytes_new_take(data, size);
    return cache_write(entry, extension, product, error);
}

static char *build(const External *external, Workspace *workspace, const char *answers,
                   GError **error) {
    for (int i = 0; external->steps[i].extension; i++)
        if (!workspace_run(workspace, (const char *const *)external->steps[i].command, NULL, NULL,
                           error))
            return NULL;
    /* If a file was edited meanwhile, there is no telling which version the compiler read. */
    g_autofree char *afterwards = ask_compiler(external, workspace);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *entry =
        entry_for(external, g_str_equal(answers, afterwards) ? answers : unique, error);
    if (!entry)
        return NULL;
    for (int i = 0; external->steps[i].extension; i++)
        if (!keep(workspace->folder, entry, external->steps[i].extension, error))
            return NULL;
    return g_steal_pointer(&entry);
}

/* The compiler runs in the workspace, where a relative folder would be another. */
static void make_absolute(Workspace *workspace, const char *variable) {
    const char *list = g_environ_getenv(workspace->environment, variable);
    g_auto(GStrv) folders = g_strsplit(list ? list : "", ":", 0);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *relative = *folder;
        *folder = g_canonicalize_filename(relative, NULL);
    }
    g_autofree char *absolute = g_strjoinv(":", folders);
    if (list)
        workspace->environment = g_environ_setenv(workspace->environment, variable, absolute, TRUE);
}

static bool furnish(Workspace *workspace, const External *external, GError **error) {
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        make_absolute(workspace, variables[i]);
    const char *inherited = g_environ_getenv(workspace->environment, "CPATH");
    g_autoptr(GString) search_path = g_string_new(NULL);
    for (size_t i = 0; i < strings_count(external->folders); i++)
        g_string_append_printf(search_path, "%s:", external->folders[i]);
    g_string_append(search_path, inherited ? inherited : ".");
    workspace->environment =
        g_environ_setenv(workspace->environment, "CPATH", search_path->str, TRUE);
    g_autofree char *input = g_build_filename(workspace->folder, external->input, NULL);
    return g_file_set_contents_full(input, external->source, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                    error);
}

char *external_compile(const External *external, GError **error) {
    g_autoptr(Workspace) workspace = workspace_new(error);
    if (!workspace || !furnish(workspace, external, error))
        return NULL;
    g_autofree char *answers = ask_compiler(external, workspace);
    g_autofree char *entry = entry_for(external, answers, error);
    if (!entry || has_products(external, entry))
        return g_steal_pointer(&entry);
    if (!external->remembers_refusal)
        return build(external, workspace, answers, error);
    g_autoptr(GBytes) refusal = cache_read(entry, ".refused");
    if (refusal) {
        g_set_error(error, ERROR_DOMAIN, ERROR_REFUSED, "the compiler has refused this before");
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    char *built = build(external, workspace, answers, &failure);
    if (g_error_matches(failure, ERROR_DOMAIN, ERROR_REFUSED)) {
        refusal = g_bytes_new_static("refused", strlen("refused"));
        cache_write(entry, ".refused", refusal, NULL);
    }
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return built;
}
