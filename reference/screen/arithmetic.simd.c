/* The four operations, whose radii are those of ball.h, and signs and remainders. */
#include "reference/screen/lanes.h"
#include "reference/screen/operations.h"

LANEWISE(add, ball_add(A, B))
LANEWISE(subtract, ball_subtract(A, B))
LANEWISE(multiply, ball_multiply(A, B))
LANEWISE(divide, ball_divide(A, B))
LANEWISE(negate, ball_negate(A))

/* The sizes of two numbers are no further apart than the numbers, so the radius stays. */
LANEWISE(magnitude, ((Ball){fabs(A.head), A.head < 0 ? -A.tail : A.tail, A.radius}))

/* The radius is the largest size that the operand may have. */
LANEWISE(around, ((Ball){0, 0, (fabs(A.head) + ball_reach(A)) * BALL_MARGIN}))

/* The C library's fmod is exact. */
SCREEN_LOOP(screen_fmod) {
    for (size_t i = 0; i < count; i++)
        ball_store(result, i, only_if(are_doubles(a, b, i), exactly(fmod(a->head[i], b->head[i]))));
}

const OperationLoops ISA_NAME(arithmetic_loops) = {
    [OPERATION_ADD] = add,       [OPERATION_SUBTRACT] = subtract, [OPERATION_MULTIPLY] = multiply,
    [OPERATION_DIVIDE] = divide, [OPERATION_NEGATE] = negate,     [OPERATION_ABS] = magnitude,
    [OPERATION_AROUND] = around, [OPERATION_FMOD] = screen_fmod,
};
