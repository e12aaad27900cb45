#include "harness/emulator/terms.h"

/* It has no padding, so that its bytes can be compared. */
typedef struct {
    uint64_t number;
    const Opcode *opcode;
    TermId inputs[TERM_INPUTS];
    uint32_t kind, size, rounding, guard_inverted;
} TermKey;

static guint hash_key(const void *key) {
    const uint32_t *words = key;
    guint hash = 0;
    for (size_t i = 0; i < sizeof(TermKey) / sizeof *words; i++)
        hash = hash * 0x9e3779b1 + words[i];
    return hash;
}

static gboolean keys_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(TermKey)) == 0;
}

void terms_init(TermGraph *graph) {
    *graph = (TermGraph){.known = g_hash_table_new_full(hash_key, keys_equal, g_free, NULL)};
    LIST_ADD(graph->terms, (Term){.invariant = true});
}

void terms_clear(TermGraph *graph) {
    g_free(graph->terms.at);
    g_hash_table_unref(graph->known);
}

void term_list_inputs(const Term *term, TermId inputs[TERM_INPUTS]) {
    memcpy(inputs, term->micro.sources, sizeof term->micro.sources);
    inputs[MAX_SOURCES] = term->guard;
    inputs[MAX_SOURCES + 1] = term->otherwise;
}

static TermId append(TermGraph *graph, Term term) {
    term.instruction = graph->instruction;
    LIST_ADD(graph->terms, term);
    return (TermId)graph->terms.count - 1;
}

TermId terms_add(TermGraph *graph, Term term) {
    const Micro *micro = &term.micro;
    if (micro->kind > MICRO_COMPUTE)
        return append(graph, term);
    TermKey key = {micro->number,
                   micro->opcode,
                   .kind = micro->kind,
                   .size = micro->size,
                   .rounding = (uint32_t)micro->rounding,
                   .guard_inverted = term.guard_inverted};
    term_list_inputs(&term, key.inputs);
    if (micro->kind == MICRO_COMPUTE) {
        term.invariant = true;
        for (size_t i = 0; i < TERM_INPUTS; i++)
            term.invariant &= term_at(graph, key.inputs[i])->invariant;
    }
    TermId id = GPOINTER_TO_UINT(g_hash_table_lookup(graph->known, &key));
    if (id != NO_TERM && (id >= graph->block_start || term_is_lasting(&term)))
        return id;
    id = append(graph, term);
    g_hash_table_insert(graph->known, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(id));
    return id;
}

TermId terms_constant(TermGraph *graph, unsigned size, uint64_t bits) {
    return terms_add(graph, (Term){{MICRO_CONSTANT, size, .number = bits}, .invariant = true});
}
