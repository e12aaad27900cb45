#include "harness/backends/backend.h"

#include "harness/backends/chain.h"
#include "harness/backends/single.h"

bool kernel_load(Kernel *kernel, const Problem *problem, const Candidate *candidate,
                 const Target *target, GError **error) {
    const Backend *backend =
        candidate->kind == SOURCE_CHAIN ? &chain_backend : single_backend(candidate, target);
    return kernel_load_on(backend, kernel, problem, candidate, target, error);
}
