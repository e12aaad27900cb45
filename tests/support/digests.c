#include "tests/support/digests.h"

#include "harness/compile/toolkit.h"
#include "tests/support/support.h"

#include <lzma.h>

enum { MAX_FILE_BYTES = 2 << 20 };

const char *const recorded_flags[] = {"--fmad=false", "--fmad=true", "--use_fast_math", NULL};

static char *version_prefix(void) {
    g_autoptr(GError) error = NULL;
    const Toolkit *toolkit = toolkit_open(&error);
    assert_no_error(error);
    return g_strdup_printf("%d.%d ", toolkit->major, toolkit->minor);
}

static char *key_of(DeviceBuild build, const char *kernel) {
    g_autofree char *prefix = version_prefix();
    return g_strdup_printf("%s%s %s %s", prefix, build.arch, build.flags, kernel);
}

void digest_print(DeviceBuild build, const char *kernel, uint32_t digest) {
    g_autofree char *key = key_of(build, kernel);
    printf("%s %08x\n", key, digest);
}

static char *read_compressed(const char *path) {
    g_autofree char *packed = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(path, &packed, &size, NULL));
    char *text = g_malloc0(MAX_FILE_BYTES + 1);
    assert_int_equal(lzma_stream_buffer_decode(&(uint64_t){UINT64_MAX}, 0, NULL, (uint8_t *)packed,
                                               &(size_t){0}, size, (uint8_t *)text, &(size_t){0},
                                               MAX_FILE_BYTES),
                     LZMA_OK);
    return text;
}

StoredDigests *digests_read(const char *name) {
    g_autofree char *path = g_build_filename(SOURCE_ROOT, "tests/data/kernel-digests", name, NULL);
    g_autofree char *text = read_compressed(path);
    g_autofree char *prefix = version_prefix();
    if (!g_str_has_prefix(text, prefix))
        return NULL;
    StoredDigests *stored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char *rest = g_strchomp(text); rest;) {
        char *line = strsep(&rest, "\n");
        char *space = strrchr(line, ' ');
        assert_non_null(space);
        g_hash_table_insert(stored, g_strndup(line, (size_t)(space - line)),
                            GUINT_TO_POINTER(g_ascii_strtoull(space, NULL, 16)));
    }
    return stored;
}

bool digest_find(StoredDigests *stored, DeviceBuild build, const char *kernel, uint32_t *digest) {
    g_autofree char *key = key_of(build, kernel);
    void *value = NULL;
    bool found = g_hash_table_lookup_extended(stored, key, NULL, &value);
    *digest = GPOINTER_TO_UINT(value);
    return found;
}
