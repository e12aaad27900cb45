/* Measuring happens in a watched child process, since a kernel can crash, hang, or leave a CUDA
 * context unusable.
 *
 * The child is this program, run as `ulpscope worker`. It reads a job (see measure.h) from standard
 * input and answers in lines of JSON: {"progress": share} now and then, as a sign of life;
 * {"compiler": name} when one starts, and {"compiler": null} when it ends; and at the end what
 * measure_job gives, or {"error": message}. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* The child's side. */
bool worker_serve(GError **error);

typedef struct {
    unsigned timeout;         /* seconds without a sign of life, after which the child is killed */
    unsigned compile_timeout; /* the same while a compiler is at work, which gives none */
    void (*progress)(void *context, double share);
    void *context;
} Watch;

/* Runs a job, and appends to the results document. If it fails, each variant is run again alone,
 * which names the culprits and keeps the others. */
void supervise(const json_t *job, const Watch *watch, json_t *document);
