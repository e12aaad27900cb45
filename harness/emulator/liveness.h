/* Finds which terms and registers a kernel's effects depend on. */
#pragma once

#include "harness/emulator/values.h"

/* Sets each term's `uses`, and each block's `kept`. */
void liveness_find(KernelValues *values);
