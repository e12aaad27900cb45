#include "model/standing.h"

#include "model/schema.h"

#define SELF ToleranceUse
static RECORD(use_type, REAL("share", share, REQUIRED),
              POINTER("example", example, Case, &case_type, OR_ABSENT));
#undef SELF

#define SELF ToleranceOutcome
static RECORD(outcome_type, POINTER("overall", overall, ToleranceUse, &use_type, OR_NULL),
              POINTER("typical", typical, ToleranceUse, &use_type, OR_NULL, .when = for_floats),
              POINTER("beyond", beyond, InputSet, &input_set_type, OR_NULL));
#undef SELF

#define SELF ToleranceCheck
static RECORD(tolerance_check_type, TEXT("tolerance", tolerance, REQUIRED),
              INLINE(all, ToleranceOutcome, &outcome_type),
              LIST("within", within, Range, &range_type, OR_NULL, .when = for_floats),
              POINTER("added", added, ToleranceOutcome, &outcome_type, OR_ABSENT));
#undef SELF

#define SELF WaiverCheck
static RECORD(waiver_check_type, TEXT("waiver", waiver, REQUIRED), FLAG("needed", needed, OR_NULL),
              REAL("max_ulp", max_ulp, OR_NULL));
#undef SELF

static bool was_checked(const void *record, [[maybe_unused]] const Cursor *cursor) {
    const Standing *standing = record;
    return standing->exempts.known || standing->tolerances.count > 0;
}

#define SELF Standing
RECORD(standing_type,
       LIST("tolerances", tolerances, ToleranceCheck, &tolerance_check_type, OR_NULL,
            .when = was_checked),
       LIST("waivers", waivers, WaiverCheck, &waiver_check_type, OR_NULL, .when = was_checked),
       MAYBE_FLAG("exempts", exempts, OR_ABSENT));
#undef SELF
