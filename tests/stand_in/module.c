/* The stand-in's modules, which are cubins, and their kernels. */
#include "harness/compile/disassemble.h"
#include "harness/cubin/cubin.h"
#include "tests/stand_in/stand_in.h"

#include <elf.h>

enum { DEFAULT_SHARED_BYTES = 48 << 10 };

struct CUmod_st {
    GPtrArray *images, *functions;
};

/* The tables of sections and of segments end the file. */
static size_t size_of(const Elf64_Ehdr *header) {
    return MAX(header->e_shoff + (size_t)header->e_shnum * header->e_shentsize,
               header->e_phoff + (size_t)header->e_phnum * header->e_phentsize);
}

static void function_free(void *pointer) {
    CUfunction function = pointer;
    machine_free(function->machine);
    program_free(function->program);
    g_free(function);
}

/* A kernel that cannot be loaded or read matters only once it is asked for. */
static GPtrArray *load_images(GBytes *bytes, const Cubin *cubin) {
    GPtrArray *images = g_ptr_array_new_with_free_func((GDestroyNotify)image_free);
    for (const char *const *kernel = cubin_kernels(cubin); *kernel; kernel++) {
        Image *image = image_load(bytes, *kernel, NULL);
        if (image)
            g_ptr_array_add(images, image);
    }
    g_autoptr(GError) ignored = NULL;
    disassemble((Image *const *)images->pdata, images->len, &ignored);
    return images;
}

/* It takes no PTX, which could be too new for a driver. */
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    ENTER(cuModuleLoadData, true);
    REQUIRE(memcmp(image, ELFMAG, SELFMAG) == 0);
    g_autoptr(GBytes) bytes = g_bytes_new(image, size_of(image));
    g_autoptr(GError) error = NULL;
    g_autoptr(Cubin) cubin = cubin_open(bytes, &error);
    if (!cubin)
        misuse("cuModuleLoadData", error->message);
    int arch = cubin_arch(cubin);
    REQUIRE(!cubin_is_specific(cubin) || arch == current_arch());
    REQUIRE(arch / 10 == current_arch() / 10 && arch <= current_arch());
    *module = g_new(struct CUmod_st, 1);
    **module =
        (struct CUmod_st){load_images(bytes, cubin), g_ptr_array_new_with_free_func(function_free)};
    g_ptr_array_add(objects(MODULE), *module);
    return CUDA_SUCCESS;
}

static const Image *find_image(CUmodule module, const char *name) {
    for (guint i = 0; i < module->images->len; i++) {
        const Image *image = module->images->pdata[i];
        if (g_str_equal(image->name, name) && image->listing)
            return image;
    }
    misuse(name, "to be a kernel of the module that nvdisasm can read");
}

static uint32_t static_shared_bytes(const Image *image) {
    return image->shared_static_end - image->shared_start;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    ENTER(cuModuleGetFunction, true);
    REQUIRE(is_live(MODULE, hmod));
    g_autofree Profile *profile = profile_find(g_getenv("STAND_IN_SFU"), NULL);
    REQUIRE(profile);
    const Image *image = find_image(hmod, name);
    g_autoptr(GError) error = NULL;
    Program *program = program_new(image, (ProgramOptions){.profile = profile}, NULL, &error);
    if (!program)
        misuse(name, error->message);
    *hfunc = g_new(struct CUfunc_st, 1);
    **hfunc = (struct CUfunc_st){image, program, machine_new(program),
                                 DEFAULT_SHARED_BYTES - static_shared_bytes(image)};
    g_ptr_array_add(hmod->functions, *hfunc);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
    ENTER(cuFuncSetAttribute, true);
    REQUIRE(attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= 0);
    if ((uint32_t)value + static_shared_bytes(hfunc->image) > MAX_SHARED_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    hfunc->most_dynamic_shared = (uint32_t)value;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
    ENTER(cuModuleUnload, true);
    REQUIRE(g_ptr_array_remove(objects(MODULE), hmod));
    g_ptr_array_unref(hmod->functions);
    g_ptr_array_unref(hmod->images);
    g_free(hmod);
    return CUDA_SUCCESS;
}
