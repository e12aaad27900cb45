#include "harness/compile/external.h"

#include "base/process.h"
#include "harness/compile/cache.h"

#include <sys/stat.h>
#include <unistd.h>

/* The entry for the present contents of the files in a rule for make. If one has changed since
 * `since`, the compiler may have read it earlier, so the entry gets a name that no run looks for.
 */
static char *entry_for(const char *base, const char *rule, gint64 since, GError **error) {
    g_autoptr(GChecksum) contents = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(GStrv) words = g_regex_split_simple("(?:\\\\\n|(?<!\\\\)\\s)+", rule, G_REGEX_RAW, 0);
    for (char **word = words; *word; word++) {
        g_autoptr(GString) path = g_string_new(*word);
        g_string_replace(path, "\\", "", 0);
        g_string_replace(path, "$$", "$", 0);
        /* Only the generated source, and the names that its #line gives, are relative. */
        if (!g_path_is_absolute(path->str))
            continue;
        g_autofree char *text = NULL;
        size_t length = 0;
        struct stat file;
        if (!g_file_get_contents(path->str, &text, &length, NULL) || stat(path->str, &file) != 0 ||
            file.st_ctim.tv_sec * G_USEC_PER_SEC + file.st_ctim.tv_nsec / 1000 > since) {
            g_free(text);
            text = g_uuid_string_random();
            length = strlen(text);
        }
        g_checksum_update(contents, (const guchar *)text, (gssize)length + 1);
    }
    return cache_entry(base, (const char *const[]){NULL}, g_checksum_get_string(contents), error);
}

static char *find(const External *external, const char *base) {
    g_autoptr(GBytes) rule = cache_read(base, ".d");
    g_autofree char *entry =
        rule ? entry_for(base, g_bytes_get_data(rule, NULL), G_MAXINT64, NULL) : NULL;
    for (int i = 0; entry && external->steps[i].extension; i++) {
        g_autoptr(GBytes) product = cache_read(entry, external->steps[i].extension);
        if (!product)
            return NULL;
    }
    return g_steal_pointer(&entry);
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

static char *build(const External *external, const char *base, const char *folder,
                   const char *search_path, GError **error) {
    gint64 started = g_get_real_time();
    g_autofree char *input = g_build_filename(folder, external->input, NULL);
    if (!g_file_set_contents_full(input, external->source, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                  error))
        return NULL;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CPATH", search_path, TRUE);
    for (int i = 0; external->steps[i].extension; i++)
        if (!process_run_in((const char *const *)external->steps[i].command, folder, environment,
                            NULL, error))
            return NULL;
    g_autofree char *list = g_build_filename(folder, "op.d", NULL);
    g_autofree char *rule = NULL;
    g_autofree char *entry =
        g_file_get_contents(list, &rule, NULL, error) && keep(folder, base, ".d", error)
            ? entry_for(base, rule, started, error)
            : NULL;
    for (int i = 0; entry && external->steps[i].extension; i++)
        if (!keep(folder, entry, external->steps[i].extension, error))
            return NULL;
    return g_steal_pointer(&entry);
}

static void remove_folder(const char *folder) {
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        unlink(path);
    }
    rmdir(folder);
}

char *external_compile(const External *external, GError **error) {
    g_autoptr(GString) search_path = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(external->folders); i++)
        g_string_append_printf(search_path,
                               "%s:", json_string_value(json_array_get(external->folders, i)));
    g_string_append(search_path, g_getenv("CPATH") ? g_getenv("CPATH") : ".");
    g_autofree char *identity = g_strconcat(external->identity, "\n", search_path->str, NULL);
    g_autofree char *base = cache_entry(identity, (const char *const *)external->steps[0].command,
                                        external->source, error);
    char *entry = base ? find(external, base) : NULL;
    g_autofree char *folder = base && !entry ? g_dir_make_tmp("ulpscope-XXXXXX", error) : NULL;
    if (folder) {
        entry = build(external, base, folder, search_path->str, error);
        remove_folder(folder);
    }
    return entry;
}
