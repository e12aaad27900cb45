/* Calls a function in a watched child process, since a kernel can crash, hang, or leave a CUDA
 * context unusable.
 *
 * The child is a plain fork, so it has all that its parent has built. Neither the CUDA driver nor a
 * pool of threads survives a fork, so a process that calls this must not have started the driver
 * or run OpenMP. Nor may it have a workspace open. */
#pragma once

#include "harness/run/worker.h"

/* The seconds without a sign of life after which a worker is killed. */
typedef struct {
    unsigned running;
    unsigned compiling; /* while a compiler is at work, which gives none */
} Timeouts;

typedef struct {
    Timeouts timeouts;
    void (*progress)(void *context, double share); /* may be null */
    void *context;
} Watch;

/* Fills in an empty reply, or gives the function's error. If the worker crashes, hangs or exits,
 * the error says that "it" did. */
bool supervise(WorkerFunction *function, void *context, const Watch *watch, Reply *reply,
               GError **error);
