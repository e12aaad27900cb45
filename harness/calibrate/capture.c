#include "harness/calibrate/capture.h"

#include "base/bits.h"

#include <lzma.h>

static const char heading[] = "ulpscope-capture 1 ";

enum { MAX_TEXT = 16 << 20 };

void capture_clear(Capture *capture) {
    g_free(capture->source);
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++)
        g_free(capture->tables[function]);
    probe_digests_clear(&capture->digests);
    g_clear_pointer(&capture->stored, g_byte_array_unref);
}

size_t capture_size(SfuFunction function) {
    const SfuShape *shape = &sfu_shapes[function];
    return (size_t)shape->segments << (shape->offset_bits + (function == SFU_LG2));
}

uint32_t capture_input(SfuFunction function, uint32_t index) {
    switch (function) {
    case SFU_EX2:
        return float_bits((float)index * 0x1p-23f);
    case SFU_LG2:
        return float_bits(0.5f) + index;
    case SFU_SIN:
        /* The middle of a step of the angle in turns. */
        return float_bits((float)((index + 0.5) * 0x1p-25 / (double)bits_float(0x3e22f983)));
    case SFU_TANH: {
        int binade = tanh_binade((int)(index >> 17));
        return (uint32_t)(127 + TANH_LOWEST + binade) << 23 |
               (index - ((uint32_t)tanh_first[binade] << 17)) << (23 - tanh_bits[binade]);
    }
    default:
        return float_bits(1) + index;
    }
}

static bool append_stream(GByteArray *file, const void *data, size_t size, GError **error) {
    size_t end = file->len;
    g_byte_array_set_size(file, (guint)(end + lzma_stream_buffer_bound(size)));
    lzma_ret result =
        lzma_easy_buffer_encode(2, LZMA_CHECK_CRC64, NULL, data, size, file->data, &end, file->len);
    g_byte_array_set_size(file, (guint)end);
    return result == LZMA_OK ||
           fail(error, "cannot compress the capture (liblzma's error %d)", result);
}

static bool store_tables(Capture *capture, GError **error) {
    g_autofree char *line = g_strconcat(heading, capture->source, "\n", NULL);
    capture->stored = g_byte_array_new();
    if (!append_stream(capture->stored, line, strlen(line), error))
        return false;
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++) {
        const uint32_t *table = capture->tables[function];
        size_t size = capture_size(function);
        g_autofree uint8_t *planes = g_malloc_n(size, 4);
        for (size_t plane = 0; plane < 4; plane++)
            for (size_t i = 0; i < size; i++)
                planes[plane * size + i] =
                    (uint8_t)((table[i] - (i > 0 ? table[i - 1] : 0)) >> 8 * plane);
        if (!append_stream(capture->stored, planes, 4 * size, error))
            return false;
    }
    return true;
}

bool capture_write(Capture *capture, const char *path, GError **error) {
    if (!capture->stored && !store_tables(capture, error))
        return false;
    g_autoptr(GByteArray) file =
        g_byte_array_append(g_byte_array_new(), capture->stored->data, capture->stored->len);
    g_autofree char *digests =
        capture->digests.count > 0 ? probe_digests_format(&capture->digests) : NULL;
    return (!digests || append_stream(file, digests, strlen(digests), error)) &&
           g_file_set_contents(path, (const char *)file->data, file->len, error);
}

typedef struct {
    const uint8_t *data;
    size_t size, position;
} StreamReader;

/* Gives the next stream, of `most` bytes or fewer, with a null byte after it; or NULL. */
static char *next_stream(StreamReader *reader, size_t most, size_t *size) {
    g_autofree char *data = g_malloc0(most + 1);
    uint64_t memory_limit = 256 << 20;
    *size = 0;
    return lzma_stream_buffer_decode(&memory_limit, 0, NULL, reader->data, &reader->position,
                                     reader->size, (uint8_t *)data, size, most) == LZMA_OK
               ? g_steal_pointer(&data)
               : NULL;
}

static bool read_streams(Capture *capture, StreamReader *reader, GError **error) {
    size_t size = 0;
    g_autofree char *line = next_stream(reader, 256, &size);
    if (!line || !g_str_has_prefix(line, heading) || !g_utf8_validate(line, -1, NULL))
        return fail(error, "it does not start as a capture of format 1 does");
    capture->source = g_strndup(line + strlen(heading), strcspn(line, "\r\n") - strlen(heading));
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++) {
        size_t count = capture_size(function);
        g_autofree uint8_t *planes = (uint8_t *)next_stream(reader, 4 * count, &size);
        if (!planes || size != 4 * count)
            return fail(error, "its table of %s is damaged or cut short",
                        sfu_shapes[function].name);
        uint32_t *table = capture->tables[function] = g_new(uint32_t, count);
        for (uint32_t i = 0, sum = 0; i < count; i++) {
            for (uint32_t plane = 0; plane < 4; plane++)
                sum += (uint32_t)planes[plane * count + i] << 8 * plane;
            table[i] = sum;
        }
    }
    capture->stored =
        g_byte_array_append(g_byte_array_new(), reader->data, (guint)reader->position);
    if (reader->position == reader->size)
        return true;
    g_autofree char *digests = next_stream(reader, MAX_TEXT, &size);
    return (digests && probe_digests_parse(&capture->digests, digests)) ||
           fail(error, "its digests are damaged or cut short");
}

bool capture_read(Capture *capture, const char *path, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return false;
    StreamReader reader = {(const uint8_t *)g_mapped_file_get_contents(file),
                           g_mapped_file_get_length(file), 0};
    if (read_streams(capture, &reader, error))
        return true;
    g_prefix_error(error, "%s is not a capture that can be read: ", path);
    return false;
}
