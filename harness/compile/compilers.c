#include "harness/compile/compilers.h"

#include "base/strings.h"
#include "harness/compile/activity.h"
#include "harness/compile/cache.h"
#include "harness/compile/external.h"
#include "harness/compile/extract.h"
#include "harness/compile/nvrtc.h"
#include "harness/compile/source.h"

static GStrv nvcc_command(const char *nvcc, const CudaRequest *request, const char *goal) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *arch = g_strconcat("--gpu-architecture=", request->arch.name, NULL);
    g_auto(GStrv) words = g_strsplit(goal, " ", 0);
    g_strv_builder_add_many(builder, nvcc, arch, "--disable-warnings", NULL);
    g_strv_builder_addv(builder, (const char **)request->flags);
    g_strv_builder_addv(builder, (const char **)words);
    return g_strv_builder_end(builder);
}

/* The extension of the PTX that a group's source gives without its pointers. */
#define BARE_PTX ".bare.ptx"

typedef enum { BUILD_ALONE, BUILD_GROUP, BUILD_GROUP_AND_BARE } NvccBuild;

static char *nvcc_compile(const char *nvcc, const CudaRequest *request, NvccBuild build,
                          GError **error) {
    g_autofree char *identity = toolkit_identity();
    g_auto(GStrv) preprocess = nvcc_command(nvcc, request, "-E op.cu");
    g_auto(GStrv) list_commands = nvcc_command(nvcc, request, "--dryrun -cubin op.cu");
    g_auto(GStrv) to_ptx = nvcc_command(nvcc, request, "-ptx -o op.ptx op.cu");
    g_auto(GStrv) to_bare =
        nvcc_command(nvcc, request, "-D" SOURCE_BARE " -ptx -o op" BARE_PTX " op.cu");
    g_auto(GStrv) to_cubin = nvcc_command(nvcc, request, "-cubin -o op.cubin op.ptx");
    External external = {.identity = identity,
                         .source = request->source,
                         .input = "op.cu",
                         .folders = request->folders,
                         .queries = {preprocess, list_commands},
                         .steps = {{".ptx", to_ptx}, {".cubin", to_cubin}},
                         .remembers_refusal = build != BUILD_ALONE};
    if (build == BUILD_GROUP_AND_BARE)
        external.steps[2] = (ExternalStep){BARE_PTX, to_bare};
    activity_report("nvcc");
    char *entry = external_compile(&external, error);
    activity_report(NULL);
    return entry;
}

/* CUDA 12 made C++17 the default. Older toolkits are given it too, unless the user has chosen. */
static GStrv flags_with_dialect(const Candidate *candidate, bool for_nvcc, GError **error) {
    const Toolkit *toolkit = toolkit_open(NULL);
    g_autofree char *typed = strings_join(candidate->flags, " ");
    g_autofree char *all =
        g_strjoin(" ", typed, for_nvcc ? g_getenv("NVCC_PREPEND_FLAGS") : NULL, NULL);
    bool old = toolkit->major < 12;
    if (old && g_regex_match_simple("(^|\\s)--?std[= ]c\\+\\+2", all, G_REGEX_RAW, 0)) {
        error_set(error,
                  "CUDA %d.%d has no C++20; use -std=c++17, or set CUDA_HOME to CUDA 12 or later",
                  toolkit->major, toolkit->minor);
        return NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* nvcc takes the last, so this yields to NVCC_APPEND_FLAGS and to a file of options. */
    if (old && !g_regex_match_simple("(^|\\s)--?std\\b", all, G_REGEX_RAW, 0))
        g_strv_builder_add(builder, "--std=c++17");
    if (candidate->flags)
        g_strv_builder_addv(builder, (const char **)candidate->flags);
    return g_strv_builder_end(builder);
}

static char *compile(const char *nvcc, const CudaRequest *request, GError **error) {
    if (nvcc)
        return nvcc_compile(nvcc, request, BUILD_ALONE, error);
    activity_report("NVRTC");
    char *entry = nvrtc_compile(request, error);
    activity_report(NULL);
    return entry;
}

/* Older toolkits declare a 16-bit function only where the hardware has it, and since sm_90 it has
 * all. So if a catalog op compiles for that, the failure only means that it has no such variant. */
static void excuse_old_arch(const char *nvcc, CudaRequest request, GError **error) {
    Arch old = request.arch;
    request.arch = arch_parse("sm_90");
    g_autofree char *entry =
        old.capability < request.arch.capability ? compile(nvcc, &request, NULL) : NULL;
    if (!entry)
        return;
    const Toolkit *toolkit = toolkit_open(NULL);
    g_clear_error(error);
    g_set_error(error, ERROR_DOMAIN, ERROR_INAPPLICABLE,
                "CUDA %d.%d lacks its 16-bit functions on %s", toolkit->major, toolkit->minor,
                old.name);
}

/* The symbols at which the generated pointers point. */
static GStrv pointed_at(const char *ptx) {
    g_autoptr(GRegex) pointer = g_regex_new(
        "\\b" SOURCE_POINTER "(?:_\\d+)?\\s*=\\s*([A-Za-z_$][\\w$]*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GStrv symbols = NULL;
    for (g_regex_match(pointer, ptx, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        strings_take(&symbols, g_match_info_fetch(match, 1));
    return symbols;
}

static bool name_kernels(const Candidate *candidate, CudaCode *code, GError **error) {
    if (candidate->kind != SOURCE_FILE) {
        code->kernel = g_strdup("ulpscope_evaluate");
        code->twin = "ulpscope_evaluate_copy";
        return true;
    }
    g_auto(GStrv) symbols = pointed_at(cuda_code_ptx(code));
    code->kernel = symbols ? g_strdup(symbols[0]) : NULL;
    return code->kernel || fail(error, "'%s' is not a kernel", candidate->kernel.name);
}

/* To name an instance of a template may be what brings it into the PTX. Only a build of the bare
 * file can then tell whether it would be there without that. */
static bool names_a_template(char *const *names) {
    for (; *names; names++)
        if (strchr(*names, '<'))
            return true;
    return false;
}

/* Says whether that gave the kernel's code. It is no error if not: another's name may be wrong. */
static bool compile_group(const char *nvcc, CudaRequest request, const Problem *problem,
                          const Candidate *candidate, CudaCode *code) {
    const UserKernel *kernel = &candidate->kernel;
    bool with_bare = names_a_template(kernel->compiled_with);
    g_autofree char *source = source_generate_group(problem, candidate);
    request.source = source;
    g_auto(CudaCode)
        all = {.entry = nvcc_compile(nvcc, &request, with_bare ? BUILD_GROUP_AND_BARE : BUILD_GROUP,
                                     NULL)};
    if (!all.entry || !cuda_code_read(&all, all.entry))
        return false;
    g_autoptr(GBytes) bare = with_bare ? cache_read(all.entry, BARE_PTX) : NULL;
    if (with_bare && !bare)
        return false;
    char *own =
        extract_kernel(cuda_code_ptx(&all), bare ? g_bytes_get_data(bare, NULL) : NULL, kernel);
    if (!own)
        return false;
    code->ptx = g_bytes_new_take(own, strlen(own) + 1);
    code->cubin = g_steal_pointer(&all.cubin);
    code->entry = g_steal_pointer(&all.entry);
    code->companions = pointed_at(cuda_code_ptx(&all));
    return true;
}

static bool compile_alone(const char *nvcc, CudaRequest request, const Problem *problem,
                          const Candidate *candidate, CudaCode *code, GError **error) {
    code->entry = compile(nvcc, &request, error);
    if (!code->entry) {
        if (problem->built_in && candidate->native)
            excuse_old_arch(nvcc, request, error);
        return false;
    }
    return cuda_code_read(code, code->entry) ||
           fail(error, "the cache entry %s vanished while it was in use", code->entry);
}

static bool reads_files(const Candidate *candidate) {
    return candidate->kind == SOURCE_FILE || strings_count(candidate->include) > 0;
}

bool compilers_build(const Problem *problem, const Candidate *candidate, const char *arch,
                     CodeKind kind, CudaCode *code, GError **error) {
    if (!toolkit_check_arch(arch, error))
        return false;
    const char *nvcc = reads_files(candidate) ? toolkit_open(NULL)->nvcc : NULL;
    /* NVRTC 11 crashes on the lines of a kernel that is written on a single one. */
    if (kind == CODE_WITH_LINES && !nvcc && reads_files(candidate) && toolkit_version() < 1200)
        return fail(error, "the lines of a file need nvcc, or CUDA 12 or later");
    g_auto(GStrv) flags = flags_with_dialect(candidate, nvcc != NULL, error);
    if (!flags)
        return false;
    if (kind == CODE_WITH_LINES && !flags_have_lines(flags))
        strings_take(&flags, g_strdup("--generate-line-info"));
    g_autofree char *source = source_generate(problem, candidate, kind == CODE_TIMED);
    CudaRequest request = {.source = source,
                           .arch = arch_parse(arch),
                           .flags = flags,
                           .folders = candidate->folders,
                           .reads_files = reads_files(candidate)};
    code->compiler = nvcc ? "nvcc" : "nvrtc";
    code->arch = request.arch;
    /* NVRTC compiles files anew each time, so a group would only give it more to do. */
    bool together =
        nvcc && kind != CODE_WITH_LINES && strings_count(candidate->kernel.compiled_with) > 1;
    return ((together && compile_group(nvcc, request, problem, candidate, code)) ||
            compile_alone(nvcc, request, problem, candidate, code, error)) &&
           name_kernels(candidate, code, error);
}

bool compilers_remember(const Problem *problem, const Candidate *candidate) {
    if (reads_files(candidate))
        return false;
    g_autofree char *source = source_generate(problem, candidate, false);
    return !nvrtc_may_read_files(
        &(CudaRequest){.source = source, .flags = candidate->flags, .folders = candidate->folders});
}

bool flags_have_lines(char *const *flags) {
    g_autofree char *lines = strings_join(flags, "\n");
    return g_regex_match_simple("^--?(G|device-debug|lineinfo|generate-line-info)$", lines,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}
