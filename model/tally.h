/* What is known of one variant's accuracy while it is being judged. Tallies merge exactly, in any
 * order, so threads and shards each keep their own; harness/judge/tally.h does that. A shard stores
 * its tally in its row, all but what is about tolerances and integers. */
#pragma once

#include "model/accuracy.h"

#include <mpfr.h>

/* The range of x is cut into this many regions or fewer. All NaNs are one more. */
enum { MAX_REGIONS = 512 };

/* Advice has each of its two tolerances twice. The second time, an input that `precise` fails too
 * counts as passed, so that fast math is blamed only for what it adds. */
enum { STATED_TOLERANCES = 2, MAX_TOLERANCES = 2 * STATED_TOLERANCES, MAX_WAIVERS = 32 };

/* The histogram counts the errors above each of these, in ULP. */
enum { HISTOGRAM_EDGES = 12 };
extern const double histogram_edges[HISTOGRAM_EDGES];

/* A result as the judge has it: a float as a double, and an integer as its ordinal. */
typedef union {
    double real;
    uint64_t ordinal;
} Number;

/* A Case without its formats. */
typedef struct {
    Input input;
    Number got, want;
} Witness;

/* The bit patterns of x and then y. Of equal witnesses, the one with the lowest is reported. */
typedef unsigned __int128 Pattern;

/* The largest of many errors, of which the screen gives only bounds. */
typedef struct {
    bool found;
    bool absolute; /* and not in ULP */
    Witness at;
    Pattern bits; /* of the input */
    double x, y;
    double low, high; /* bounds on the error, after error_rounded; equal once it is resolved */
} Worst;

/* Ordinals from `first` to `last` have the fault. `before` and `after` are the neighbours that were
 * tested and do not, or at the end of a batch (`open_`), the first ordinal beyond it. */
typedef struct {
    uint64_t first, last;
    uint64_t before, after;
    bool open_before, open_after;
    bool scattered; /* some inputs inside were tested and do not have the fault */
    uint32_t section;
} Span;

typedef LIST_OF(Span) Spans;

/* For each argument, and each group of its ordinals: the hull of those that have the fault. An
 * empty hull is not `scattered`, and all others are. */
typedef struct {
    Span of[MAX_ARITY][MAX_REGIONS];
} Hulls;

typedef struct {
    bool found;
    uint64_t count;
    Witness example; /* the lowest bit pattern; only its input until the tally is concluded */
    /* By argument. For one argument the spans follow each run of faults. For two they come from the
     * hulls. */
    bool at_nan[MAX_ARITY];
    Spans spans[MAX_ARITY]; /* without NaNs */
    Hulls *hulls;
} FaultTally;

/* How a variant fares against one clause of its documented bound. */
typedef struct {
    double largest; /* in the clause's unit */
    uint64_t exceeded;
    bool found;
    Witness example; /* the lowest bit pattern that exceeds it */
} BoundTally;

typedef struct {
    uint64_t inputs, misrounded;
    bool has_error; /* some input has a finite got and want */
    double max_error;
    /* Of the counted inputs that are misrounded, the lowest with the largest error. */
    double worst_error;
    Witness worst;
} RegionTally;

/* Each side of a map's cell is 16 regions. A range that is not aligned has one more. */
enum { MAP_SHIFT = 4, MAP_SIDE = (MAX_REGIONS >> MAP_SHIFT) + 1 };

/* A cell has 0 if it has no input, MAP_FAULT if one has a fault, and otherwise 1 more than the
 * histogram's bin for its largest error. */
enum { MAP_FAULT = 15 };

typedef struct {
    uint8_t cells[MAP_SIDE][MAP_SIDE]; /* by x, and then by y */
} MapTally;

/* ENVELOPE_CELLS for each track, or null while there is nothing to note. For one argument, the bits
 * of the largest error in ULP and of the largest absolute one. For two, those of the largest error
 * in the plane, and the sums of the errors' levels. */
typedef struct {
    uint64_t *tracks[TRACKS];
} EnvelopeTally;

/* The cells of a track, which are allocated on first use. */
uint64_t *envelope_tally_track(EnvelopeTally *envelope, Track track);

typedef struct {
    uint64_t inputs;
    uint64_t differing, worse;
    uint64_t digest; /* of the results that differ */
    double largest_loss;
    Witness example;
} TailTally;

/* How much of a tolerance some inputs use. A fault uses DBL_MAX. */
typedef struct {
    bool tested;
    double share;
    Witness worst; /* from NEAR_LIMIT up, the lowest bit pattern of those with that share */
} ShareTally;

/* From this share of a tolerance up, a sample is no ground for saying that its region passes. */
#define NEAR_LIMIT 0.6

enum { NEAR_OVERALL = 1, NEAR_TYPICAL = 2 };

typedef struct {
    ShareTally overall, typical; /* the second leaves out subnormals */
    FaultTally beyond;
    uint8_t near[MAX_REGIONS + 1]; /* by region: whether an input passes, but near the limit */
    Witness furthest;              /* as in Tally, among the results beyond the tolerance */
} ToleranceTally;

typedef struct {
    bool needed;
    double max_error;
} WaiverTally;

typedef struct Tally {
    uint64_t inputs, undecided, misrounded;
    uint64_t digest, want_digest;
    Witness first_undecided; /* the lowest bit pattern */
    uint64_t finite; /* inputs with a finite got and want, which are the ones that have an error */
    uint64_t above[HISTOGRAM_EDGES];
    mpfr_t error_sum; /* wide enough never to round */
    uint64_t max_steps;
    Worst worst[METRICS];
    Witness furthest; /* in place of `worst` for integers; all zeros if every result is right */
    RegionTally regions[MAX_REGIONS + 1];
    MapTally map;
    EnvelopeTally envelope;
    TailTally tail;
    FaultTally faults[FAULT_KINDS];
    BoundTally bounds[BOUND_MAX_CLAUSES];
    ToleranceTally tolerances[MAX_TOLERANCES];
    WaiverTally waivers[MAX_WAIVERS];

    /* What an older shard has in place of most of these; see model/tally_words.h. */
    char *words, *more_words;
} Tally;

/* One that is empty. */
Tally *tally_new(void);
void tally_free(Tally *tally);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* A copy of what a shard stores. */
Tally *tally_copy_stored(const Tally *tally);

extern const Type stored_tally_type;
