#include "model/advice.h"

#include "model/schema.h"

const char *const verdict_names[VERDICTS] = {"safe", "safe-in-range", "too-close", "unsafe"};

#define VERDICT(name, member) ENUM(name, member, Verdict, verdict_names, REQUIRED)

#define SELF SpeedUp
static RECORD(speed_up_type, INLINE(ratio, Estimate, &estimate_type),
              FLAG("measurable", measurable, REQUIRED));
#undef SELF

#define SELF SpeedUps
static RECORD(speed_ups_type,
              POINTER("streaming", in[REGIME_STREAMING], SpeedUp, &speed_up_type, OR_NULL),
              POINTER("compute", in[REGIME_COMPUTE], SpeedUp, &speed_up_type, OR_NULL));
#undef SELF

#define SELF Choice
static RECORD(choice_type, TEXT("variant", variant, REQUIRED), TEXTS("flags", flags, REQUIRED),
              TEXT("source", source, REQUIRED));
#undef SELF

#define SELF AsBuilt
static RECORD(as_built_type, TEXTS("flags", flags, REQUIRED), VERDICT("verdict", verdict),
              VERDICT("torch_verdict", torch_verdict));
#undef SELF

#define SELF Advice
RECORD(advice_type, TEXT("op", op, REQUIRED), DTYPE(format), VERDICT("verdict", verdict),
       LIST("safe_ranges", safe_ranges, Range, &range_type, REQUIRED),
       TEXTS("blame", blame, OR_NULL), TEXT("tolerance", tolerance, REQUIRED),
       ENUM("evidence", evidence, Evidence, evidence_names, REQUIRED),
       FLAG("exhaustive", exhaustive, OR_NULL), VERDICT("torch_verdict", torch_verdict),
       FLAG("precise_is_wrong", precise_is_wrong, OR_NULL),
       FIELD("speed_up", speed_up, SpeedUps, &speed_ups_type, OR_NULL),
       POINTER("cheapest", cheapest, Choice, &choice_type, OR_NULL),
       POINTER("cheapest_in_range", cheapest_in_range, Choice, &choice_type, OR_NULL),
       POINTER("today", today, AsBuilt, &as_built_type, OR_NULL),
       FLAG("precise_is_beyond", precise_is_beyond, OR_NULL),
       FIELD("typical", typical, Range, &range_type, OR_ABSENT),
       ENUM("typical_source", typical_source, TypicalSource, typical_source_names, OR_ABSENT));
#undef SELF

#define SELF Recommendation
RECORD(recommendation_type, VERDICT("verdict", verdict), TEXTS("flags", flags, OR_NULL),
       TEXTS("flags_in_range", flags_in_range, OR_NULL));
#undef SELF
