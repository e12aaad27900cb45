/* A stand-in for libcuda.so.1, backed by the emulator, and stricter than the real one.
 *
 * It aborts on any use that the driver API's documentation forbids or leaves undefined, and on
 * anything left allocated. Work in a stream runs only when the stream is waited for, so reading a
 * result early gives garbage. Its clock is made up: 100 ns an instruction, and 0.1 GB/s for copies,
 * of which none takes under 1 ms. As in the real one, every call fails in a process that was forked
 * after cuInit.
 *
 *   STAND_IN_FAIL=cuMemAlloc:3   the third call of that function fails, and says so on stderr
 *   STAND_IN_DEVICES=0           the number of devices (default 2, of sm_90 and sm_86)
 *   STAND_IN_ARCH=70             the capability of the first device
 *   STAND_IN_VERSION=11080       the driver's version
 *   STAND_IN_SFU=FILE            the profile of its special function unit
 *   STAND_IN_FLAW=N              the result for the input with these bits is wrong
 *   STAND_IN_SHORT=1             every launch leaves out its last element
 *   STAND_IN_LOG=FILE            receives "overlap" once work is queued behind a wait */
#pragma once

#pragma GCC visibility push(default)
#include "harness/backends/driver.h"
#pragma GCC visibility pop

#include "harness/emulator/emulator.h"

typedef enum { MODULE, STREAM, EVENT, DEVICE_MEMORY, HOST_MEMORY, KINDS } Kind;

/* Holds the one lock until the end of the scope, and checks what every call needs. */
#define ENTER(function, needs_context)                                                             \
    if (is_forked())                                                                               \
        return CUDA_ERROR_NOT_INITIALIZED;                                                         \
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);                                    \
    if (!admit(#function, needs_context))                                                          \
    return CUDA_ERROR_UNKNOWN

#define REQUIRE(condition) ((condition) ? (void)0 : misuse(__func__, #condition))

extern GMutex lock;

/* Whether cuInit was called, but by a process that this one was forked from. */
bool is_forked(void);

bool admit(const char *function, bool needs_context);
G_GNUC_NORETURN void misuse(const char *function, const char *condition);
int setting(const char *name, int otherwise);

/* The compute capability of the current context's device, as in 90. */
int current_arch(void);

/* The live objects of a kind. */
GPtrArray *objects(Kind kind);
bool is_live(Kind kind, const void *object);

/* Memory is a Buffer. That of the host has its pointer as its address. */
Buffer *find_memory(Kind kind, uint64_t address, size_t size);

/* Whether work that has yet to run uses this memory. */
bool is_in_use(const Buffer *memory);

struct CUfunc_st {
    const Image *image;
    Program *program;
    Machine *machine;
    uint32_t most_dynamic_shared; /* in bytes */
};
