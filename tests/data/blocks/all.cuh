// All the kernels of this folder, as one module.
#include "atomics.cuh"
#include "floats.cuh"
#include "language.cuh"
#include "shared.cuh"
#include "warps.cuh"
