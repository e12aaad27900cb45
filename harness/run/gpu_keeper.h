/* Keeps the CUDA driver open while workers come and go.
 *
 * Unless a GPU is in persistence mode, its driver shuts it down when the last client exits, and
 * takes seconds to start it for the next. The parent of workers may not be a client itself. */
#pragma once

#include <glib.h>

/* Gives a child that does nothing else, or 0 if none can be started. */
GPid gpu_keeper_start(void);

/* Does nothing for 0. */
void gpu_keeper_stop(GPid keeper);
