#include "model/candidate.h"

static void free_kernel(UserKernel *kernel) {
    g_free(kernel->path);
    g_free(kernel->name);
    g_free(kernel->args);
    g_free(kernel->block);
    g_free(kernel->shared);
    g_free(kernel->multiple);
    g_strfreev(kernel->compiled_with);
}

void candidate_clear(Candidate *candidate) {
    FOR_EACH (step, candidate->steps) {
        candidate_clear(&step->candidate);
        problem_free(step->problem);
    }
    g_free(candidate->steps.at);
    free_kernel(&candidate->kernel);
    g_free(candidate->name);
    g_free(candidate->lack);
    g_free(candidate->source);
    g_free(candidate->source_key);
    g_strfreev(candidate->flags);
    g_strfreev(candidate->flags_as_typed);
    g_strfreev(candidate->lines);
    g_strfreev(candidate->folders);
    g_strfreev(candidate->include);
    g_strfreev(candidate->warnings);
    *candidate = (Candidate){0};
}

void candidates_clear(Candidates *candidates) {
    FOR_EACH (candidate, *candidates)
        candidate_clear(candidate);
    g_free(candidates->at);
    *candidates = (Candidates){0};
}
