#include "harness/compile/host.h"

#include "base/process.h"
#include "harness/compile/cache.h"
#include "harness/compile/source.h"

#include <gnu/libc-version.h>
#include <sys/utsname.h>
#include <unistd.h>

char *host_compiler_version(GError **error) {
    char *version = NULL;
    if (!process_run((const char *const[]){"cc", "--version", NULL}, NULL, &version, error)) {
        g_prefix_error(error, "the cpu variant needs a C compiler named cc: ");
        return NULL;
    }
    version[strcspn(version, "\n")] = '\0';
    return version;
}

static GBytes *compile(const Variant *variant, const char *source, GError **error) {
    g_autofree char *directory = g_dir_make_tmp("ulpscope-XXXXXX", error);
    if (!directory)
        return NULL;
    g_autofree char *input = g_build_filename(directory, "op.c", NULL);
    g_autofree char *output = g_build_filename(directory, "op.so", NULL);

    /* An undeclared function would be taken to return an int, and give wrong values quietly. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "cc");
    g_strv_builder_addv(builder, (const char **)variant->flags);
    g_strv_builder_add_many(builder, "-D_GNU_SOURCE", "-Werror=implicit-function-declaration",
                            "-shared", "-fPIC", "-o", "op.so", "op.c", "-lm", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    char *library = NULL;
    size_t size = 0;
    bool built = g_file_set_contents(input, source, -1, error) &&
                 process_run((const char *const *)command, directory, NULL, error) &&
                 g_file_get_contents(output, &library, &size, error);
    unlink(input);
    unlink(output);
    rmdir(directory);
    return built ? g_bytes_new_take(library, size) : NULL;
}

char *host_compile(const Op *op, const Variant *variant, GError **error) {
    g_autofree char *version = host_compiler_version(error);
    if (!version)
        return NULL;
    /* Machines of different kinds can share a home directory. */
    struct utsname system = {0};
    uname(&system);
    g_autofree char *identity =
        g_strjoin(" ", version, system.machine, gnu_get_libc_version(), NULL);
    g_autofree char *source = source_generate(op, variant, false);
    g_autofree char *entry = cache_entry(identity, variant->flags, source, error);
    if (!entry)
        return NULL;

    /* The loader ignores the checksum at the end of the entry. */
    g_autoptr(GBytes) library = cache_read(entry, ".so");
    if (!library) {
        library = compile(variant, source, error);
        if (!library || !cache_write(entry, ".so", library, error))
            return NULL;
    }
    return g_strconcat(entry, ".so", NULL);
}
