/* The CUDA driver API, loaded with dlopen, and the devices that it finds. */
#pragma once

#include "base/library.h"
#include "model/environment.h"

#include <cuda.h>

/* Since CUDA 12.8 the header renames this to a _v2 that older drivers lack. All have the first. */
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);
#endif

// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) \
    X(cuFuncSetAttribute) X(cuLaunchKernel) \
    X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemAllocHost) X(cuMemFreeHost) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) X(cuEventElapsedTime)
// clang-format on

typedef struct {
    DRIVER_FUNCTIONS(LIBRARY_MEMBER)
} Driver;

/* Valid once driver_count_devices has found a device. */
extern Driver driver;

/* Keeps an error that is already set, so that clean-up can go on after a failure. */
bool driver_check(CUresult result, const char *function, GError **error);

/* Calls a driver function, and says whether it succeeded. */
#define CUDA(error, function, ...) driver_check(driver.function(__VA_ARGS__), #function, error)

/* A machine without a driver or a device has a count of 0, and `absence` says which it lacks. A
 * driver that is there but does not work is an error. This starts the driver, which is then of no
 * use in any child that the process forks. */
bool driver_count_devices(int *count, const char **absence, GError **error);

/* Fills an empty Gpu, which the caller clears whether or not this succeeds. */
bool driver_describe_device(int index, Gpu *gpu, GError **error);
