#include "harness/backends/single.h"

#include "harness/backends/cpu.h"
#include "harness/backends/emulated.h"
#include "harness/backends/gpu.h"
#include "harness/backends/user_kernel.h"

const Backend *single_backend(const Candidate *candidate, const Target *target) {
    if (candidate->on_host)
        return &cpu_backend;
    if (candidate->kind == SOURCE_FILE)
        return &user_kernel_backend;
    return target->gpu ? &gpu_backend : &emulator_backend;
}
