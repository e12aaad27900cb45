/* A report's answer to whether fast math may go on, from any results. harness/gate/answer.h decides
 * it. It points into those results, and is never stored. */
#pragma once

#include "model/advice.h"

/* For an op and type that was measured both as precise and as fast-math. */
typedef struct {
    size_t group; /* its place among those of rows_by_op */
    const Row *precise, *fast;
    const Advice *advice; /* may be null */
    Verdict verdict;
    Evidence evidence;
    SpeedUps speed_up;
} OpAnswer;

typedef struct {
    Verdict verdict;
    size_t ops;
} VerdictCount;

typedef enum {
    ANSWER_NOT_KNOWN,
    ANSWER_YES,
    ANSWER_WITH_CARE,
    ANSWER_NO,
    OVERALL_ANSWERS
} OverallAnswer;

typedef struct {
    LIST_OF(OpAnswer) ops;
    LIST_OF(VerdictCount) counts; /* of the verdicts that some op has, the worst first */
    bool complete;                /* no variant failed to be measured */
    OverallAnswer overall;
} Answer;

void answer_clear(Answer *answer);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)
