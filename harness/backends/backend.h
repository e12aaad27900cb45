/* Loads a candidate on the backend that suits it. kernel.h says what can then be done with it. */
#pragma once

#include "harness/backends/kernel.h"

/* As kernel_load_on: kernel_unload must follow, whether or not this succeeds. */
bool kernel_load(Kernel *kernel, const Problem *problem, const Candidate *candidate,
                 const Target *target, GError **error);
