#include "harness/compile/host.h"

#include "base/process.h"
#include "harness/compile/activity.h"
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

/* An undeclared function would be taken to return an int, and give wrong values quietly; so would
 * `auto` before C23. Under GNU's older rule an inline function needs no second definition, as in
 * CUDA. */
static GStrv cc_command(GStrv flags, const char *const *goal) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "cc");
    if (flags)
        g_strv_builder_addv(builder, (const char **)flags);
    g_strv_builder_add_many(builder, "-D_GNU_SOURCE", "-Werror=implicit-function-declaration",
                            "-Werror=implicit-int", "-fgnu89-inline", "-fno-plt",
                            "-fvisibility=hidden", "-fPIC", "op.c", NULL);
    g_strv_builder_addv(builder, (const char **)goal);
    return g_strv_builder_end(builder);
}

char *host_compile(const Problem *problem, const Candidate *candidate, GError **error) {
    const char *vector_math = candidate->with_sleef ? open_sleef(error) : "-lm";
    if (!vector_math)
        return NULL;
    /* Machines of different kinds can share a home directory. */
    struct utsname system = {0};
    uname(&system);
    g_autofree char *identity = g_strjoin(" ", system.machine, gnu_get_libc_version(), NULL);
    g_autofree char *source = source_generate(problem, candidate, false);
    g_auto(GStrv) query = cc_command(candidate->flags, (const char *const[]){"-E", "-v", NULL});
    g_auto(GStrv) command =
        cc_command(candidate->flags, (const char *const[]){"-shared", "-Wl,--no-undefined", "-o",
                                                           "op.so", vector_math, "-lm", NULL});
    External external = {identity,           source, "op.c", candidate->folders, {query},
                         {{".so", command}}, false};
    activity_report("cc");
    g_autofree char *entry = external_compile(&external, error);
    activity_report(NULL);
    /* The loader ignores the checksum at the end of the entry. */
    return entry ? g_strconcat(entry, ".so", NULL) : NULL;
}
