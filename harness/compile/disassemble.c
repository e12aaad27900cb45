#include "harness/compile/disassemble.h"

#include "base/workspace.h"
#include "harness/compile/activity.h"
#include "harness/compile/cache.h"
#include "harness/compile/tools.h"

#define INPUT_NAME "code"

/* nvdisasm reads this in about four seconds, beside which its start no longer matters. */
enum { BATCH_BYTES = 4 << 20 };

/* An image that needs nvdisasm, and the cache entry for its code. */
typedef struct {
    Image *image;
    char *entry;
} Unread;

typedef LIST_OF(Unread) UnreadList;

/* Nothing else goes into a listing, so any caches may share this folder. */
static char *entry_for(const CudaTool *nvdisasm, const char *options, const void *input,
                       size_t size, GError **error) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *identity = g_strdup_printf("%s\n%s\n", nvdisasm->version, options);
    g_checksum_update(hash, (const guchar *)identity, -1);
    g_checksum_update(hash, input, (gssize)size);
    g_autofree char *folder = cache_subdirectory("listings", error);
    return folder ? g_build_filename(folder, g_checksum_get_string(hash), NULL) : NULL;
}

static char *entry_of(const CudaTool *nvdisasm, const Image *image, GError **error) {
    g_autofree char *arch = g_strdup_printf("sm_%d", image->arch);
    return entry_for(nvdisasm, arch, image->code->data, image->code->len, error);
}

/* An entry has the origin on its first line. */
static bool take_listing(Image *image, GBytes *stored) {
    char *rest = NULL;
    uint64_t origin = g_ascii_strtoull(g_bytes_get_data(stored, NULL), &rest, 10);
    GPtrArray *lines = g_ptr_array_new();
    while (*rest == '\n') {
        char *line = rest + 1;
        rest = strchrnul(line, '\n');
        g_ptr_array_add(lines, g_strndup(line, (size_t)(rest - line)));
    }
    bool complete = lines->len == image_instruction_count(image);
    g_ptr_array_add(lines, NULL);
    g_auto(GStrv) listing = (GStrv)g_ptr_array_free(lines, FALSE);
    if (complete) {
        image->listing = g_steal_pointer(&listing);
        image->origin = (uint32_t)origin;
    }
    return complete;
}

static bool read_from_cache(const Unread *unread) {
    g_autoptr(GBytes) stored = cache_read(unread->entry, "");
    return stored && take_listing(unread->image, stored);
}

/* Moves on to the next line that has an instruction, and appends that if it is at the address. */
static bool copy_instruction(GString *listing, const char **output, uint32_t address) {
    const char *comment = strchr(*output, '/');
    char *text = NULL;
    if (!comment || comment[1] != '*' || g_ascii_strtoull(comment + 2, &text, 16) != address ||
        strncmp(text, "*/", 2) != 0)
        return false;
    text += 2 + strspn(text + 2, " \t");
    *output = strchrnul(text, '\n');
    g_string_append_len(g_string_append_c(listing, '\n'), text, *output - text);
    return true;
}

static bool share_out(UnreadList batch, const char *output, GError **error) {
    uint32_t address = 0;
    FOR_EACH (unread, batch) {
        g_autoptr(GString) listing = g_string_new(NULL);
        g_string_printf(listing, "%u", address);
        for (size_t i = 0; i < image_instruction_count(unread->image); i++) {
            if (!copy_instruction(listing, &output, address))
                return fail_as(ERROR_REFUSED, error, "it prints nothing for instruction %zu", i);
            address += INSTRUCTION_BYTES;
        }
        g_autoptr(GBytes) stored = g_bytes_new_static(listing->str, listing->len);
        if (!unread->image->listing)
            take_listing(unread->image, stored);
        if (!cache_write(unread->entry, "", stored, error))
            return false;
    }
    return true;
}

/* From sm_90 each architecture has a form with an `a`, which has all of its instructions. An
 * nvdisasm may know only the plain one. */
static char *target_for(const CudaTool *nvdisasm, Workspace *workspace, int arch, GError **error) {
    g_autofree char *help = NULL;
    if (!workspace_run(workspace, (const char *const[]){nvdisasm->path, "--help", NULL}, &help,
                       NULL, error))
        return NULL;
    for (const char *const *suffix = (const char *const[]){"a", "", NULL}; *suffix; suffix++) {
        g_autofree char *quoted = g_strdup_printf("'SM%d%s'", arch, *suffix);
        if (strstr(help, quoted))
            return g_strndup(quoted + 1, strlen(quoted) - 2);
    }
    error_set(error,
              "%s, version %s, cannot read code for sm_%d; put one that can on the PATH, or name "
              "it in ULPSCOPE_NVDISASM",
              nvdisasm->path, nvdisasm->version, arch);
    return NULL;
}

static bool run_on(Workspace *workspace, const char *const *command, const void *input, size_t size,
                   char **output, GError **error) {
    g_autofree char *path = g_build_filename(workspace->folder, INPUT_NAME, NULL);
    activity_report("nvdisasm");
    bool ran = g_file_set_contents_full(path, input, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                        error) &&
               workspace_run(workspace, command, output, NULL, error);
    activity_report(NULL);
    return ran;
}

static bool run_nvdisasm(const CudaTool *nvdisasm, UnreadList batch, GError **error) {
    g_autoptr(Workspace) workspace = workspace_new(error);
    g_autofree char *target =
        workspace ? target_for(nvdisasm, workspace, batch.at->image->arch, error) : NULL;
    if (!target)
        return false;
    g_autoptr(GByteArray) code = g_byte_array_new();
    FOR_EACH (unread, batch)
        g_byte_array_append(code, unread->image->code->data, unread->image->code->len);
    g_autofree char *output = NULL;
    const char *const command[] = {nvdisasm->path, "--binary", target, INPUT_NAME, NULL};
    return run_on(workspace, command, code->data, code->len, &output, error) &&
           share_out(batch, output, error);
}

/* One bad instruction makes nvdisasm print nothing, so a batch that it refuses is halved. Only the
 * first failure is kept. */
static void read_batch(const CudaTool *nvdisasm, UnreadList batch, GError **first) {
    g_autoptr(GError) failure = NULL;
    if (run_nvdisasm(nvdisasm, batch, &failure))
        return;
    bool refused = g_error_matches(failure, ERROR_DOMAIN, ERROR_REFUSED);
    if (refused && batch.count > 1) {
        size_t half = batch.count / 2;
        read_batch(nvdisasm, (UnreadList){batch.at, half}, first);
        read_batch(nvdisasm, (UnreadList){batch.at + half, batch.count - half}, first);
        return;
    }
    if (refused)
        g_prefix_error(&failure,
                       "nvdisasm %s cannot read the machine code of %s: ", nvdisasm->version,
                       batch.at->image->name);
    if (!*first)
        *first = g_steal_pointer(&failure);
}

static int compare_unread(const void *a, const void *b) {
    const Unread *one = a;
    const Unread *other = b;
    if (one->image->arch != other->image->arch)
        return one->image->arch - other->image->arch;
    return strcmp(one->entry, other->entry);
}

/* Images with the same code are read once, and the rest of them find it in the cache. */
static void read_all(const CudaTool *nvdisasm, UnreadList all, GError **first) {
    g_autofree Unread *members = g_new(Unread, all.count);
    UnreadList batch = {members, 0};
    size_t bytes = 0;
    qsort(all.at, all.count, sizeof *all.at, compare_unread);
    for (size_t i = 0; i < all.count; i++) {
        const Image *image = all.at[i].image;
        if (i == 0 || compare_unread(&all.at[i - 1], &all.at[i]) != 0) {
            batch.at[batch.count++] = all.at[i];
            bytes += image->code->len;
        }
        bool last = i + 1 == all.count || all.at[i + 1].image->arch != image->arch;
        if (batch.count > 0 && (last || bytes >= BATCH_BYTES)) {
            read_batch(nvdisasm, batch, first);
            batch.count = bytes = 0;
        }
    }
    FOR_EACH (unread, all) {
        if (!unread->image->listing && !read_from_cache(unread) && !*first)
            error_set(first, "the cache entry %s vanished while it was in use", unread->entry);
    }
}

bool disassemble_from_cache(Image *image) {
    const CudaTool *nvdisasm = tool_nvdisasm(NULL);
    g_autofree char *entry = nvdisasm ? entry_of(nvdisasm, image, NULL) : NULL;
    return image->listing || (entry && read_from_cache(&(Unread){image, entry}));
}

bool disassemble(Image *const *images, size_t count, GError **error) {
    const CudaTool *nvdisasm = tool_nvdisasm(error);
    if (!nvdisasm)
        return false;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    g_autofree Unread *members = g_new(Unread, count);
    UnreadList missing = {members, 0};
    for (size_t i = 0; i < count; i++) {
        Unread unread = {images[i], entry_of(nvdisasm, images[i], error)};
        if (!unread.entry)
            return false;
        g_ptr_array_add(entries, unread.entry);
        if (!unread.image->listing && !read_from_cache(&unread))
            missing.at[missing.count++] = unread;
    }
    GError *first = NULL;
    if (missing.count > 0)
        read_all(nvdisasm, missing, &first);
    if (first)
        g_propagate_error(error, first);
    return first == NULL;
}

char *disassemble_with_lines(GBytes *cubin, const char *symbols, bool of_ptx, GError **error) {
    const CudaTool *nvdisasm = tool_nvdisasm(error);
    if (!nvdisasm)
        return NULL;
    const char *lines = of_ptx ? "--print-line-info-ptx" : "--print-line-info-inline";
    const char *const command[] = {nvdisasm->path,          "--print-code", "--no-dataflow", lines,
                                   "--cuda-function-index", symbols,        INPUT_NAME,      NULL};
    size_t size = 0;
    const void *bytes = g_bytes_get_data(cubin, &size);
    g_autofree char *options = g_strjoinv(" ", (char **)command + 1);
    g_autofree char *entry = entry_for(nvdisasm, options, bytes, size, error);
    if (!entry)
        return NULL;
    g_autoptr(GBytes) stored = cache_read(entry, "");
    if (stored)
        return g_strdup(g_bytes_get_data(stored, NULL));
    g_autoptr(Workspace) workspace = workspace_new(error);
    g_autofree char *output = NULL;
    if (!workspace || !run_on(workspace, command, bytes, size, &output, error))
        return NULL;
    stored = g_bytes_new_static(output, strlen(output));
    return cache_write(entry, "", stored, error) ? g_steal_pointer(&output) : NULL;
}
