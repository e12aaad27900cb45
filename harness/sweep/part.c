/* Everything is a 64-bit word: a count, an ordinal, a flag or the bits of a double. One walk over
 * the tally serves both directions, and defines the order of the words. */
#include "harness/sweep/part.h"

typedef struct {
    GString *out;   /* null when reading */
    const char *in; /* null once the text has turned out to be damaged */
} Tape;

static void word(Tape *tape, uint64_t *value) {
    char *end = NULL;
    if (tape->out) {
        g_string_append_printf(tape->out, "%" G_GINT64_MODIFIER "x ", *value);
    } else if (tape->in) {
        *value = g_ascii_strtoull(tape->in, &end, 16);
        tape->in = end != tape->in && *end == ' ' ? end + 1 : NULL;
    }
}

static void real(Tape *tape, double *value) {
    uint64_t bits = double_bits(*value);
    word(tape, &bits);
    *value = bits_double(bits);
}

static bool flag(Tape *tape, bool *value) {
    uint64_t bits = *value;
    word(tape, &bits);
    return *value = bits != 0;
}

static void walk_case(Tape *tape, Case *example) {
    word(tape, &example->input.at[0]);
    word(tape, &example->input.at[1]);
    real(tape, &example->got);
    real(tape, &example->want);
}

static void walk_span(Tape *tape, Span *span) {
    word(tape, &span->first);
    word(tape, &span->last);
    word(tape, &span->before);
    word(tape, &span->after);
    flag(tape, &span->open_before);
    flag(tape, &span->open_after);
    flag(tape, &span->scattered);
}

static void walk_faults(Tape *tape, FaultSet *set) {
    if (!flag(tape, &set->found))
        return;
    word(tape, &set->count);
    walk_case(tape, &set->example);
    uint64_t count = set->spans[0]->len;
    word(tape, &count);
    for (guint i = 0; i < count && (tape->out || tape->in); i++) {
        if (!tape->out)
            g_array_append_val(set->spans[0], (Span){0});
        walk_span(tape, &g_array_index(set->spans[0], Span, i));
    }
    if (flag(tape, &(bool){set->hulls != NULL}) && !set->hulls)
        set->hulls = g_malloc0_n(MAX_ARITY, sizeof *set->hulls);
    for (int argument = 0; argument < MAX_ARITY; argument++) {
        flag(tape, &set->at_nan[argument]);
        for (size_t group = 0; set->hulls && group < PLAN_REGIONS; group++)
            if (flag(tape, &set->hulls[argument][group].scattered))
                walk_span(tape, &set->hulls[argument][group]);
    }
}

static void walk_region(Tape *tape, Region *region) {
    word(tape, &region->inputs);
    word(tape, &region->misrounded);
    if (flag(tape, &region->has_error))
        real(tape, &region->max_error);
    if (region->misrounded > 0) {
        real(tape, &region->worst_error);
        walk_case(tape, &region->worst);
    }
}

/* It comes last, and an empty one is left out. */
static void walk_map(Tape *tape, Map *map) {
    bool present = tape->out ? memcmp(map, &(Map){0}, sizeof *map) != 0 : tape->in && *tape->in;
    for (size_t i = 0; present && i < sizeof *map; i++) {
        uint64_t cell = map->cells[i / MAP_SIDE][i % MAP_SIDE];
        word(tape, &cell);
        map->cells[i / MAP_SIDE][i % MAP_SIDE] = (uint8_t)cell;
    }
}

static void walk(Tape *tape, Tally *tally) {
    uint64_t *counts[] = {&tally->inputs, &tally->undecided, &tally->misrounded,
                          &tally->digest, &tally->finite,    &tally->max_steps};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        word(tape, counts[i]);
    for (size_t i = 0; i < HISTOGRAM_EDGES; i++)
        word(tape, &tally->above[i]);
    for (Worst *worst = tally->worst; worst < tally->worst + METRICS; worst++) {
        if (!flag(tape, &worst->found))
            continue;
        walk_case(tape, &worst->at);
        real(tape, &worst->low);
        worst->high = worst->low;
    }
    for (size_t i = 0; i < tally->region_count; i++)
        walk_region(tape, &tally->regions[i]);
    for (Fault kind = FAULT_NONE + 1; kind < FAULT_UNDECIDED_NAN; kind++)
        walk_faults(tape, &tally->faults[kind]);
    for (Compliance *clause = tally->compliance; clause < tally->compliance + BOUND_MAX_CLAUSES;
         clause++) {
        real(tape, &clause->largest);
        word(tape, &clause->exceeded);
        if (flag(tape, &clause->found))
            walk_case(tape, &clause->example);
    }
    walk_map(tape, &tally->map);
}

/* Only cells that hold something are listed, each after its number from 1. A zero ends the list. */
static void walk_track(Tape *tape, Envelope *envelope, Track track, const Plan *plan) {
    size_t count = envelope_cells(plan, track);
    for (uint64_t number = 1;; number++) {
        const uint64_t *cells = envelope->tracks[track];
        while (tape->out && cells && number <= count && cells[number - 1] == 0)
            number++;
        if (!cells || number > count || !tape->out)
            number = 0;
        word(tape, &number);
        if (number > count)
            tape->in = NULL;
        if (number == 0 || number > count)
            return;
        word(tape, &envelope_track(envelope, track, plan)[number - 1]);
    }
}

/* What shards of the first method lack. */
static void walk_more(Tape *tape, Tally *tally, const Plan *plan) {
    Tail *tail = &tally->tail;
    uint64_t *counts[] = {&tally->want_digest, &tail->inputs, &tail->differing, &tail->worse,
                          &tail->digest};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        word(tape, counts[i]);
    real(tape, &tail->largest_loss);
    walk_case(tape, &tail->example);
    walk_case(tape, &tally->first_undecided);
    walk_faults(tape, &tally->faults[FAULT_UNDECIDED_NAN]);
    for (Track track = 0; track < TRACKS; track++)
        walk_track(tape, &tally->envelope, track, plan);
}

json_t *part_write(const Tally *tally, const Plan *plan) {
    g_autoptr(GString) words = g_string_new(NULL);
    g_autoptr(GString) more = g_string_new(NULL);
    walk(&(Tape){words, NULL}, (Tally *)tally);
    walk_more(&(Tape){more, NULL}, (Tally *)tally, plan);
    char sum[512];
    mpfr_snprintf(sum, sizeof sum, "%Ra", tally->error_sum);
    return json_pack("{ss ss ss}", "words", words->str, "more", more->str, "error_sum", sum);
}

bool part_read(Tally *tally, const Plan *plan, json_t *part, GError **error) {
    Tape tape = {NULL, json_text(part, "words")};
    Tape more = {NULL, json_text(part, "more") ? json_text(part, "more") : ""};
    const char *sum = json_text(part, "error_sum");
    walk(&tape, tally);
    if (*more.in)
        walk_more(&more, tally, plan);
    for (Worst *worst = tally->worst; worst < tally->worst + METRICS; worst++)
        worst->bits = plan_pattern(plan, worst->at.input);
    return (tape.in && !*tape.in && more.in && !*more.in && sum &&
            mpfr_set_str(tally->error_sum, sum, 0, MPFR_RNDN) == 0) ||
           fail(error, "its tally is damaged");
}
