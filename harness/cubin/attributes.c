#include "harness/cubin/attributes.h"

/* An attribute starts with a byte for its format, one for its kind, and two for a small value. In
 * one format that value is the size of what follows. */
enum { HEAD_BYTES = 4, FORMAT_SIZED = 4 };

static bool read_section(CubinAttributes *attributes, const CubinSection *section, GError **error) {
    for (size_t at = 0; at + HEAD_BYTES <= section->size;) {
        const uint8_t *head = section->bytes + at;
        size_t size = head[0] == FORMAT_SIZED ? (size_t)(head[2] | head[3] << 8) : 0;
        at += HEAD_BYTES + size;
        if (at > section->size)
            return fail_damaged(error, "an attribute runs past its section");
        if (size > 0)
            LIST_ADD(*attributes,
                     (CubinAttribute){head[1], head + HEAD_BYTES, size / sizeof(uint32_t)});
    }
    return true;
}

bool attributes_read(CubinAttributes *attributes, const CubinFile *file, size_t owner,
                     GError **error) {
    FOR_EACH (section, file->sections) {
        if (section->kind == SECTION_ATTRIBUTES && section->owner == owner &&
            !read_section(attributes, section, error))
            return false;
    }
    return true;
}

uint32_t attribute_word(const CubinAttribute *attribute, size_t index) {
    uint32_t word = 0;
    if (index < attribute->count)
        memcpy(&word, attribute->bytes + index * sizeof word, sizeof word);
    return word;
}

/* The second word has the parameter's position and its offset, and the third its size. The second
 * version is for parameters of more than 4 KiB. */
GArray *attributes_parameters(const CubinAttributes *attributes, GError **error) {
    g_autoptr(GArray) spans = g_array_new(FALSE, TRUE, sizeof(ParameterSpan));
    guint count = 0;
    FOR_EACH (attribute, *attributes) {
        if (attribute->kind != ATTRIBUTE_KPARAM_INFO && attribute->kind != ATTRIBUTE_KPARAM_INFO_V2)
            continue;
        uint32_t place = attribute_word(attribute, 1);
        uint32_t size = attribute_word(attribute, 2);
        guint position = place & 0xffff;
        g_array_set_size(spans, MAX(spans->len, position + 1));
        g_array_index(spans, ParameterSpan, position) = (ParameterSpan){
            place >> 16, attribute->kind == ATTRIBUTE_KPARAM_INFO ? size >> 18 : size & 0xffff};
        count++;
    }
    if (count == spans->len)
        return g_steal_pointer(&spans);
    (void)fail_damaged(error, "a kernel's parameters are not numbered in turn");
    return NULL;
}
