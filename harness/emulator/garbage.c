#include "harness/emulator/garbage.h"

#include "harness/emulator/grid.h"

/* The first is rare in real data. The others fill a float with 0, with huge numbers of both signs
 * and with NaN, so that sums, minima and maxima all notice one of them. */
static const uint8_t garbages[] = {0xa5, 0x00, 0x7b, 0xfb, 0xff};

static size_t written_size(const Launch *launch, const Buffer *buffer) {
    return buffer->writable ? buffer->size * (launch->repeats + 1) : 0;
}

/* The writable buffers, end to end. */
static GByteArray *snapshot(const Launch *launch) {
    GByteArray *bytes = g_byte_array_new();
    for (size_t i = 0; i < launch->buffer_count; i++)
        g_byte_array_append(bytes, launch->buffers[i].data,
                            (guint)written_size(launch, &launch->buffers[i]));
    return bytes;
}

static void restore(const Launch *launch, const GByteArray *bytes) {
    size_t done = 0;
    for (size_t i = 0; i < launch->buffer_count; i++) {
        size_t size = written_size(launch, &launch->buffers[i]);
        if (size > 0)
            memcpy(launch->buffers[i].data, bytes->data + done, size);
        done += size;
    }
}

/* `expected` is what the first run left, or null if that failed. */
static bool garbage_matters(Machine *machine, const GByteArray *before,
                            const GByteArray *expected) {
    const Launch *launch = machine->launch;
    for (size_t i = 1; i < G_N_ELEMENTS(garbages); i++) {
        restore(launch, before);
        bool ran = grid_run(machine, garbages[i]);
        if (ran != (expected != NULL))
            return true;
        g_autoptr(GByteArray) after = snapshot(launch);
        if (ran && after->len > 0 && memcmp(after->data, expected->data, after->len) != 0)
            return true;
    }
    return false;
}

/* A launch that only counts instructions has no results. */
bool garbage_run(Machine *machine) {
    const Launch *launch = machine->launch;
    const Image *image = machine->program->image;
    bool has_shared = image->shared_static_end > image->shared_start || launch->shared_bytes > 0;
    if (launch->executions || (!has_shared && machine->stack_size == 0))
        return grid_run(machine, garbages[0]);
    g_autoptr(GByteArray) before = snapshot(launch);
    machine->unwritten = (UnwrittenRead){};
    bool ran = grid_run(machine, garbages[0]);
    UnwrittenRead read = machine->unwritten;
    if (!read.space)
        return ran;

    g_autoptr(GByteArray) after = ran ? snapshot(launch) : NULL;
    Culprit culprit = machine->culprit;
    GError **error = g_steal_pointer(&machine->error);
    bool matters = garbage_matters(machine, before, after);
    machine->error = error;
    machine->culprit = culprit;
    if (!matters)
        return ran;
    g_clear_error(error);
    machine->culprit.other = NO_ADDRESS;
    memcpy(machine->block_place, read.block_place, sizeof read.block_place);
    return fail_at(machine, read.instruction,
                   "thread %s of block %s reads %s memory that nobody wrote",
                   machine_thread_name(machine, read.thread).text, machine_block_name(machine).text,
                   read.space);
}
