#include "harness/compile/prebuilt.h"

#include "base/input.h"
#include "base/output.h"
#include "harness/compile/assemble.h"
#include "harness/compile/source.h"
#include "harness/cubin/cubin.h"
#include "harness/ptx/ptx.h"

#include <errno.h>
#include <stdio.h>

/* The file may be a pipe, or endless. */
static bool read_cubin(const char *path, CudaCode *code, GError **error) {
    if (!output_protect(path, error))
        return false;
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));
    GByteArray *bytes = g_byte_array_new();
    uint8_t chunk[1 << 16];
    while (bytes->len <= CUBIN_MAX_BYTES && !feof(file) && !ferror(file))
        g_byte_array_append(bytes, chunk, (guint)fread(chunk, 1, sizeof chunk, file));
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    code->cubin = g_byte_array_free_to_bytes(bytes);
    if (cause)
        return fail(error, "cannot read %s: %s", path, g_strerror(cause));
    return g_bytes_get_size(code->cubin) <= CUBIN_MAX_BYTES ||
           fail(error, "%s is larger than such a file may be (%d MiB)", path,
                CUBIN_MAX_BYTES >> 20);
}

/* ptxas's messages then name the user's file. */
static bool assemble_file(const Candidate *candidate, const char *arch, CodeKind kind,
                          CudaCode *code, GError **error) {
    char *text = input_read(candidate->kernel.path, PTX_MAX_BYTES >> 20, error);
    if (!text)
        return false;
    code->ptx = g_bytes_new_take(text, strlen(text) + 1);
    g_autoptr(GError) failure = NULL;
    if (assemble(text, arch_parse(arch), kind == CODE_WITH_LINES, code, &failure))
        return true;
    g_autoptr(GString) message = g_string_new(failure->message);
    g_string_replace(message, ASSEMBLED_NAME, candidate->source, 0);
    return fail(error, "%s", message->str);
}

static bool find_kernel(const char *name, CudaCode *code, GError **error) {
    g_autoptr(Cubin) cubin = cubin_open(code->cubin, error);
    if (!cubin)
        return false;
    g_autofree char *arch =
        g_strdup_printf("sm_%d%s", cubin_arch(cubin), cubin_is_specific(cubin) ? "a" : "");
    code->arch = arch_parse(arch);
    code->kernel = g_strdup(cubin_find_kernel(cubin, name, error));
    return code->kernel != NULL;
}

bool prebuilt_read(const Candidate *candidate, const char *arch, CodeKind kind, CudaCode *code,
                   GError **error) {
    bool read = source_is_ptx(candidate) ? assemble_file(candidate, arch, kind, code, error)
                                         : read_cubin(candidate->kernel.path, code, error);
    if (!read)
        return false;
    if (find_kernel(candidate->kernel.name, code, error))
        return true;
    g_prefix_error(error, "%s: ", candidate->source);
    return false;
}
