#include "harness/emulator/simplify.h"

static bool is_constant(const TermGraph *graph, TermId id) {
    return id != NO_TERM && term_at(graph, id)->micro.kind == MICRO_CONSTANT;
}

static bool has_value(const TermGraph *graph, TermId id, uint64_t bits) {
    return is_constant(graph, id) && term_at(graph, id)->micro.number == bits;
}

/* The sources of a term that has this opcode and no guard, or NULL. */
static const TermId *sources_of(const TermGraph *graph, TermId id, const char *opcode) {
    const Term *term = term_at(graph, id);
    bool matches = term->micro.kind == MICRO_COMPUTE && term->guard == NO_TERM &&
                   g_str_equal(term->micro.opcode->name, opcode);
    return matches ? term->micro.sources : NULL;
}

static TermId compute(TermGraph *graph, const char *name, TermId a, TermId b, TermId c) {
    const Opcode *opcode = opcode_find(name);
    return simplify_compute(
        graph,
        (Micro){MICRO_COMPUTE, opcode->result_size, {a, b, c}, opcode, .rounding = FE_TONEAREST});
}

static TermId folded(TermGraph *graph, const Micro *micro) {
    const Opcode *opcode = micro->opcode;
    for (unsigned i = 0; i < opcode->arity; i++)
        if (!is_constant(graph, micro->sources[i]))
            return NO_TERM;
    if (opcode->uses_sfu || micro->rounding != FE_TONEAREST)
        return NO_TERM;
    /* The first lane of each has the value, whichever its size. */
    alignas(64) uint64_t lanes[MAX_SOURCES + 1][LANES] = {};
    const void *sources[MAX_SOURCES];
    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        lanes[i][0] = term_at(graph, micro->sources[i])->micro.number;
        sources[i] = lanes[i];
    }
    opcode->loop(lanes[MAX_SOURCES], sources);
    uint64_t bits = lanes[MAX_SOURCES][0];
    return terms_constant(graph, micro->size, micro->size == 4 ? (uint32_t)bits : bits);
}

/* Where one source is a certain constant, the result is a source. */
static TermId without_identity(const TermGraph *graph, const Micro *micro) {
    static const struct {
        const char *opcode;
        unsigned source;
        uint32_t constant;
        unsigned result;
    } rules[] = {
        {"add_b32", 0, 0, 1},    {"add_b32", 1, 0, 0},    {"add_b64", 0, 0, 1},
        {"add_b64", 1, 0, 0},    {"sub_b32", 1, 0, 0},    {"mul_lo_b32", 0, 1, 1},
        {"mul_lo_b32", 1, 1, 0}, {"mul_lo_b32", 0, 0, 0}, {"mul_lo_b32", 1, 0, 1},
        {"mad_lo_b32", 0, 0, 2}, {"mad_lo_b32", 1, 0, 2}, {"and_b32", 0, ~0U, 1},
        {"and_b32", 1, ~0U, 0},  {"and_b32", 0, 0, 0},    {"and_b32", 1, 0, 1},
        {"or_b32", 0, 0, 1},     {"or_b32", 1, 0, 0},     {"or_b32", 0, ~0U, 0},
        {"or_b32", 1, ~0U, 1},   {"xor_b32", 0, 0, 1},    {"xor_b32", 1, 0, 0},
        {"shl_b32", 1, 0, 0},    {"shr_b32", 1, 0, 0},    {"shr_s32", 1, 0, 0},
        {"selp_b32", 2, ~0U, 0}, {"selp_b32", 2, 0, 1},   {"selp_b64", 2, ~0U, 0},
        {"selp_b64", 2, 0, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (has_value(graph, micro->sources[rules[i].source], rules[i].constant) &&
            g_str_equal(micro->opcode->name, rules[i].opcode))
            return micro->sources[rules[i].result];
    return g_str_equal(micro->opcode->name, "mov_b32") ? micro->sources[0] : NO_TERM;
}

/* Where an opcode undoes another. So a double that stays in a pair of registers is not split. */
static TermId without_inverse(const TermGraph *graph, const Micro *micro) {
    static const struct {
        const char *outer, *inner;
        unsigned result;
    } rules[] = {{"not_b32", "not_b32", 0},
                 {"low_b64", "join_b64", 0},
                 {"high_b64", "join_b64", 1},
                 {"low_b64", "extend_u32", 0},
                 {"low_b64", "extend_s32", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        const TermId *inner = sources_of(graph, micro->sources[0], rules[i].inner);
        if (inner && g_str_equal(micro->opcode->name, rules[i].outer))
            return inner[rules[i].result];
    }
    const TermId *low = sources_of(graph, micro->sources[0], "low_b64");
    const TermId *high = sources_of(graph, micro->sources[1], "high_b64");
    bool rejoins = low && high && *low == *high && g_str_equal(micro->opcode->name, "join_b64");
    return rejoins ? *low : NO_TERM;
}

TermId simplify_negation(const TermGraph *graph, TermId predicate, bool *inverted) {
    const TermId *negated = sources_of(graph, predicate, "not_b32");
    *inverted = negated != NULL;
    return negated ? *negated : predicate;
}

static TermId simpler_selection(TermGraph *graph, const Micro *micro) {
    if (!g_str_has_prefix(micro->opcode->name, "selp_"))
        return NO_TERM;
    if (micro->sources[0] == micro->sources[1])
        return micro->sources[0];
    bool inverted = false;
    TermId predicate = simplify_negation(graph, micro->sources[2], &inverted);
    if (!inverted)
        return NO_TERM;
    return compute(graph, micro->opcode->name, micro->sources[1], micro->sources[0], predicate);
}

TermId simplify_compute(TermGraph *graph, Micro micro) {
    TermId id = without_identity(graph, &micro);
    if (id == NO_TERM)
        id = without_inverse(graph, &micro);
    if (id == NO_TERM)
        id = simpler_selection(graph, &micro);
    if (id == NO_TERM)
        id = folded(graph, &micro);
    return id != NO_TERM ? id : terms_add(graph, (Term){.micro = micro});
}

TermId simplify_guarded(TermGraph *graph, TermId predicate, TermId value, TermId otherwise,
                        TermId fresh) {
    if (is_constant(graph, predicate) || value == otherwise)
        return has_value(graph, predicate, 0) ? otherwise : value;
    const Term *term = term_at(graph, value);
    Term guarded = {.micro = term->micro, .otherwise = otherwise};
    if (value < fresh || term->micro.kind != MICRO_COMPUTE || term->invariant || term->guard) {
        const Opcode *move = opcode_find("mov_b32");
        guarded.micro = (Micro){MICRO_COMPUTE, 4, {value}, move, .rounding = FE_TONEAREST};
    }
    guarded.guard = simplify_negation(graph, predicate, &guarded.guard_inverted);
    return terms_add(graph, guarded);
}
