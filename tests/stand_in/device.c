/* The stand-in's devices, contexts and memory. */
#include "tests/stand_in/stand_in.h"

#include <stdio.h>
#include <unistd.h>

enum { TOTAL_MEMORY = 64 << 20 };

struct CUctx_st {
    int arch;
    int references;
};

GMutex lock;
static bool initialized;
static _Atomic pid_t starter; /* the process that called cuInit, whatever came of it */
static struct CUctx_st contexts[] = {{.arch = 90}, {.arch = 86}};
static _Thread_local CUcontext current;
static GPtrArray *live[KINDS];

void misuse(const char *function, const char *condition) {
    fprintf(stderr, "stand-in: %s needs %s\n", function, condition);
    abort();
}

int setting(const char *name, int otherwise) {
    return g_getenv(name) ? (int)g_ascii_strtoll(g_getenv(name), NULL, 10) : otherwise;
}

bool is_forked(void) {
    return starter != 0 && starter != getpid();
}

bool admit(const char *function, bool needs_context) {
    static int calls;
    if (!initialized)
        misuse(function, "cuInit first");
    if (needs_context && !(current && current->references > 0))
        misuse(function, "a current context");
    g_auto(GStrv) failing =
        g_strsplit(g_getenv("STAND_IN_FAIL") ? g_getenv("STAND_IN_FAIL") : ":", ":", 2);
    if (!g_str_equal(failing[0], function) || ++calls != g_ascii_strtoll(failing[1], NULL, 10))
        return true;
    fprintf(stderr, "stand-in: injected a failure into %s\n", function);
    return false;
}

int current_arch(void) {
    return current->arch;
}

GPtrArray *objects(Kind kind) {
    if (!live[kind])
        live[kind] = g_ptr_array_new();
    return live[kind];
}

bool is_live(Kind kind, const void *object) {
    return g_ptr_array_find(objects(kind), object, NULL);
}

/* After a failure that was injected, what could not be freed is no one's fault. */
__attribute__((destructor)) static void check_for_leaks(void) {
    if (!g_getenv("STAND_IN_FAIL") && !is_forked())
        REQUIRE(contexts[0].references == 0 && contexts[1].references == 0);
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    *pStr = NULL;
    if (error == CUDA_ERROR_UNKNOWN)
        *pStr = "CUDA_ERROR_UNKNOWN";
    if (error == CUDA_ERROR_NOT_INITIALIZED)
        *pStr = "CUDA_ERROR_NOT_INITIALIZED";
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(G_GNUC_UNUSED CUresult error, const char **pStr) {
    *pStr = "a failure of the stand-in";
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags) {
    REQUIRE(Flags == 0);
    if (is_forked())
        return CUDA_ERROR_NOT_INITIALIZED;
    starter = getpid();
    if (setting("STAND_IN_DEVICES", 2) == 0)
        return CUDA_ERROR_NO_DEVICE;
    contexts[0].arch = setting("STAND_IN_ARCH", contexts[0].arch);
    initialized = true;
    ENTER(cuInit, false);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    ENTER(cuDriverGetVersion, false);
    *driverVersion = setting("STAND_IN_VERSION", 99000);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER(cuDeviceGetCount, false);
    *count = G_N_ELEMENTS(contexts);
    return CUDA_SUCCESS;
}

/* A handle is not its ordinal, so that mixing them up shows. */
enum { FIRST_DEVICE = 100 };

static CUcontext context_of(CUdevice device) {
    REQUIRE(device == FIRST_DEVICE || device == FIRST_DEVICE + 1);
    return &contexts[device - FIRST_DEVICE];
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    ENTER(cuDeviceGet, false);
    *device = FIRST_DEVICE + ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    ENTER(cuDeviceGetName, false);
    g_snprintf(name, (gulong)len, "Stand-in %d (not a GPU)", context_of(dev)->arch);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    ENTER(cuDeviceGetAttribute, false);
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = context_of(dev)->arch / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = context_of(dev)->arch % 10,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 1,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 96 << 10,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1000,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 2000,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 8};
    *pi = values[attrib];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    ENTER(cuDevicePrimaryCtxRetain, false);
    *pctx = context_of(dev);
    (*pctx)->references++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    ENTER(cuDevicePrimaryCtxRelease, false);
    REQUIRE(context_of(dev)->references > 0);
    bool last = --context_of(dev)->references == 0;
    for (Kind kind = 0; last && !g_getenv("STAND_IN_FAIL") && kind < KINDS; kind++)
        REQUIRE(objects(kind)->len == 0);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
    REQUIRE(ctx == &contexts[0] || ctx == &contexts[1]);
    current = ctx;
    ENTER(cuCtxSetCurrent, true);
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
    ENTER(cuMemGetInfo, true);
    *free = *total = TOTAL_MEMORY;
    for (guint i = 0; i < objects(DEVICE_MEMORY)->len; i++)
        *free -= ((Buffer *)objects(DEVICE_MEMORY)->pdata[i])->size;
    return CUDA_SUCCESS;
}

Buffer *find_memory(Kind kind, uint64_t address, size_t size) {
    for (guint i = 0; i < objects(kind)->len; i++) {
        Buffer *memory = objects(kind)->pdata[i];
        if (address >= memory->address && address + size <= memory->address + memory->size)
            return memory;
    }
    misuse("a copy, launch or free", kind == HOST_MEMORY ? "pinned memory" : "device memory");
}

static Buffer *allocate(Kind kind, size_t size) {
    static uint64_t next = EMULATOR_USER_BASE;
    REQUIRE(size > 0 && size <= TOTAL_MEMORY);
    Buffer *memory = g_new(Buffer, 1);
    void *data = memset(g_malloc(size), 0xcd, size);
    *memory = (Buffer){kind == HOST_MEMORY ? (uintptr_t)data : next, size, data, true};
    next += UINT64_C(2) * TOTAL_MEMORY;
    g_ptr_array_add(objects(kind), memory);
    return memory;
}

static CUresult release(Kind kind, uint64_t address) {
    Buffer *memory = find_memory(kind, address, 1);
    REQUIRE(memory->address == address && !is_in_use(memory));
    g_ptr_array_remove(objects(kind), memory);
    g_free(memory->data);
    g_free(memory);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    ENTER(cuMemAlloc, true);
    *dptr = allocate(DEVICE_MEMORY, bytesize)->address;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **pp, size_t bytesize) {
    ENTER(cuMemAllocHost, true);
    *pp = allocate(HOST_MEMORY, bytesize)->data;
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
    ENTER(cuMemFree, true);
    return release(DEVICE_MEMORY, dptr);
}

CUresult cuMemFreeHost(void *p) {
    ENTER(cuMemFreeHost, true);
    return release(HOST_MEMORY, (uintptr_t)p);
}
