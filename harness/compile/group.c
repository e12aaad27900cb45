#include "harness/compile/group.h"

#include "base/strings.h"
#include "harness/compile/compilers.h"
#include "harness/compile/source.h"

typedef struct {
    const Problem *owner; /* for a step, the chain's */
    UserKernel *kernel;
    char *build; /* the same for kernels that go together */
} GroupMember;

typedef LIST_OF(GroupMember) GroupMembers;

static void gather(GroupMembers *members, const Problem *owner, const Problem *problem,
                   Candidate *candidate) {
    FOR_EACH (step, candidate->steps) {
        gather(members, owner, step->problem, &step->candidate);
    }
    /* Debugging information is one table for all kernels, from which none can be taken out. */
    if (candidate->kind != SOURCE_FILE || candidate->lack || source_is_compiled(candidate) ||
        flags_have_lines(candidate->flags))
        return;
    g_autofree char *flags = strings_join(candidate->flags, "\n");
    g_autofree char *folders = strings_join(candidate->folders, "\n");
    g_autofree char *preamble = source_file_preamble(problem, candidate);
    LIST_ADD(*members, (GroupMember){owner, &candidate->kernel,
                                     g_strjoin("\n\n", flags, folders, preamble, NULL)});
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* They are sorted, so that the order of the ops does not change the source. */
static GStrv names_in(const GroupMembers *members, const char *build) {
    GStrv names = NULL;
    FOR_EACH (member, *members) {
        if (g_str_equal(member->build, build) && !strings_contain(names, member->kernel->name))
            strings_take(&names, g_strdup(member->kernel->name));
    }
    if (names)
        qsort((void *)names, strings_count(names), sizeof *names, compare_names);
    return names;
}

static bool has_company(const GroupMembers *members, const Problem *owner) {
    FOR_EACH (member, *members) {
        if (member->owner == owner && strings_count(member->kernel->compiled_with) > 1)
            return true;
    }
    return false;
}

void cuda_group_kernels(Candidate *const *candidates, const Problem *const *problems,
                        size_t count) {
    GroupMembers members = {0};
    for (size_t i = 0; i < count; i++)
        gather(&members, problems[i], problems[i], candidates[i]);
    FOR_EACH (member, members) {
        g_strfreev(member->kernel->compiled_with);
        member->kernel->compiled_with = names_in(&members, member->build);
    }
    /* A group's code has a fingerprint of another kind. To stay comparable with such a candidate,
     * the others of its problem remain groups of one. */
    FOR_EACH (member, members) {
        if (!has_company(&members, member->owner))
            g_clear_pointer(&member->kernel->compiled_with, g_strfreev);
        g_free(member->build);
    }
    g_free(members.at);
}

bool cuda_ungroup(Candidate *candidate) {
    bool grouped = candidate->kernel.compiled_with != NULL;
    g_clear_pointer(&candidate->kernel.compiled_with, g_strfreev);
    FOR_EACH (step, candidate->steps)
        grouped |= cuda_ungroup(&step->candidate);
    return grouped;
}
