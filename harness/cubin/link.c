#include "harness/cubin/link.h"

#include "base/multiples.h"
#include "harness/cubin/fields.h"

enum {
    BANK_BYTES = 64 << 10,
    MAX_CODE_BYTES = 64 << 20,
    MAX_STATIC_SHARED_BYTES = 1 << 20,
    VARIABLE_ALIGNMENT = 256,
    DATA_ALIGNMENT = 16,
    DRIVER_SHARED_BYTES = 1024 /* from sm_90, where the code's addresses count them */
};

#define UNPLACED UINT64_MAX

/* A relocation that the kernel can reach. */
typedef struct {
    const CubinSection *section;
    const Relocation *relocation;
} Fixup;

typedef struct {
    LinkedKernel *linked;
    const CubinFile *file;
    uint64_t *starts;    /* of each section, in the code, its bank or the variables */
    uint64_t *addresses; /* of each symbol that has one apart from its section's */
    bool *reached;       /* for each symbol */
    LIST_OF(Fixup) fixups;
    uint64_t variable_bytes, shared_bytes;
    GError **error;
} Linker;

static void add_fixups(Linker *linker, const CubinSection *section, uint64_t start, uint64_t size) {
    FOR_EACH (relocation, section->relocations) {
        if (relocation->offset - start < size)
            LIST_ADD(linker->fixups, (Fixup){section, relocation});
    }
}

static bool place_code(Linker *linker, size_t index) {
    const CubinSection *section = &linker->file->sections.at[index];
    GByteArray *code = linker->linked->code;
    if (section->size == 0 || section->size % INSTRUCTION_BYTES != 0)
        return fail_damaged(linker->error, "its code is not a whole number of instructions");
    if (section->size > MAX_CODE_BYTES - code->len)
        return fail(linker->error, "the kernel has more than %d MiB of code", MAX_CODE_BYTES >> 20);
    linker->starts[index] = code->len;
    LIST_ADD(linker->linked->sections, (LinkedCode){index, code->len});
    g_byte_array_append(code, section->bytes, (guint)section->size);
    add_fixups(linker, section, 0, section->size);
    return true;
}

static bool place_constants(Linker *linker, size_t index) {
    static const uint8_t padding[DATA_ALIGNMENT];
    const CubinSection *section = &linker->file->sections.at[index];
    if (section->bank >= CONSTANT_BANKS)
        return fail_damaged(linker->error, "it has a constant bank that no GPU has");
    GByteArray **bank = &linker->linked->banks[section->bank];
    if (!*bank)
        *bank = g_byte_array_new();
    g_byte_array_append(*bank, padding, -(*bank)->len % DATA_ALIGNMENT);
    if (section->size > BANK_BYTES - (*bank)->len)
        return fail(linker->error, "constant bank %u has more than the %d KiB that a GPU has",
                    section->bank, BANK_BYTES >> 10);
    linker->starts[index] = (*bank)->len;
    g_byte_array_append(*bank, section->bytes, (guint)section->size);
    add_fixups(linker, section, 0, section->size);
    return true;
}

static bool place_variables(Linker *linker, size_t index) {
    uint64_t size = linker->file->sections.at[index].size;
    linker->starts[index] = round_up(linker->variable_bytes, VARIABLE_ALIGNMENT);
    if (size > IMAGE_MAX_VARIABLE_BYTES - linker->starts[index])
        return fail(linker->error,
                    "the file's __device__ variables take more than %d MiB, the emulator's limit",
                    IMAGE_MAX_VARIABLE_BYTES >> 20);
    linker->variable_bytes = linker->starts[index] + size;
    return true;
}

static bool place_section(Linker *linker, size_t index) {
    const CubinSection *section = &linker->file->sections.at[index];
    if (linker->starts[index] != UNPLACED)
        return true;
    switch (section->kind) {
    case SECTION_CODE:
        return place_code(linker, index);
    case SECTION_CONSTANTS:
        return place_constants(linker, index);
    case SECTION_VARIABLES:
        return place_variables(linker, index);
    default:
        return fail(linker->error, "the kernel refers to the section %s, which the emulator lacks",
                    section->name);
    }
}

/* In a relocatable file, the symbol's value is its alignment. */
static bool place_shared(Linker *linker, const CubinSymbol *symbol, uint64_t *address) {
    if (!linker->file->relocatable) {
        *address = symbol->value;
        return true;
    }
    if (symbol->value > MAX_STATIC_SHARED_BYTES || symbol->size > MAX_STATIC_SHARED_BYTES)
        return fail_damaged(linker->error, "a __shared__ variable is too large");
    *address = round_up(linker->shared_bytes, MAX(symbol->value, 1));
    linker->shared_bytes = *address + symbol->size;
    return true;
}

/* What is undefined gets its address last: a function after all code, and an extern __shared__
 * array after all static shared memory. */
static bool reach(Linker *linker, size_t index) {
    const CubinSymbol *symbol = &linker->file->symbols.at[index];
    const CubinSection *section = &linker->file->sections.at[symbol->section];
    if (linker->reached[index])
        return true;
    linker->reached[index] = true;
    if (symbol->section == 0 && g_str_has_prefix(symbol->name, ".nv.reservedSmem.")) {
        linker->addresses[index] = symbol->value;
        return true;
    }
    if (symbol->section == 0)
        return symbol->is_function || symbol->is_shared ||
               fail(linker->error,
                    "the kernel uses the variable %s, which is defined in another file",
                    symbol->name);
    if (section->kind == SECTION_SHARED)
        return place_shared(linker, symbol, &linker->addresses[index]);
    if (section->kind == SECTION_VARIABLES)
        add_fixups(linker, section, symbol->value, symbol->size ? symbol->size : section->size);
    return place_section(linker, symbol->section);
}

/* Placing what one relocation names may add more of them. */
static bool reach_all(Linker *linker) {
    for (size_t i = 0; i < linker->fixups.count; i++) {
        Fixup fixup = linker->fixups.at[i];
        const RelocationField *field = field_find(fixup.relocation->type);
        if (!field)
            return fail(linker->error,
                        "the cubin has a relocation of type %u, for %s, which the emulator does "
                        "not know",
                        fixup.relocation->type,
                        linker->file->symbols.at[fixup.relocation->symbol].name);
        if (field->bytes > fixup.section->size - fixup.relocation->offset)
            return fail_damaged(linker->error, "a relocation runs past its section");
        if (field->kind != FIELD_UNUSED && !reach(linker, fixup.relocation->symbol))
            return false;
    }
    return true;
}

static bool list_functions(Linker *linker, const CubinSymbol *kernel) {
    const CubinFile *file = linker->file;
    uint32_t next_external = linker->linked->code->len;
    for (size_t i = 0; i < file->symbols.count; i++) {
        const CubinSymbol *symbol = &file->symbols.at[i];
        const CubinSection *section = &file->sections.at[symbol->section];
        uint64_t start = linker->starts[symbol->section];
        if (!symbol->is_function || symbol == kernel)
            continue;
        if (symbol->section == 0 && linker->reached[i]) {
            linker->addresses[i] = next_external += INSTRUCTION_BYTES;
            LIST_ADD(linker->linked->functions,
                     (DeviceFunction){g_strdup(symbol->name), next_external, true});
        } else if (section->kind == SECTION_CODE && start != UNPLACED) {
            if (symbol->value >= section->size || symbol->value % INSTRUCTION_BYTES != 0)
                return fail_damaged(linker->error, "a function lies outside its section");
            LIST_ADD(
                linker->linked->functions,
                (DeviceFunction){g_strdup(symbol->name), (uint32_t)(start + symbol->value), false});
        }
    }
    return true;
}

/* A linked kernel's section counts the driver's part. Relocatable code adds that by itself. */
static bool lay_out_shared(Linker *linker, const CubinSymbol *kernel) {
    const CubinFile *file = linker->file;
    uint32_t start = file->arch >= 90 ? DRIVER_SHARED_BYTES : 0;
    for (size_t i = 0; i < file->symbols.count; i++) {
        const CubinSymbol *symbol = &file->symbols.at[i];
        if (linker->reached[i] && symbol->section == 0 && symbol->is_shared)
            linker->addresses[i] = linker->shared_bytes =
                round_up(linker->shared_bytes, DATA_ALIGNMENT);
    }
    uint64_t end = start + linker->shared_bytes;
    FOR_EACH (section, file->sections) {
        if (!file->relocatable && section->kind == SECTION_SHARED &&
            section->owner == kernel->section)
            end = MAX(end, section->size);
    }
    linker->linked->shared_start = start;
    linker->linked->shared_static_end = (uint32_t)end;
    return end <= MAX_STATIC_SHARED_BYTES ||
           fail(linker->error, "the kernel has more static shared memory than any GPU");
}

/* The zeros of a large array take no memory until they are used. */
static void fill_variables(const Linker *linker) {
    uint8_t *bytes = g_malloc0(MAX(linker->variable_bytes, 1));
    for (size_t i = 0; i < linker->file->sections.count; i++) {
        const CubinSection *section = &linker->file->sections.at[i];
        if (section->kind == SECTION_VARIABLES && section->bytes && linker->starts[i] != UNPLACED)
            memcpy(bytes + linker->starts[i], section->bytes, section->size);
    }
    linker->linked->variables = g_byte_array_new_take(bytes, linker->variable_bytes);
}

static uint8_t *contents_of(const Linker *linker, const CubinSection *section) {
    const GByteArray *whole = linker->linked->variables;
    if (section->kind == SECTION_CODE)
        whole = linker->linked->code;
    else if (section->kind == SECTION_CONSTANTS)
        whole = linker->linked->banks[section->bank];
    return whole->data + linker->starts[section - linker->file->sections.at];
}

static uint64_t address_of(const Linker *linker, size_t index, FieldKind kind) {
    const CubinSymbol *symbol = &linker->file->symbols.at[index];
    const CubinSection *section = &linker->file->sections.at[symbol->section];
    if (symbol->section == 0 || section->kind == SECTION_SHARED)
        return linker->addresses[index];
    uint64_t address = linker->starts[symbol->section] + symbol->value;
    if (section->kind == SECTION_VARIABLES)
        return IMAGE_VARIABLE_BASE + address;
    if (section->kind == SECTION_CONSTANTS && kind == FIELD_GENERIC)
        return IMAGE_CONSTANT_BASE(section->bank) + address;
    return address;
}

/* ptxas leaves zeros in the field of an instruction, so only data can hold an addend. */
static void apply(const Linker *linker, const Fixup *fixup) {
    const Relocation *relocation = fixup->relocation;
    const RelocationField *field = field_find(relocation->type);
    if (field->kind == FIELD_UNUSED)
        return;
    uint64_t addend = (uint64_t)relocation->addend;
    if (relocation->adds_contents && field->bytes == sizeof addend && fixup->section->bytes)
        memcpy(&addend, fixup->section->bytes + relocation->offset, sizeof addend);
    size_t home = linker->file->symbols.at[relocation->symbol].section;
    field_write(field, contents_of(linker, fixup->section) + relocation->offset,
                address_of(linker, relocation->symbol, field->kind) + addend,
                linker->file->sections.at[home].bank);
}

/* Code may read the kernel's own banks and the module's with no relocation to show it, so those
 * come first in each bank. */
static bool place_kernel(Linker *linker, const CubinSymbol *kernel) {
    if (kernel->value != 0)
        return fail_damaged(linker->error, "the kernel does not start its section");
    if (!place_code(linker, kernel->section))
        return false;
    for (size_t i = 0; i < linker->file->sections.count; i++) {
        const CubinSection *section = &linker->file->sections.at[i];
        if (section->kind == SECTION_CONSTANTS &&
            (section->owner == 0 || section->owner == kernel->section) &&
            !place_constants(linker, i))
            return false;
    }
    return true;
}

bool link_kernel(LinkedKernel *linked, const CubinFile *file, const CubinSymbol *kernel,
                 GError **error) {
    g_autofree uint64_t *starts = g_new(uint64_t, file->sections.count);
    g_autofree uint64_t *addresses = g_new0(uint64_t, file->symbols.count);
    g_autofree bool *reached = g_new0(bool, file->symbols.count);
    for (size_t i = 0; i < file->sections.count; i++)
        starts[i] = UNPLACED;
    Linker linker = {linked, file, starts, addresses, reached, .error = error};
    *linked = (LinkedKernel){.code = g_byte_array_new()};
    bool placed = place_kernel(&linker, kernel) && reach_all(&linker) &&
                  list_functions(&linker, kernel) && lay_out_shared(&linker, kernel);
    if (placed) {
        fill_variables(&linker);
        FOR_EACH (fixup, linker.fixups)
            apply(&linker, fixup);
    }
    g_free(linker.fixups.at);
    return placed;
}
