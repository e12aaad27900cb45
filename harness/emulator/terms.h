/* The values that a kernel computes, as a graph in which equal terms are one.
 *
 * A term is invariant if it depends only on constants, parameters and the thread's place in its
 * block. Those are computed once, before the first basic block. Any other belongs to one basic
 * block. */
#pragma once

#include "harness/instructions/micro.h"

typedef uint32_t TermId;

enum { NO_TERM };

typedef struct {
    /* Its sources are TermIds. MICRO_READ stands for what the register had when the basic block
     * began. */
    Micro micro;
    /* A guarded computation gives `otherwise` in the threads where the guard fails. */
    TermId guard, otherwise;
    bool guard_inverted;
    bool invariant;
    uint32_t instruction; /* the first that needed it */
    uint32_t uses;        /* by what is needed; liveness.h counts them */
} Term;

typedef struct {
    LIST_OF(Term) terms; /* each comes after its sources; the first is unused */
    GHashTable *known;   /* the terms that may be shared, by their contents */
    TermId block_start;  /* the first term of the basic block that is being added */
    uint32_t instruction;
} TermGraph;

void terms_init(TermGraph *graph);
void terms_clear(TermGraph *graph);

static inline Term *term_at(const TermGraph *graph, TermId id) {
    return &graph->terms.at[id];
}

/* Whether it has its value in every basic block, with no register to carry it. */
static inline bool term_is_lasting(const Term *term) {
    return term->invariant || term->micro.kind == MICRO_SPECIAL;
}

/* Whether it must be run even if nothing uses its value. */
static inline bool term_has_effect(const Term *term) {
    MicroKind kind = term->micro.kind;
    return kind == MICRO_LOCATE || kind == MICRO_STORE || kind == MICRO_ATOMIC ||
           kind == MICRO_WARP_FENCE;
}

/* Gives an equal term that may be used here, if there is one, and else adds this one. */
TermId terms_add(TermGraph *graph, Term term);

TermId terms_constant(TermGraph *graph, unsigned size, uint64_t bits);

enum { TERM_INPUTS = MAX_SOURCES + 2 };

/* The sources, the guard and `otherwise`. Any of them may be NO_TERM. */
void term_list_inputs(const Term *term, TermId inputs[TERM_INPUTS]);
