/* Comparisons and selections. None rounds: a lane is exact or an operand's own ball where the sign
 * that decides it is known, and unknown elsewhere. */
#include "reference/screen/lanes.h"
#include "reference/screen/operations.h"

static inline Ball truth_value(bool value, bool known) {
    return (Ball){value ? 1 : 0, 0, known ? 0 : BALL_UNKNOWN};
}

/* A ball whose head compares with zero as a compares with b. The heads alone decide if both values
 * are just doubles, or if one is infinite. */
static inline Ball order(Ball a, Ball b) {
    Ball of_heads = exactly(a.head == b.head ? 0 : a.head - b.head);
    double reach = ball_reach(a) + ball_reach(b);
    bool infinite = (fabs(a.head) > DBL_MAX) | (fabs(b.head) > DBL_MAX);
    return ball_choose((reach == 0) | (infinite & (reach < BALL_UNKNOWN)), of_heads,
                       ball_subtract(a, b));
}

#define COMPARE(relation) truth_value(order(A, B).head relation 0, ball_has_sign(order(A, B)))

LANEWISE(choose, only_if(ball_has_sign(A), ball_choose(A.head != 0, B, C)))
LANEWISE(either, ball_choose(ball_has_sign(A) & (A.head != 0) & (B.radius < BALL_UNKNOWN), B, C))
LANEWISE(less, COMPARE(<))
LANEWISE(less_equal, COMPARE(<=))
LANEWISE(equal, COMPARE(==))
LANEWISE(not_equal, COMPARE(!=))
LANEWISE(relu, only_if(ball_has_sign(A), ball_choose(A.head <= 0, exactly(0), A)))
LANEWISE(is_nan, truth_value(A.head != A.head, A.radius < BALL_UNKNOWN))

static void count_truths(const BallBlock *conditions, size_t count, size_t *yes, size_t *no) {
    size_t known = 0;
    size_t known_true = 0;
    for (size_t i = 0; i < count; i++) {
        known += ball_has_sign(ball_load(conditions, i));
        known_true += ball_has_sign(ball_load(conditions, i)) & (conditions->head[i] != 0);
    }
    *yes = known_true;
    *no = known - known_true;
}

static size_t count_unknown(const BallBlock *balls, size_t count) {
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += balls->radius[i] < BALL_UNKNOWN;
    return count - known;
}

const SelectionLoops ISA_NAME(selection_loops) = {
    .loops =
        {
            [OPERATION_SELECT] = choose,
            [OPERATION_EITHER] = either,
            [OPERATION_LESS] = less,
            [OPERATION_LESS_EQUAL] = less_equal,
            [OPERATION_EQUAL] = equal,
            [OPERATION_NOT_EQUAL] = not_equal,
            [OPERATION_RELU] = relu,
            [OPERATION_ISNAN] = is_nan,
        },
    .count_truths = count_truths,
    .count_unknown = count_unknown,
};
