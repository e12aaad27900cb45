#include "harness/compile/host.h"

#include "base/process.h"
#include "harness/catalog/settings.h"
#include "harness/compile/external.h"
#include "harness/compile/source.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/utsname.h>

char *host_compiler_version(GError **error) {
    char *version = NULL;
    if (!process_run((const char *const[]){"cc", "--version", NULL}, NULL, &version, error)) {
        g_prefix_error(error, "the cpu variant needs a C compiler named cc: ");
        return NULL;
    }
    version[strcspn(version, "\n")] = '\0';
    return version;
}

/* Gives the path of SLEEF's library of vector functions, which stays loaded for the op to find. */
static const char *open_sleef(GError **error) {
    void *library = dlopen("libsleefgnuabi.so.3", RTLD_LAZY);
    struct link_map *map = NULL;
    if (library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0)
        return map->l_name;
    error_set(error, "cpu-simd needs SLEEF: %s", dlerror());
    return NULL;
}

char *host_compile(const Op *op, const Variant *variant, GError **error) {
    g_autofree char *version = host_compiler_version(error);
    const char *sleef = version && variant->with_sleef ? open_sleef(error) : NULL;
    if (!version || (variant->with_sleef && !sleef))
        return NULL;
    /* Machines of different kinds can share a home directory. */
    struct utsname system = {0};
    uname(&system);
    g_autofree char *identity =
        g_strjoin(" ", version, system.machine, gnu_get_libc_version(), NULL);
    g_autofree char *source = source_generate(op, variant, false);

    /* An undeclared function would be taken to return an int, and give wrong values quietly. Under
     * GNU's older rule an inline function needs no second definition, as in CUDA. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) flags = op_flags(op, variant);
    g_strv_builder_add(builder, "cc");
    g_strv_builder_addv(builder, (const char **)flags);
    g_strv_builder_add_many(builder, "-D_GNU_SOURCE", "-Werror=implicit-function-declaration",
                            "-fgnu89-inline", "-fno-plt", "-fvisibility=hidden", "-shared", "-fPIC",
                            "-Wl,--no-undefined", "-MD", "-MF", "op.d", "-o", "op.so", "op.c",
                            sleef ? sleef : "-lm", "-lm", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    External external = {
        identity, source, "op.c", settings_get(op->stanza, "folders"), {{".so", command}}};
    g_autofree char *entry = external_compile(&external, error);
    /* The loader ignores the checksum at the end of the entry. */
    return entry ? g_strconcat(entry, ".so", NULL) : NULL;
}
