#include "harness/backends/constants.h"

#include "base/bits.h"
#include "harness/cubin/sass.h"

#include <elf.h>

static void add_value(GArray *ordinals, const Format *format, double value) {
    uint64_t ordinal = format_ordinal(format, value);
    g_array_append_val(ordinals, ordinal);
}

/* An integer may be a value, or the bits of one: code also compares floats by their bits, and the
 * upper half of a double's. */
static void add_integer(GArray *ordinals, const Format *format, uint64_t integer) {
    uint64_t bits = integer & format_last_ordinal(format);
    if (format_is_float(format) && format->size == sizeof(double) && bits <= UINT32_MAX)
        bits <<= 32;
    uint64_t ordinal = format_bits_to_ordinal(format, bits);
    g_array_append_val(ordinals, ordinal);
}

static void add_token(GArray *ordinals, const Format *format, const char *token) {
    if (!g_ascii_isdigit(token[*token == '-']))
        return;
    char prefix = *token == '0' ? g_ascii_tolower(token[1]) : '\0';
    if (prefix == 'f')
        add_value(ordinals, format, (double)bits_float((uint32_t)strtoul(token + 2, NULL, 16)));
    else if (prefix == 'd')
        add_value(ordinals, format, bits_double(strtoull(token + 2, NULL, 16)));
    else
        add_integer(ordinals, format, strtoull(token, NULL, 0));
}

void constants_of_ptx(GArray *ordinals, const Format *format, const Module *module,
                      const char *entry) {
    PtxCursor cursor = {(char *const *)module->tokens->pdata, NULL};
    while (!cursor_at_end(&cursor)) {
        const char *token = cursor_next(&cursor);
        if (g_str_equal(token, ".entry") && !g_str_equal(cursor_peek(&cursor), entry))
            cursor_skip_statement(&cursor);
        else
            add_token(ordinals, format, token);
    }
}

static void add_table(GArray *ordinals, const Format *format, const void *data, size_t size) {
    for (size_t at = 0; at < size / sizeof(float); at++)
        add_value(ordinals, format, (double)((const float *)data)[at]);
    for (size_t at = 0; at < size / sizeof(double); at++)
        add_value(ordinals, format, ((const double *)data)[at]);
}

/* The assembler also uses multiply-adds of zero to fill a register. */
static bool moves_immediate(const SassInstruction *instruction) {
    const char *opcode = instruction->opcode;
    const SassOperand *operands = instruction->operands;
    if (instruction->operand_count < 2 || operands[0].kind != OPERAND_REGISTER)
        return false;
    if (g_str_equal(opcode, "MOV") || g_str_equal(opcode, "UMOV"))
        return operands[1].kind == OPERAND_INTEGER;
    return (g_str_equal(opcode, "IMAD") || g_str_equal(opcode, "HFMA2")) &&
           instruction->operand_count >= 4 && operand_is_zero(&operands[1]) &&
           (operands[3].kind == OPERAND_INTEGER || operands[3].kind == OPERAND_FLOAT);
}

/* A word has no type, and may be half of a double, whose other half is in the register beside it.
 * `latest` has the word that was last moved into each register. */
static void add_moved(GArray *ordinals, const Format *format, const SassInstruction *instruction,
                      uint32_t latest[NAMED_REGISTERS]) {
    uint32_t word = instruction->immediate;
    Register reg = instruction->operands[0].reg;
    latest[reg] = word;
    add_integer(ordinals, format, word);
    add_value(ordinals, format, (double)bits_float(word));
    if (format->size == sizeof(double)) {
        uint64_t pair = (uint64_t)latest[reg | 1U] << 32 | latest[reg & ~1U];
        add_integer(ordinals, format, pair);
    }
}

static void add_immediates(GArray *ordinals, const Format *format,
                           const SassInstruction *instruction) {
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const SassOperand *operand = &instruction->operands[i];
        if (operand->kind == OPERAND_FLOAT)
            add_value(ordinals, format, operand->real);
        else if (operand->kind == OPERAND_INTEGER)
            add_integer(ordinals, format, (uint64_t)operand->integer);
    }
}

void constants_of_image(GArray *ordinals, const Format *format, const Image *image) {
    uint32_t latest[NAMED_REGISTERS] = {0};
    for (size_t i = 0; i < image_instruction_count(image); i++) {
        SassInstruction instruction;
        if (!sass_read(&instruction, image, i))
            continue;
        add_immediates(ordinals, format, &instruction);
        if (moves_immediate(&instruction))
            add_moved(ordinals, format, &instruction, latest);
    }
    /* Bank 0 is for the launch. */
    for (int bank = 1; bank < CONSTANT_BANKS; bank++)
        if (image->banks[bank])
            add_table(ordinals, format, image->banks[bank]->data, image->banks[bank]->len);
    if (image->variables)
        add_table(ordinals, format, image->variables->data, image->variables->len);
}

void constants_of_text(GArray *ordinals, const Format *format, const char *text) {
    g_auto(GStrv) pieces = g_regex_split_simple(
        "(?<![\\w.])(0x[\\da-f.]+(?:p[-+]?\\d+)?|\\.?\\d[\\d.]*(?:e[-+]?\\d+)?)", text,
        G_REGEX_CASELESS | G_REGEX_RAW, 0);
    for (char **piece = pieces; piece[0] && piece[1]; piece += 2)
        add_value(ordinals, format, g_ascii_strtod(piece[1], NULL));
}

void constants_of_library(GArray *ordinals, const Format *format, const char *bytes, size_t size) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    if (size < sizeof *header || header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > size)
        return;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
    const char *names = bytes + sections[header->e_shstrndx].sh_offset;
    for (size_t i = 0; i < header->e_shnum; i++) {
        if (g_str_equal(names + sections[i].sh_name, ".rodata"))
            add_table(ordinals, format, bytes + sections[i].sh_offset, sections[i].sh_size);
    }
}
