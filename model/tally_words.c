/* Each word is in hex, with a space after it: a count, an ordinal, a flag or a double's bits. */
#include "model/tally_words.h"

#include "base/bits.h"

/* The words that are left. It is null once they have turned out to be damaged. */
typedef const char *Words;

static uint64_t take(Words *words) {
    if (!*words)
        return 0;
    char *end = NULL;
    uint64_t word = g_ascii_strtoull(*words, &end, 16);
    *words = end != *words && *end == ' ' ? end + 1 : NULL;
    return word;
}

static double take_real(Words *words) {
    return bits_double(take(words));
}

static void take_into(Words *words, uint64_t *const *places) {
    for (; *places; places++)
        **places = take(words);
}

#define TAKE_INTO(words, ...) take_into(words, (uint64_t *const[]){__VA_ARGS__, NULL})

static void read_witness(Words *words, Witness *witness) {
    TAKE_INTO(words,
              &witness->input.at[0],
              &witness->input.at[1],
              &witness->got.ordinal,
              &witness->want.ordinal);
}

static void read_span(Words *words, Span *span) {
    TAKE_INTO(words, &span->first, &span->last, &span->before, &span->after);
    span->open_before = take(words);
    span->open_after = take(words);
    span->scattered = take(words);
}

static void read_faults(Words *words, FaultTally *faults) {
    faults->found = take(words);
    if (!faults->found)
        return;
    faults->count = take(words);
    read_witness(words, &faults->example);
    for (uint64_t left = take(words); left > 0 && *words; left--)
        read_span(words, LIST_NEW(faults->spans[0]));
    if (take(words) && !faults->hulls)
        faults->hulls = g_new0(Hulls, 1);
    for (int argument = 0; argument < 2; argument++) {
        faults->at_nan[argument] = take(words);
        if (faults->hulls)
            for (size_t group = 0; group < MAX_REGIONS; group++)
                if (take(words))
                    read_span(words, &faults->hulls->of[argument][group]);
    }
}

static void read_worst(Words *words, Worst *worst) {
    worst->found = take(words);
    if (!worst->found)
        return;
    read_witness(words, &worst->at);
    worst->low = worst->high = take_real(words);
}

static void read_region(Words *words, RegionTally *region) {
    TAKE_INTO(words, &region->inputs, &region->misrounded);
    region->has_error = take(words);
    if (region->has_error)
        region->max_error = take_real(words);
    if (region->misrounded > 0) {
        region->worst_error = take_real(words);
        read_witness(words, &region->worst);
    }
}

static void read_bound(Words *words, BoundTally *bound) {
    bound->largest = take_real(words);
    bound->exceeded = take(words);
    bound->found = take(words);
    if (bound->found)
        read_witness(words, &bound->example);
}

static void read_first_list(Words *words, Tally *tally, size_t region_count) {
    TAKE_INTO(words,
              &tally->inputs,
              &tally->undecided,
              &tally->misrounded,
              &tally->digest,
              &tally->finite,
              &tally->max_steps);
    for (size_t i = 0; i < HISTOGRAM_EDGES; i++)
        tally->above[i] = take(words);
    for (Metric metric = 0; metric < METRICS; metric++)
        read_worst(words, &tally->worst[metric]);
    for (size_t i = 0; i < region_count; i++)
        read_region(words, &tally->regions[i]);
    for (FaultKind kind = FAULT_NONE + 1; kind < FAULT_UNDECIDED_NAN; kind++)
        read_faults(words, &tally->faults[kind]);
    for (size_t i = 0; i < BOUND_MAX_CLAUSES; i++)
        read_bound(words, &tally->bounds[i]);
    /* An empty map is left out. */
    if (!*words || !**words)
        return;
    for (size_t x = 0; x < MAP_SIDE; x++)
        for (size_t y = 0; y < MAP_SIDE; y++)
            tally->map.cells[x][y] = (uint8_t)take(words);
}

/* Only cells that have something are listed, each after its number from 1. A zero ends the list. */
static void read_track(Words *words, EnvelopeTally *envelope, Track track) {
    for (uint64_t number = take(words); number > 0; number = take(words)) {
        if (number > ENVELOPE_CELLS)
            *words = NULL;
        else
            envelope_tally_track(envelope, track)[number - 1] = take(words);
    }
}

/* Shards of the first method lack this one. */
static void read_second_list(Words *words, Tally *tally) {
    TailTally *tail = &tally->tail;
    TAKE_INTO(words,
              &tally->want_digest,
              &tail->inputs,
              &tail->differing,
              &tail->worse,
              &tail->digest);
    tail->largest_loss = take_real(words);
    read_witness(words, &tail->example);
    read_witness(words, &tally->first_undecided);
    read_faults(words, &tally->faults[FAULT_UNDECIDED_NAN]);
    for (Track track = 0; track < TRACKS; track++)
        read_track(words, &tally->envelope, track);
}

bool tally_read_words(Tally *tally, size_t region_count) {
    Words first = tally->words;
    Words second = tally->more_words ? tally->more_words : "";
    read_first_list(&first, tally, region_count);
    if (*second)
        read_second_list(&second, tally);
    return first && !*first && second && !*second;
}
