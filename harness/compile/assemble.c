#include "harness/compile/assemble.h"

#include "base/workspace.h"
#include "harness/compile/activity.h"
#include "harness/compile/cache.h"
#include "harness/compile/tools.h"

/* The first group of the pattern's first match, or NULL. */
static char *first_match(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Plain PTX serves its own architecture and all later ones, and PTX for a family the family. */
static Arch arch_for(const char *ptx, Arch wanted) {
    g_autofree char *target = first_match("^[^/\n]*\\.target\\s+(sm_\\w+)", ptx);
    Arch own = arch_parse(target ? target : "");
    if (!*own.suffix)
        return own.capability > wanted.capability ? own : wanted;
    return *wanted.suffix && *own.suffix == 'f' && arch_runs_on(own, wanted.capability) ? wanted
                                                                                        : own;
}

static GBytes *run_ptxas(const char *const *command, const char *ptx, GError **error) {
    g_autoptr(Workspace) workspace = workspace_new(error);
    if (!workspace)
        return NULL;
    g_autofree char *input = g_build_filename(workspace->folder, ASSEMBLED_NAME, NULL);
    g_autofree char *output = g_build_filename(workspace->folder, "op.cubin", NULL);
    char *cubin = NULL;
    size_t size = 0;
    activity_report("ptxas");
    bool made = g_file_set_contents_full(input, ptx, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
                workspace_run(workspace, command, NULL, NULL, error) &&
                g_file_get_contents(output, &cubin, &size, error);
    activity_report(NULL);
    return made ? g_bytes_new_take(cubin, size) : NULL;
}

/* A newer toolkit marks all its PTX with its own version, whatever that uses. ptxas still refuses
 * each instruction that it does not know, so the mark is lowered to the version that it names. */
static GBytes *run_at_known_version(const char *const *command, const char *ptx, GError **error) {
    g_autoptr(GError) failure = NULL;
    GBytes *cubin = run_ptxas(command, ptx, &failure);
    if (cubin)
        return cubin;
    g_autofree char *known = first_match(
        "Unsupported \\.version \\S+ current version is '(\\d+\\.\\d+)'", failure->message);
    if (!known) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    g_autoptr(GRegex) mark = g_regex_new("\\.version\\s+\\K\\d+\\.\\d+", G_REGEX_RAW, 0, NULL);
    g_autofree char *lowered = g_regex_replace_literal(mark, ptx, -1, 0, known, 0, NULL);
    return run_ptxas(command, lowered, error);
}

bool assemble(const char *ptx, Arch arch, bool lines, CudaCode *code, GError **error) {
    const CudaTool *ptxas = tool_ptxas(error);
    if (!ptxas)
        return false;
    Arch target = arch_for(ptx, arch);
    const char *const command[] = {ptxas->path,
                                   "--gpu-name",
                                   target.name,
                                   "--output-file=op.cubin",
                                   ASSEMBLED_NAME,
                                   lines ? "--generate-line-info" : NULL,
                                   NULL};
    g_autoptr(GString) identity = g_string_new(ptxas->version);
    cache_stamp(identity, ptxas->path);
    code->entry = cache_entry(identity->str, command, ptx, error);
    if (!code->entry)
        return false;
    code->cubin = cache_read(code->entry, ".cubin");
    if (code->cubin)
        return true;
    code->cubin = run_at_known_version(command, ptx, error);
    return code->cubin && cache_write(code->entry, ".cubin", code->cubin, error);
}
