#include "model/listing.h"

#include "model/schema.h"

#define SELF ListedOp
static RECORD(listed_op_type, TEXT("name", name, REQUIRED), TEXTS("groups", groups, REQUIRED),
              TEXTS("dtypes", dtypes, REQUIRED), TEXTS("aliases", aliases, REQUIRED),
              TEXT("math", math, REQUIRED_OR_NULL), TEXT("param", param, REQUIRED_OR_NULL));
#undef SELF

#define SELF Listing
RECORD(listing_type, LIST("ops", ops, ListedOp, &listed_op_type, REQUIRED));
#undef SELF
