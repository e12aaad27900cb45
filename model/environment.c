#include "model/environment.h"

#include "model/schema.h"

#define SELF Gpu
RECORD(gpu_type, INT("device", device, OR_NULL), TEXT("name", name, REQUIRED),
       TEXT("driver", driver, OR_NULL), INT("driver_api", driver_api, OR_NULL),
       INT("major", major, OR_NULL), INT("minor", minor, OR_NULL),
       INT("multiprocessors", multiprocessors, OR_NULL), INT("l2_bytes", l2_bytes, OR_NULL),
       INT("peak_clock_khz", peak_clock_khz, OR_NULL),
       INT("peak_memory_clock_khz", peak_memory_clock_khz, OR_NULL),
       INT("memory_bus_bits", memory_bus_bits, OR_NULL));
#undef SELF

#define SELF Environment
RECORD(environment_type, TEXT("ulpscope", ulpscope, OR_NULL), TEXT("date", date, OR_NULL),
       TEXT("backend", backend, OR_NULL), TEXT("toolkit", toolkit, OR_NULL),
       TEXT("arch", arch, OR_NULL), POINTER("gpu", gpu, Gpu, &gpu_type, OR_NULL),
       TEXT("cpu", cpu, OR_NULL), TEXT("cc", cc, OR_NULL), TEXT("libc", libc, OR_NULL),
       TEXT("mpfr", mpfr, OR_NULL), TEXT("profile", profile, OR_ABSENT));
#undef SELF
