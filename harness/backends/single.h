/* Chooses the backend for a single piece of code: any candidate but a chain. */
#pragma once

#include "harness/backends/kernel.h"

const Backend *single_backend(const Candidate *candidate, const Target *target);
