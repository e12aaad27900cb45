#include "harness/compile/activity.h"

static void (*current_listener)(const char *compiler);

void activity_listen(void (*listener)(const char *compiler)) {
    current_listener = listener;
}

void activity_report(const char *compiler) {
    if (current_listener)
        current_listener(compiler);
}
