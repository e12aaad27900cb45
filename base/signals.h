/* Lets SIGHUP, SIGINT, SIGQUIT and SIGTERM wait until nothing would be left behind. The process
 * then dies of the signal, as its parent expects. */
#pragma once

/* For main. A signal that is ignored, as under nohup, stays so. */
void signals_install(void);

/* Between these two, a signal waits. They nest. */
void signals_defer(void);
void signals_resume(void);

/* Has a waiting signal call `stop`, which cuts the work short and must be safe in a handler. NULL
 * ends that. */
void signals_on_waiting(void (*stop)(int signal));
