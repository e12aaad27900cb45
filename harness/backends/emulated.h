/* The emulator backend: NVRTC's PTX, run on the CPU. Its cost is a count, never a time. */
#pragma once

#include "harness/backends/kernel.h"

extern const Backend emulator_backend;
