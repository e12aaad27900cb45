#include "reference/screen/operations.h"

ScreenLoop operation_loop(Operation operation) {
    const ScreenLoop *const tables[] = {
        *ISA_PICK(arithmetic_loops),    ISA_PICK(selection_loops)->loops,
        ISA_PICK(power_loops)->loops,   *ISA_PICK(exponential_loops),
        *ISA_PICK(trigonometric_loops), *ISA_PICK(erf_loops)};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (tables[i][operation])
            return tables[i][operation];
    return NULL;
}
