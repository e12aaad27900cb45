/* How an op is compiled: what its headers, flags and source file come to.
 *
 * They can be named by a stanza, by the command line and by the environment, each with paths from
 * its own folder. Each of those is a BuildRequest, and they add up to the op's BuildSettings. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/* As they were typed. Any may be null. */
typedef struct {
    const char *flags;
    const char *include; /* with commas between */
    const char *source;
    const char *compute;
    const char *folder; /* that relative paths start from */
    bool without_fast_math;
} BuildRequest;

typedef LIST_OF(char *) BuildWords;

typedef struct {
    BuildWords lines;          /* #define, #undef and #include, with absolute paths */
    BuildWords folders;        /* absolute, to search for headers */
    BuildWords options;        /* for the CUDA compiler */
    BuildWords flags, include; /* as they were typed */
    char *source;              /* absolute; may be null */
    bool has_fast_math;        /* some option is fast math, or a part of it */
    bool without_fast_math;    /* only the variant `as-built` gets those options */
} BuildSettings;

/* Checks the request, and keeps the files that it names from being written over. */
bool build_add(BuildSettings *build, const BuildRequest *request, GError **error);

BuildSettings build_copy(const BuildSettings *build);
void build_clear(BuildSettings *build);

/* Gives NULL if there are no words. */
GStrv build_words_copy(const BuildWords *words);

/* Whether the op's code comes from the user's files, some of it or all. */
static inline bool build_reads_files(const BuildSettings *build) {
    return build->source || build->include.count > 0;
}
