#include "harness/backends/cuda_kernel.h"

#include "base/strings.h"
#include "harness/backends/args.h"
#include "harness/backends/constants.h"
#include "harness/compile/disassemble.h"

/* sinf and its kin use FP64 on huge arguments, but they never widen a float. */
static const char widening[] = "^cvt.*\\.f64\\.(f32|b?f16)$|\\bF2F\\.F64\\.(F32|B?F16)\\b";

static bool ptx_widens(const Module *module, const char *entry) {
    g_auto(Census) census = module_census(module, entry);
    FOR_EACH (counted, census) {
        if (g_regex_match_simple(widening, counted->mnemonic, 0, 0))
            return true;
    }
    return false;
}

static bool image_widens(const Image *image) {
    g_autofree char *listing = strings_join(image->listing, "\n");
    return g_regex_match_simple(widening, listing, G_REGEX_RAW, 0);
}

static void warn_of_widening(Kernel *kernel) {
    if (kernel_widest_element(kernel) < sizeof(double))
        strings_take(
            &kernel->warnings,
            g_strdup_printf(
                "this %s code computes in FP64, which most GPUs run up to 64 times slower; "
                "look for a literal without its f, such as 0.1 for 0.1f",
                problem_input_format(kernel->problem)->name));
}

static bool read_signature(Kernel *kernel, const Prototype *prototype, GError **error) {
    const UserKernel *user = &kernel->candidate->kernel;
    return args_read(&kernel->signature, kernel->problem, user->args, prototype, error) &&
           signature_read_launch(&kernel->signature, user, prototype->block, error);
}

static bool learn_from_ptx(Kernel *kernel, const CudaCode *code, GError **error) {
    g_auto(Module) module = {0};
    g_auto(Prototype) prototype = {0};
    if (!module_read(&module, cuda_code_ptx(code), error))
        return false;
    if (kernel->candidate->kind == SOURCE_FILE &&
        !(prototype_of_ptx(&prototype, code, &module, error) &&
          read_signature(kernel, &prototype, error)))
        return false;
    if (kernel->constants)
        constants_of_ptx(kernel->constants, problem_input_format(kernel->problem), &module,
                         code->kernel);
    if (ptx_widens(&module, code->kernel))
        warn_of_widening(kernel);
    return true;
}

/* A GPU runs a cubin even where it cannot be read here, as without nvdisasm. */
static bool learn_from_cubin(Kernel *kernel, const CudaCode *code, GError **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(Image) image = image_load(code->cubin, code->kernel, &failure);
    g_auto(Prototype) prototype = {0};
    if (!prototype_of_cubin(&prototype, code, image, error) ||
        !read_signature(kernel, &prototype, error))
        return false;
    if (!image || !disassemble(&image, 1, &failure)) {
        strings_take(&kernel->warnings,
                     g_strdup_printf("the constants in this code were not tried as inputs: %s",
                                     failure->message));
        return true;
    }
    if (kernel->constants)
        constants_of_image(kernel->constants, problem_input_format(kernel->problem), image);
    if (image_widens(image))
        warn_of_widening(kernel);
    return true;
}

bool kernel_compile(Kernel *kernel, const Target *target, CudaCode *code, GError **error) {
    const Candidate *candidate = kernel->candidate;
    CodeKind kind = target->gpu && !target->untimed ? CODE_TIMED : CODE_PLAIN;
    if (!cuda_compile(kernel->problem, candidate, target->arch, kind, code, error))
        return false;
    g_autofree char *fingerprint = cuda_fingerprint(candidate, code);
    kernel_identify(kernel, fingerprint, strlen(fingerprint));
    kernel->compiler = code->compiler;
    kernel->arch = code->arch;
    kernel->signature = signature_new(code->kernel);
    /* The compiler may have rewritten a comparison, so the text's own constants count too. */
    if (kernel->constants)
        constants_of_text(kernel->constants, problem_input_format(kernel->problem),
                          candidate->source);
    return code->ptx ? learn_from_ptx(kernel, code, error) : learn_from_cubin(kernel, code, error);
}
