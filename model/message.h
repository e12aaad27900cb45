/* The lines that a worker sends to its parent, and those that a run keeps in its journal. Each is
 * written with model_to_line. */
#pragma once

#include "model/results.h"

/* What a worker was started for. */
typedef struct {
    /* From a job: a row for each variant that is not skipped. */
    Rows rows;
    Omissions skipped;
    /* From a look for a GPU: one of these. */
    Gpu *gpu;
    char *gpu_absence; /* why there is none */
} Reply;

MODEL_TYPE(Reply, reply)

/* The last line is a reply or an error. */
typedef enum { MESSAGE_PROGRESS, MESSAGE_COMPILER, MESSAGE_REPLY, MESSAGE_ERROR } MessageKind;

typedef struct {
    MessageKind kind;
    double share; /* of the work that is done */
    char *text;   /* the error; or the compiler that starts now, and null when it has finished */
    Reply reply;
} Message;

MODEL_TYPE(Message, message)

/* A finished job. */
typedef struct {
    char *checksum; /* of all that bears on its results */
    Rows rows;
} JournalLine;

MODEL_TYPE(JournalLine, journal_line)
