/* The stand-in's modules. For a cubin it runs the PTX that lies beside it in the
 * cache. */
#include "harness/compile/cache.h"
#include "harness/emulator/profile.h"
#include "tests/stand_in/stand_in.h"

#include <elf.h>

struct CUmod_st {
    GBytes *ptx;
    GPtrArray *functions;
};

static GBytes *find_ptx(const Elf64_Ehdr *image) {
    /* The tables of sections and of segments end the file. */
    size_t size = MAX(image->e_shoff + (size_t)image->e_shnum * image->e_shentsize,
                      image->e_phoff + (size_t)image->e_phnum * image->e_phentsize);
    g_autofree char *directory = cache_directory(NULL);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *entry = g_strdup_printf("%s/%.64s", directory, name);
        g_autoptr(GBytes) cubin =
            g_str_has_suffix(name, ".cubin") ? cache_read(entry, ".cubin") : NULL;
        if (cubin && g_bytes_get_size(cubin) >= size &&
            memcmp(g_bytes_get_data(cubin, NULL), image, size) == 0)
            return cache_read(entry, ".ptx");
    }
    return NULL;
}

static void function_free(void *pointer) {
    CUfunction function = pointer;
    machine_free(function->machine);
    program_free(function->program);
    g_free(function);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    ENTER(cuModuleLoadData, true);
    /* PTX from this toolkit could be too new for a driver. The user's own is taken. */
    bool cubin = memcmp(image, ELFMAG, SELFMAG) == 0;
    REQUIRE(cubin ? ((const Elf64_Ehdr *)image)->e_machine == EM_CUDA : !strstr(image, "ulpscope"));
    GBytes *ptx = cubin ? find_ptx(image) : g_bytes_new(image, strlen(image) + 1);
    REQUIRE(ptx);
    const char *target = strstr(g_bytes_get_data(ptx, NULL), ".target sm_");
    char *suffix = NULL;
    int arch = (int)g_ascii_strtoll(target + strlen(".target sm_"), &suffix, 10);
    REQUIRE(*suffix != 'a' || arch == current_arch());
    REQUIRE(arch / 10 == current_arch() / 10 && arch <= current_arch());
    *module = g_new(struct CUmod_st, 1);
    **module = (struct CUmod_st){ptx, g_ptr_array_new_with_free_func(function_free)};
    g_ptr_array_add(objects(MODULE), *module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    ENTER(cuModuleGetFunction, true);
    REQUIRE(is_live(MODULE, hmod));
    g_autofree Profile *profile = profile_find(g_getenv("STAND_IN_SFU"), NULL);
    REQUIRE(profile);
    g_autoptr(GError) error = NULL;
    Program *program = program_new(g_bytes_get_data(hmod->ptx, NULL), name, profile, &error);
    if (!program)
        misuse(name, error->message);
    *hfunc = g_new(struct CUfunc_st, 1);
    **hfunc = (struct CUfunc_st){program, machine_new(program)};
    g_ptr_array_add(hmod->functions, *hfunc);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
    ENTER(cuModuleUnload, true);
    REQUIRE(g_ptr_array_remove(objects(MODULE), hmod));
    g_bytes_unref(hmod->ptx);
    g_ptr_array_unref(hmod->functions);
    g_free(hmod);
    return CUDA_SUCCESS;
}
