/* Stored digests of what kernels gave elsewhere: on an H100, or on an interpreter of their PTX.
 * tests/data/kernel-digests/README.md says where each file comes from.
 *
 * A line has a key and a digest. The key starts with the toolkit's version, since another toolkit
 * may make other code. */
#pragma once

#include "tests/support/device.h"

/* device_run or device_run_on_gpu. */
typedef bool DeviceRun(const DeviceModule *module, const char *kernel, const Launch *launch,
                       const char **doubt, GError **error);

typedef struct {
    const char *arch, *flags;
} DeviceBuild;

/* The flags under which a GPU's digests are taken, and then NULL. */
extern const char *const recorded_flags[];

void digest_print(DeviceBuild build, const char *kernel, uint32_t digest);

typedef GHashTable StoredDigests;

/* `name` is that of a file in tests/data/kernel-digests. NULL if it is from another toolkit. */
StoredDigests *digests_read(const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredDigests, g_hash_table_unref)

/* Says whether there is one. */
bool digest_find(StoredDigests *stored, DeviceBuild build, const char *kernel, uint32_t *digest);
