/* The GPU backend. Each queue has a stream and pinned buffers of its own, so that copies and
 * kernels run while the host judges. A context is current per thread, so every entry sets it. */
#pragma once

#include "harness/backends/gpu_launch.h"
#include "harness/backends/kernel.h"

/* The state of its kernels is a GpuKernel. */
extern const Backend gpu_backend;
