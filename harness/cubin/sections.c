#include "harness/cubin/sections.h"

#include <gelf.h>

/* In a symbol's st_other. */
enum { MARK_KERNEL = 0x10, MARK_SPACE = 0xe0, MARK_SHARED = 0x40 };

static bool fail_in_libelf(GError **error) {
    return fail_damaged(error, elf_errmsg(-1));
}

static bool read_header(CubinFile *file, GError **error) {
    static const uint8_t fatbin_magic[] = {0x50, 0xed, 0x55, 0xba};
    size_t size = 0;
    const void *bytes = g_bytes_get_data(file->bytes, &size);
    if (size >= sizeof fatbin_magic && memcmp(bytes, fatbin_magic, sizeof fatbin_magic) == 0)
        return fail(error, "this is a fatbin, not a cubin; build it with `nvcc -cubin`, or take "
                           "its cubins out with `cuobjdump -xelf all`");
    if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return fail(error, "this is not a cubin; `nvcc -cubin` makes one");
    elf_version(EV_CURRENT);
    file->elf = elf_memory((char *)bytes, size);
    GElf_Ehdr header;
    if (!file->elf || !gelf_getehdr(file->elf, &header))
        return fail_damaged(error, "its header is incomplete");
    if (header.e_machine != EM_CUDA)
        return fail(error, "this is code for a host, not a cubin; build it with `nvcc -cubin`, or "
                           "take its cubins out with `cuobjdump -xelf all`");
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return fail(error, "the cubin is not for 64-bit addresses");
    /* The OS ABI that came with sm_100 moved the architecture to the flags' second byte. */
    enum { FIRST_CUDA_OS_ABI = 0x33 };
    file->newer_flags = header.e_ident[EI_OSABI] != FIRST_CUDA_OS_ABI;
    file->arch = (int)(header.e_flags >> (file->newer_flags ? 8 : 0) & 0xff);
    file->relocatable = header.e_type == ET_REL;
    return file->arch >= 10 || fail_damaged(error, "it names no architecture");
}

/* A relocatable file gives these types of its own, so only the names are the same in all. */
static SectionKind kind_of(const char *name, bool *has_bytes) {
    static const struct {
        const char *prefix;
        SectionKind kind;
        bool has_bytes;
    } kinds[] = {{".text.", SECTION_CODE, true},
                 {".nv.constant", SECTION_CONSTANTS, true},
                 {".nv.global.init", SECTION_VARIABLES, true},
                 {".nv.global", SECTION_VARIABLES, false},
                 {".nv.shared", SECTION_SHARED, false},
                 {".nv_debug.shared", SECTION_SHARED, false},
                 {".nv.info", SECTION_ATTRIBUTES, true},
                 {".nv.compat", SECTION_COMPATIBILITY, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_has_prefix(name, kinds[i].prefix)) {
            *has_bytes = kinds[i].has_bytes;
            return kinds[i].kind;
        }
    }
    return SECTION_OTHER;
}

static bool read_section(CubinFile *file, size_t index, size_t names, GError **error) {
    Elf_Scn *source = elf_getscn(file->elf, index);
    GElf_Shdr header;
    if (!gelf_getshdr(source, &header))
        return fail_in_libelf(error);
    CubinSection *section = LIST_NEW(file->sections);
    section->name = elf_strptr(file->elf, names, header.sh_name);
    if (!section->name)
        return fail_damaged(error, "a section has no name");
    bool has_bytes = false;
    section->kind = index > 0 ? kind_of(section->name, &has_bytes) : SECTION_OTHER;
    section->size = header.sh_size;
    section->owner = section->kind == SECTION_CODE ? index : header.sh_info;
    if (section->kind == SECTION_CONSTANTS)
        section->bank =
            (unsigned)g_ascii_strtoull(section->name + strlen(".nv.constant"), NULL, 10);
    if (!has_bytes || section->size == 0)
        return true;
    const Elf_Data *data = elf_rawdata(source, NULL);
    if (!data || !data->d_buf || data->d_size != section->size)
        return fail_damaged(error, "a section lies outside the file");
    section->bytes = data->d_buf;
    return true;
}

static bool read_symbols(CubinFile *file, Elf_Data *table, const GElf_Shdr *header,
                         GError **error) {
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table, i, &entry); i++) {
        const char *name = elf_strptr(file->elf, header->sh_link, entry.st_name);
        size_t section = entry.st_shndx == SHN_ABS ? 0 : entry.st_shndx;
        if (!name || section >= file->sections.count)
            return fail_damaged(error, "a symbol has no name or no section");
        bool is_function = GELF_ST_TYPE(entry.st_info) == STT_FUNC;
        LIST_ADD(file->symbols,
                 (CubinSymbol){.name = name,
                               .section = section,
                               .value = entry.st_value,
                               .size = entry.st_size,
                               .is_function = is_function,
                               .is_kernel = is_function && (entry.st_other & MARK_KERNEL),
                               .is_shared = (entry.st_other & MARK_SPACE) == MARK_SHARED});
    }
    return true;
}

static bool read_relocation(Elf_Data *table, int index, GElf_Rela *entry) {
    if (table->d_type == ELF_T_RELA)
        return gelf_getrela(table, index, entry) != NULL;
    GElf_Rel plain;
    if (!gelf_getrel(table, index, &plain))
        return false;
    *entry = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static bool read_relocations(CubinFile *file, Elf_Data *table, const GElf_Shdr *header,
                             GError **error) {
    if (header->sh_info >= file->sections.count)
        return fail_damaged(error, "some relocations have no section");
    CubinSection *section = &file->sections.at[header->sh_info];
    GElf_Rela entry;
    for (int i = 0; section->kind != SECTION_OTHER && read_relocation(table, i, &entry); i++) {
        if (GELF_R_SYM(entry.r_info) >= file->symbols.count || entry.r_offset >= section->size)
            return fail_damaged(error, "a relocation has no symbol or no place");
        LIST_ADD(section->relocations,
                 (Relocation){entry.r_offset, (uint32_t)GELF_R_TYPE(entry.r_info),
                              (uint32_t)GELF_R_SYM(entry.r_info), entry.r_addend,
                              header->sh_type == SHT_REL});
    }
    return true;
}

typedef bool TableReader(CubinFile *file, Elf_Data *table, const GElf_Shdr *header, GError **error);

static bool read_tables(CubinFile *file, uint32_t type, TableReader *reader, GError **error) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != type || header.sh_size == 0)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        if (!table)
            return fail_in_libelf(error);
        if (!reader(file, table, &header, error))
            return false;
    }
    return true;
}

bool cubin_file_read(CubinFile *file, GBytes *bytes, GError **error) {
    *file = (CubinFile){.bytes = g_bytes_ref(bytes)};
    size_t count = 0;
    size_t names = 0;
    if (!read_header(file, error))
        return false;
    if (elf_getshdrnum(file->elf, &count) != 0 || elf_getshdrstrndx(file->elf, &names) != 0 ||
        count == 0)
        return fail_damaged(error, "its table of sections is missing");
    for (size_t i = 0; i < count; i++)
        if (!read_section(file, i, names, error))
            return false;
    return read_tables(file, SHT_SYMTAB, read_symbols, error) &&
           read_tables(file, SHT_REL, read_relocations, error) &&
           read_tables(file, SHT_RELA, read_relocations, error);
}

void cubin_file_clear(CubinFile *file) {
    FOR_EACH (section, file->sections)
        g_free(section->relocations.at);
    g_free(file->sections.at);
    g_free(file->symbols.at);
    elf_end(file->elf);
    g_bytes_unref(file->bytes);
    *file = (CubinFile){0};
}

const CubinSymbol *cubin_file_kernel(const CubinFile *file, const char *name, GError **error) {
    FOR_EACH (symbol, file->symbols) {
        if (symbol->is_kernel && file->sections.at[symbol->section].kind == SECTION_CODE &&
            g_str_equal(symbol->name, name))
            return symbol;
    }
    error_set(error, "the cubin has no kernel named '%s'", name);
    return NULL;
}
