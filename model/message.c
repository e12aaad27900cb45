#include "model/message.h"

#include "model/schema.h"

#define SELF Reply
RECORD(reply_type, FIELD("results", rows, Rows, &rows_type, UNLESS_ZERO),
       LIST("skipped", skipped, Omission, &skipped_type, UNLESS_ZERO),
       POINTER("gpu", gpu, Gpu, &gpu_type, OR_ABSENT), TEXT("gpu_absence", gpu_absence, OR_ABSENT));
#undef SELF

static const char *const message_kind_names[] = {[MESSAGE_PROGRESS] = "progress",
                                                 [MESSAGE_COMPILER] = "compiler",
                                                 [MESSAGE_REPLY] = "reply",
                                                 [MESSAGE_ERROR] = "error"};

#define SELF Message
RECORD(message_type, ENUM("kind", kind, MessageKind, message_kind_names, REQUIRED),
       REAL("share", share, UNLESS_ZERO), TEXT("text", text, OR_ABSENT),
       INLINE(reply, Reply, &reply_type));
#undef SELF

#define SELF JournalLine
RECORD(journal_line_type, TEXT("job", checksum, REQUIRED),
       FIELD("results", rows, Rows, &rows_type, REQUIRED));
#undef SELF
