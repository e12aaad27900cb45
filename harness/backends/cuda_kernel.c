#include "harness/backends/cuda_kernel.h"

#include "base/strings.h"
#include "harness/backends/constants.h"

static CodeKind code_kind(const Target *target) {
    if (!target->gpu)
        return CODE_PTX;
    return target->untimed ? CODE_CUBIN : CODE_TIMED;
}

/* sinf and its kin use FP64 on huge arguments, but they never widen a float. */
static bool widens_to_double(const Module *module, const char *entry) {
    g_auto(Census) census = module_census(module, entry);
    FOR_EACH (counted, census) {
        if (g_regex_match_simple("^cvt.*\\.f64\\.(f32|b?f16)$", counted->mnemonic, 0, 0))
            return true;
    }
    return false;
}

bool kernel_compile(Kernel *kernel, const Target *target, CudaCode *code, GError **error) {
    const Problem *problem = kernel->problem;
    const Candidate *candidate = kernel->candidate;
    g_auto(Module) module = {0};
    if (!cuda_compile(problem, candidate, target->arch, code_kind(target), code, error) ||
        !module_read(&module, cuda_code_ptx(code), error))
        return false;
    g_autofree char *fingerprint = cuda_fingerprint(candidate, code);
    kernel_identify(kernel, fingerprint, strlen(fingerprint));
    kernel->compiler = code->compiler;
    if (candidate->kind != SOURCE_FILE)
        kernel->signature =
            (Signature){.entry = g_strdup("ulpscope_evaluate"), .threads = DEFAULT_BLOCK};
    else if (!signature_read(&kernel->signature, problem, candidate, &module, error))
        return false;
    /* The compiler may have rewritten a comparison, so the text's own constants count too. */
    const Format *format = problem_input_format(problem);
    if (kernel->constants) {
        constants_of_text(kernel->constants, format, candidate->source);
        constants_of_ptx(kernel->constants, format, &module, kernel->signature.entry);
    }
    if (kernel_widest_element(kernel) < sizeof(double) &&
        widens_to_double(&module, kernel->signature.entry))
        strings_take(
            &kernel->warnings,
            g_strdup_printf(
                "this %s code computes in FP64, which most GPUs run up to 64 times slower; "
                "look for a literal without its f, such as 0.1 for 0.1f",
                format->name));
    return true;
}
