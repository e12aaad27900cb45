#include "model/row.h"

#include "base/fast_math.h"
#include "base/strings.h"
#include "model/schema.h"
#include "model/tally.h"

const char *const evidence_names[EVIDENCES] = {"gpu", "cpu", "emulated", "estimated"};

bool row_displaces(const Row *row, const Row *before) {
    return row && before && before->own.value && row->own.known && !row->own.value;
}

GStrv row_fast_math_flags(const Row *row) {
    GStrv found = g_new0(char *, 1);
    for (char **flag = row->flags; flag && *flag; flag++)
        if (flag_is_fast_math(*flag))
            strings_take(&found, g_strdup(*flag));
    return found;
}

Row *rows_find(const Rows *rows, const RowKey *like, const char *variant) {
    FOR_EACH (row, *rows)
        if (row_key_same_op(&row->key, like) && g_str_equal(row->key.variant, variant))
            return row;
    return NULL;
}

Row *rows_variant(const Rows *rows, const char *variant) {
    return rows->count > 0 ? rows_find(rows, &rows->at[0].key, variant) : NULL;
}

bool rows_repeat(const Rows *rows, const Row *row) {
    if (!row->same_as)
        return false;
    for (size_t i = 0; i < rows->count && &rows->at[i] != row; i++)
        if (row->code && g_strcmp0(rows->at[i].code, row->code) == 0)
            return true;
    return rows_variant(rows, row->same_as) != NULL;
}

Groups rows_by_op(const Rows *rows) {
    Groups groups = {0};
    FOR_EACH (row, *rows) {
        if (groups.count == 0 || !row_key_same_op(&row[-1].key, &row->key))
            LIST_ADD(groups, {row, 0});
        groups.at[groups.count - 1].count++;
    }
    return groups;
}

#define SELF RowKey
RECORD(row_key_type, TEXT("op", op, REQUIRED), DTYPE(format), TEXT("variant", variant, REQUIRED));
#undef SELF

const Type parameter_values_type = {
    sizeof(ParameterValues), METHODS_OF(schema_dictionary), .of = &hex_real_type};

static bool check_row(void *record, Cursor *cursor) {
    const Row *row = record;
    return row->arity <= MAX_ARITY ||
           schema_reject(cursor, "has more than %d arguments", MAX_ARITY);
}

#define SELF Row
CHECKED_RECORD(row_type, check_row, INLINE(key, RowKey, &row_key_type),
               ENUM("evidence", evidence, Evidence, evidence_names, REQUIRED),
               TEXT("estimated_because", estimated_because, OR_NULL),
               TEXT("same_as", same_as, OR_NULL), TEXT("code", code, OR_ABSENT),
               INT("arguments", arity, UNLESS_ZERO), TEXT("math", math, REQUIRED),
               TEXT("source", source, REQUIRED), TEXT("kernel", kernel, OR_ABSENT),
               TEXT("args", args, OR_ABSENT), TEXT("block", block, OR_ABSENT),
               TEXT("shared", shared, OR_ABSENT), TEXTS("include", include, OR_ABSENT),
               TEXTS("flags", flags, OR_NULL), TEXT("compiler", compiler, OR_NULL),
               TEXT("arch", arch, OR_NULL), FLAG("native", native, OR_NULL),
               FIELD("params", params, ParameterValues, &parameter_values_type, OR_NULL),
               FIELD("typical", typical, Range, &range_type, OR_NULL),
               ENUM("typical_source", typical_source, TypicalSource, typical_source_names,
                    OR_ABSENT),
               MAYBE_FLAG("own", own, OR_ABSENT), TEXTS("warnings", warnings, OR_ABSENT),
               INLINE(accuracy, Accuracy, &accuracy_type),
               POINTER("tally", tally, Tally, &stored_tally_type, OR_ABSENT),
               INLINE(standing, Standing, &standing_type), INLINE(cost, Cost, &cost_type),
               TEXT("hard", hard, OR_ABSENT));
#undef SELF

const Type rows_type = {sizeof(Rows), METHODS_OF(schema_list), .of = &row_type};
