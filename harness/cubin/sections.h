/* The sections, symbols and relocations of a cubin, read with libelf. Every index in them has been
 * checked, so the rest of this folder need not distrust the file. */
#pragma once

#include "base/error.h"
#include "base/list.h"

#include <libelf.h>
#include <stdint.h>

typedef enum {
    SECTION_OTHER,
    SECTION_CODE,
    SECTION_CONSTANTS,
    SECTION_VARIABLES,
    SECTION_SHARED,
    SECTION_ATTRIBUTES,
    SECTION_COMPATIBILITY
} SectionKind;

typedef struct {
    uint64_t offset;
    uint32_t type;
    uint32_t symbol;
    int64_t addend;
    bool adds_contents; /* the addend is what stands in the place */
} Relocation;

typedef struct {
    const char *name;
    SectionKind kind;
    const uint8_t *bytes; /* null where it is all zeros, and for SECTION_OTHER */
    uint64_t size;
    unsigned bank; /* of constants */
    size_t owner;  /* the index of the code that it belongs to, or 0 if it is the module's */
    LIST_OF(Relocation) relocations;
} CubinSection;

typedef struct {
    const char *name;
    size_t section; /* 0 if it is undefined */
    uint64_t value, size;
    bool is_function, is_kernel;
    bool is_shared; /* only marked in a relocatable file */
} CubinSymbol;

typedef struct {
    GBytes *bytes;
    Elf *elf;
    int arch;
    bool newer_flags; /* the header's flags are laid out as they have been since sm_100 came */
    bool relocatable; /* as from -rdc=true, before the device link */
    LIST_OF(CubinSection) sections;
    LIST_OF(CubinSymbol) symbols;
} CubinFile;

/* Whether or not this succeeds, cubin_file_clear must follow. */
bool cubin_file_read(CubinFile *file, GBytes *bytes, GError **error);
void cubin_file_clear(CubinFile *file);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CubinFile, cubin_file_clear)

const CubinSymbol *cubin_file_kernel(const CubinFile *file, const char *name, GError **error);

#define fail_damaged(error, what) fail(error, "the cubin is damaged: %s", what)
