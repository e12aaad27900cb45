/* Tells a listener when a compiler is at work, since its time is not that of the code under test.
 */
#pragma once

/* The listener receives what activity_report does. */
void activity_listen(void (*listener)(const char *compiler));

/* Names the compiler that starts now; NULL says that it has finished. */
void activity_report(const char *compiler);
