/* A candidate: some code that claims to solve a Problem, and all that says how to build it. A
 * variant of an op is one. It is a value, which means the same in any place of any list. */
#pragma once

#include "model/problem.h"

typedef enum {
    SOURCE_EXPRESSION, /* in the problem's inputs and parameters */
    SOURCE_FILE,       /* a kernel of the user's .cu, .ptx or .cubin file */
    SOURCE_CHAIN       /* other ops, which run in turn */
} SourceKind;

/* The compiler turns a host loop into a vector body and a scalar tail, which can give different
 * results. Each is a candidate, in which every input takes that path. */
typedef enum { PATH_ANY, PATH_BODY, PATH_TAIL } LoopPath;

/* For SOURCE_FILE. `block`, `shared` and `multiple` may be null. */
typedef struct {
    char *path;                                    /* absolute */
    char *name, *args, *block, *shared, *multiple; /* as they were typed */
    GStrv compiled_with; /* all kernels that the run takes from the same build; may be null */
} UserKernel;

typedef struct ChainStep ChainStep;

typedef struct {
    char *name; /* the variant's */
    char *lack; /* why the op has no such variant, or null */

    SourceKind kind;
    char *source;     /* as written: the expression, the file's name, or the chain */
    char *source_key; /* the key that it was written under, for messages */
    UserKernel kernel;
    LIST_OF(ChainStep) steps;

    bool on_host;
    bool with_sleef;
    LoopPath path;
    bool native;  /* it computes in a 16-bit type, not in f32 */
    bool flushes; /* its flags flush subnormals of the inputs' type */

    GStrv flags;          /* for the compiler, other than those of the preprocessor */
    GStrv flags_as_typed; /* all of them, for showing */
    GStrv lines;          /* #define, #undef and #include, with absolute paths; may be null */
    GStrv folders;        /* absolute, to search for headers; may be null */
    GStrv include;        /* the user's headers as they were typed; may be null */

    Bound bound;    /* that it is documented to keep */
    GStrv warnings; /* about the stanza and the flags; may be null */
} Candidate;

struct ChainStep {
    Problem *problem;
    Candidate candidate;
};

typedef LIST_OF(Candidate) Candidates;

void candidate_clear(Candidate *candidate);
void candidates_clear(Candidates *candidates);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidate, candidate_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidates, candidates_clear)

static inline bool candidate_is(const Candidate *candidate, const char *name) {
    return g_str_equal(candidate->name, name);
}

static inline bool source_is_ptx(const Candidate *candidate) {
    return candidate->kind == SOURCE_FILE && g_str_has_suffix(candidate->kernel.path, ".ptx");
}

static inline bool source_is_cubin(const Candidate *candidate) {
    return candidate->kind == SOURCE_FILE && g_str_has_suffix(candidate->kernel.path, ".cubin");
}

static inline bool source_is_compiled(const Candidate *candidate) {
    return source_is_ptx(candidate) || source_is_cubin(candidate);
}
