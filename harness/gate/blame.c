#include "harness/gate/blame.h"

#include "base/strings.h"

static const struct {
    const char *name, *with, *without;
} fast_math_parts[] = {{"ftz", "ftz", "precise"},
                       {"prec-div", "substitution-div", "substitution"},
                       {"prec-sqrt", "fast-sqrt", "precise"},
                       {"substitution", "substitution", "precise"}};

/* The inputs that precise passes and this row does not, or NULL. */
static const InputSet *added_failures(const Row *row) {
    const ToleranceCheck *check = standing_tolerance(&row->standing, TOLERANCE_CHOSEN);
    return check && check->added ? check->added->beyond : NULL;
}

/* Whether adding a part to `without` breaks the tolerance. If that is broken already, any change
 * moves some inputs across its edge, so it takes more faults, or a tenth more inputs. */
static bool worsens(const Row *with, const Row *without) {
    const InputSet *after = added_failures(with);
    const InputSet *before = added_failures(without);
    if (!after)
        return false;
    return !before ||
           accuracy_count_faults(&with->accuracy) > accuracy_count_faults(&without->accuracy) ||
           (double)after->count > 1.1 * (double)before->count;
}

static bool changes_a_result(const Row *with, const Row *without) {
    return with->accuracy.digest.value != without->accuracy.digest.value;
}

static void add_parts(GStrv *names, const Rows *rows, bool (*test)(const Row *, const Row *)) {
    for (size_t i = 0; i < G_N_ELEMENTS(fast_math_parts); i++)
        if (test(rows_variant(rows, fast_math_parts[i].with),
                 rows_variant(rows, fast_math_parts[i].without)))
            strings_take(names, g_strdup(fast_math_parts[i].name));
}

GStrv blame_fast_math(const Rows *rows) {
    GStrv names = g_new0(char *, 1);
    if (!worsens(rows_variant(rows, "fast-math"), rows_variant(rows, "precise")))
        return names;
    add_parts(&names, rows, worsens);
    if (!names[0])
        add_parts(&names, rows, changes_a_result);
    return names;
}
