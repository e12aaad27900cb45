#include "harness/compile/source.h"

#include "base/embedded.h"
#include "base/strings.h"

static void add_lines(GString *source, const Candidate *candidate) {
    for (size_t i = 0; i < strings_count(candidate->lines); i++)
        g_string_append_printf(source, "%s\n", candidate->lines[i]);
}

static void add_include(GString *source, const char *header) {
    g_string_append_printf(source, "#include <%s>\n", header);
}

/* The generated code has one type, T, which is the inputs'. */
static const Format *format_of(const Problem *problem) {
    return problem_input_format(problem);
}

/* The headers of the 16-bit types take longer to compile than all else, so they come on demand. */
static void add_half_headers(GString *source, const Problem *problem, const Candidate *candidate) {
    if (candidate->native)
        add_include(source, format_of(problem)->native_header);
    if (strstr(candidate->source, "half"))
        add_include(source, "cuda_fp16.h");
    if (strstr(candidate->source, "bfloat16"))
        add_include(source, "cuda_bf16.h");
}

static void add_types(GString *source, const Problem *problem, const Candidate *candidate) {
    const Format *format = format_of(problem);
    g_string_append_printf(
        source,
        "typedef %s T;\ntypedef %s UlpscopeStored;\n#define ULPSCOPE_TYPE \"%s\"\n"
        "#define ULPSCOPE_HALF_PRECISION %d\n#define ULPSCOPE_ARITY %d\n"
        "#define ULPSCOPE_MAX_PARAMETERS %d\n",
        candidate->native ? format->native_type : format->compute_type, format->storage_type,
        format->name, format->native_type ? format->precision : 0, problem->arity, MAX_PARAMETERS);
    if (candidate->native)
        g_string_append(source, "#define ULPSCOPE_NATIVE\n");
    if (strings_count(candidate->include) > 0 && !problem->built_in)
        g_string_append(source, "#define ULPSCOPE_WITH_HEADERS\n");
    g_string_append(source, "#define ULPSCOPE_ARGUMENTS ");
    for (size_t i = 0; i < problem->parameter_count; i++) {
        if (problem->parameters[i].integer)
            g_string_append_printf(source, ", parameters.slot[%zu].integer", i);
        else if (format->native_type && !candidate->native)
            g_string_append_printf(source, ", parameters.slot[%zu].widened[1]", i);
        else
            g_string_append_printf(source, ", ulpscope_load(parameters.slot[%zu].stored)", i);
    }
    g_string_append_c(source, '\n');
}

/* The #line makes the compiler's messages point at the stanza's key. */
static void add_op(GString *source, const Problem *problem, const Candidate *candidate) {
    g_string_append(source, "ULPSCOPE_FUNCTION T ulpscope_op(");
    for (int i = 0; i < MAX_ARITY; i++)
        g_string_append_printf(source, "%sT %s", i > 0 ? ", " : "",
                               i < problem->arity ? problem->arguments[i].name : "ulpscope_unused");
    for (size_t i = 0; i < problem->parameter_count; i++)
        g_string_append_printf(source, ", %s %s", problem->parameters[i].integer ? "int" : "T",
                               problem->parameters[i].name);
    g_string_append_printf(source, ") { return\n#line 1 \"%s\"\n%s\n;}\n", candidate->source_key,
                           candidate->source);
}

static void add_expression(GString *source, const Problem *problem, const Candidate *candidate) {
    if (candidate->with_sleef)
        g_string_append(source, "#define ULPSCOPE_SLEEF\n");
    if (candidate->on_host)
        g_string_append(source, embedded_text("kernels/prelude.c"));
    else
        add_half_headers(source, problem, candidate);
    add_lines(source, candidate);
    add_types(source, problem, candidate);
    if (!candidate->on_host)
        g_string_append(source, embedded_text("kernels/prelude.cu"));
    if (candidate->native)
        g_string_append(source, embedded_text("kernels/native.cu"));
    g_string_append(source, embedded_text("kernels/helpers.h"));
    if (problem->built_in && format_is_float(format_of(problem)))
        g_string_append(source, embedded_text("kernels/activations.h"));
    add_op(source, problem, candidate);
    g_string_append(source, "#line 1 \"loops\"\n");
    g_string_append(source,
                    embedded_text(candidate->on_host ? "kernels/loops.c" : "kernels/loops.cu"));
}

/* It ends inside the namespace ulpscope. */
char *source_file_preamble(const Problem *problem, const Candidate *candidate) {
    const Format *format = format_of(problem);
    bool typed = g_regex_match_simple("\\bT\\b", candidate->kernel.name, 0, 0);
    GString *source = g_string_new(NULL);
    add_lines(source, candidate);
    g_string_append_printf(source, "#include \"%s\"\n", candidate->kernel.path);
    if (typed && format->native_type)
        add_include(source, format->native_header);
    g_string_append(source, "namespace ulpscope {\n");
    if (typed)
        g_string_append_printf(source, "typedef %s T;\n",
                               format->native_type ? format->native_type : format->storage_type);
    return g_string_free(source, FALSE);
}

/* The pointer instantiates a template, and shows the kernel's mangled name in the PTX. */
static void add_pointer(GString *source, const char *variable, const char *kernel) {
    g_string_append_printf(source,
                           "extern \"C\" { __device__ auto %s = &\n#line 1 \"kernel\"\n%s\n;}",
                           variable, kernel);
}

static void add_kernel(GString *source, const Problem *problem, const Candidate *candidate) {
    g_autofree char *preamble = source_file_preamble(problem, candidate);
    g_string_append(source, preamble);
    add_pointer(source, SOURCE_POINTER, candidate->kernel.name);
    g_string_append_printf(source, "}\n%s", embedded_text("kernels/scalars.cu"));
}

char *source_generate(const Problem *problem, const Candidate *candidate, bool with_timing) {
    GString *source = g_string_new(with_timing ? "#define ULPSCOPE_TIMING\n" : "");
    if (candidate->kind == SOURCE_FILE)
        add_kernel(source, problem, candidate);
    else
        add_expression(source, problem, candidate);
    return g_string_free(source, FALSE);
}

/* nvcc names a file's anonymous namespace after its first external definition. The variable without
 * an index is that one if the file has none, with the pointers or without. */
char *source_generate_group(const Problem *problem, const Candidate *candidate) {
    char *const *names = candidate->kernel.compiled_with;
    g_autofree char *preamble = source_file_preamble(problem, candidate);
    GString *source = g_string_new(preamble);
    g_string_append(source, "extern \"C\" { __device__ int " SOURCE_POINTER
                            " = 0; }\n#ifndef " SOURCE_BARE "\n");
    for (size_t i = 0; names[i]; i++) {
        g_autofree char *variable = g_strdup_printf(SOURCE_POINTER "_%zu", i);
        add_pointer(source, variable, names[i]);
    }
    g_string_append_printf(source, "\n#endif\n}\n%s#ifndef " SOURCE_BARE "\n",
                           embedded_text("kernels/scalars.cu"));
    for (size_t i = 0; names[i]; i++)
        g_string_append_printf(
            source,
            "extern \"C\" { __device__ unsigned long long " SOURCE_SCALARS "_%zu = "
            "ulpscope::Kinds<decltype(ulpscope::" SOURCE_POINTER "_%zu)>::value; }\n",
            i, i);
    g_string_append(source, "#endif\n");
    return g_string_free(source, FALSE);
}
