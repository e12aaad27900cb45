/* Whether fast math is safe for an op and for a whole build. harness/gate/advice.h decides it. */
#pragma once

#include "model/row.h"

typedef enum {
    VERDICT_SAFE,
    VERDICT_SAFE_IN_RANGE,
    VERDICT_TOO_CLOSE,
    VERDICT_UNSAFE,
    /* Advice has only those above, which go from best to worst. A report of `run`, whose results
     * were not checked against a tolerance input by input, has two more. */
    VERDICT_NOT_SETTLED,
    VERDICT_NOT_SAFE_EVERYWHERE,
    VERDICTS
} Verdict;

/* As they are stored; null for the last two. */
extern const char *const verdict_names[VERDICTS];

/* The ratio of precise's time to that of fast math. */
typedef struct {
    Estimate ratio;
    bool measurable; /* its whole interval is a gain */
} SpeedUp;

/* A variant that is advised. */
typedef struct {
    char *variant;
    GStrv flags;
    char *source;
} Choice;

/* The fast math that the user's flags have, and how they fare. */
typedef struct {
    GStrv flags;
    Verdict verdict, torch_verdict;
} AsBuilt;

/* Either may be null. */
typedef struct {
    SpeedUp *in[REGIMES];
} SpeedUps;

typedef struct {
    char *op;
    const Format *format;
    Verdict verdict, torch_verdict;
    Ranges safe_ranges;
    GStrv blame;     /* parts of fast math */
    char *tolerance; /* in words */
    Evidence evidence;
    bool exhaustive;
    bool precise_is_wrong, precise_is_beyond;
    SpeedUps speed_up;
    Choice *cheapest, *cheapest_in_range; /* null if none will do */
    AsBuilt *today;                       /* null if the user's flags have no fast math */
    Range typical;                        /* has no values in older files */
    TypicalSource typical_source;
} Advice;

MODEL_TYPE(Advice, advice)

/* For all ops together. Null flags mean that none will do. */
typedef struct {
    Verdict verdict;
    GStrv flags, flags_in_range;
} Recommendation;

extern const Type recommendation_type;
