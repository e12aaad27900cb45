/* Where a run happened, and with which tools. */
#pragma once

#include "model/type.h"

typedef struct {
    int device;
    char *name;
    char *driver; /* the kernel module's version; may be null */
    int driver_api;
    int major, minor;
    int multiprocessors, l2_bytes;
    int peak_clock_khz, peak_memory_clock_khz, memory_bus_bits;
} Gpu;

MODEL_TYPE(Gpu, gpu)

/* What was not used is null. */
typedef struct {
    char *ulpscope, *date;
    char *backend; /* gpu or emulator */
    char *toolkit;
    char *arch; /* all that rows have, with commas between */
    Gpu *gpu;
    char *cpu, *cc, *libc, *mpfr;
    char *profile; /* the emulator's */
} Environment;

MODEL_TYPE(Environment, environment)
