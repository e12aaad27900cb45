/* What ptxas notes about a cubin's functions, in its .nv.info sections. `nvdisasm FILE` prints
 * these with their names, which start with EIATTR. */
#pragma once

#include "harness/cubin/sections.h"

typedef enum {
    ATTRIBUTE_MAX_THREADS = 0x05,
    ATTRIBUTE_PARAM_CBANK = 0x0a,
    ATTRIBUTE_REQNTID = 0x10,
    ATTRIBUTE_FRAME_SIZE = 0x11,
    ATTRIBUTE_MIN_STACK_SIZE = 0x12,
    ATTRIBUTE_KPARAM_INFO = 0x17,
    ATTRIBUTE_COOP_GROUP_INSTR_OFFSETS = 0x28,
    ATTRIBUTE_INDIRECT_BRANCH_TARGETS = 0x34,
    ATTRIBUTE_KPARAM_INFO_V2 = 0x45
} AttributeKind;

typedef struct {
    AttributeKind kind;
    const uint8_t *bytes;
    size_t count; /* of its 32-bit words */
} CubinAttribute;

typedef LIST_OF(CubinAttribute) CubinAttributes;

/* Those with words, of the code in the section with that index; for 0, those of the module. */
bool attributes_read(CubinAttributes *attributes, const CubinFile *file, size_t owner,
                     GError **error);

static inline void attributes_clear(CubinAttributes *attributes) {
    g_free(attributes->at);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CubinAttributes, attributes_clear)

/* 0 past the last. */
uint32_t attribute_word(const CubinAttribute *attribute, size_t index);

/* From the start of the parameters. */
typedef struct {
    uint32_t offset, size;
} ParameterSpan;

/* A kernel's parameters in their order, as ParameterSpan. */
GArray *attributes_parameters(const CubinAttributes *attributes, GError **error);
