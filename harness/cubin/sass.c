#include "harness/cubin/sass.h"

#include <math.h>

/* Gives the rest of the text, or NULL if it does not start with a register. */
static const char *read_register(const char *text, Register *reg) {
    static const struct {
        const char *prefix;
        char constant;
        Register first, last;
    } files[] = {{"R", 'Z', REGISTER_R0, REGISTER_RZ},
                 {"UR", 'Z', REGISTER_UR0, REGISTER_URZ},
                 {"P", 'T', REGISTER_P0, REGISTER_PT},
                 {"UP", 'T', REGISTER_UP0, REGISTER_UPT}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (!g_str_has_prefix(text, files[i].prefix))
            continue;
        const char *digits = text + strlen(files[i].prefix);
        if (*digits == files[i].constant) {
            *reg = files[i].last;
            return digits + 1;
        }
        char *end = NULL;
        uint64_t number = g_ascii_isdigit(*digits) ? g_ascii_strtoull(digits, &end, 10) : UINT_MAX;
        if (number >= (uint64_t)(files[i].last - files[i].first))
            return NULL;
        *reg = (Register)(files[i].first + number);
        return end;
    }
    return NULL;
}

static const char *read_integer(const char *text, int64_t *integer) {
    bool negative = *text == '-';
    if (!g_str_has_prefix(text + negative, "0x"))
        return NULL;
    char *end = NULL;
    uint64_t size = g_ascii_strtoull(text + negative, &end, 16);
    *integer = (int64_t)(negative ? -size : size);
    return end;
}

static const char *read_suffixes(const char *text, SassOperand *operand) {
    while (*text == '.') {
        size_t length = strcspn(++text, ".|+]");
        size_t used = strlen(operand->suffix);
        if (strncmp(text, "reuse", length) != 0)
            g_snprintf(operand->suffix + used, sizeof operand->suffix - used, "%s%.*s",
                       used > 0 ? "." : "", (int)length, text);
        text += length;
    }
    return text;
}

/* The text starts at the opening bracket. */
static const char *read_terms(const char *text, SassOperand *operand) {
    do {
        Register reg = REGISTER_RZ;
        const char *end = read_register(++text, &reg);
        if (!end) {
            text = read_integer(text, &operand->integer);
        } else if (reg <= REGISTER_RZ) {
            operand->reg = reg;
            text = read_suffixes(end, operand);
        } else {
            operand->uniform = reg;
            text = reg <= REGISTER_URZ ? end : NULL;
        }
    } while (text && *text == '+');
    return text && *text == ']' ? text + 1 : NULL;
}

static bool read_float(const char *text, double *real) {
    if (g_str_has_suffix(text, "NAN")) {
        *real = (double)NAN;
        return true;
    }
    char *end = NULL;
    *real = g_ascii_strtod(text, &end);
    return end > text && !*end;
}

/* What stands inside the signs and bars. */
static const char *read_place(const char *text, SassOperand *operand) {
    if (g_str_has_prefix(text, "c[")) {
        int64_t bank = 0;
        text = read_integer(text + 2, &bank);
        operand->kind = OPERAND_CONSTANT;
        operand->bank = (unsigned)bank;
        return text && g_str_has_prefix(text, "][") ? read_terms(text + 1, operand) : NULL;
    }
    if (*text == '[' || g_str_has_prefix(text, "desc[")) {
        operand->kind = OPERAND_ADDRESS;
        return read_terms(strrchr(text, '['), operand);
    }
    text = read_register(text, &operand->reg);
    operand->kind = operand->reg < REGISTER_P0 ? OPERAND_REGISTER : OPERAND_PREDICATE;
    return text;
}

static bool read_value(const char *text, SassOperand *operand) {
    const char *end = read_integer(text, &operand->integer);
    if (end || read_float(text, &operand->real)) {
        operand->kind = end ? OPERAND_INTEGER : OPERAND_FLOAT;
        return !end || !*end;
    }
    operand->negated = *text == '-';
    operand->inverted = *text == '~' || *text == '!';
    text += operand->negated || operand->inverted;
    operand->absolute = *text == '|';
    text = read_place(text + operand->absolute, operand);
    if (!text)
        return false;
    text = read_suffixes(text, operand);
    if (operand->absolute && *text++ != '|')
        return false;
    return !*read_suffixes(text, operand);
}

static SassOperand read_operand(const char *text) {
    SassOperand operand = {.reg = REGISTER_RZ, .uniform = REGISTER_URZ};
    if (!read_value(text, &operand))
        operand = (SassOperand){.kind = OPERAND_NAME, .reg = REGISTER_RZ, .uniform = REGISTER_URZ};
    g_strlcpy(operand.text, text, sizeof operand.text);
    return operand;
}

static bool read_mnemonic(SassInstruction *instruction, char *text) {
    g_strlcpy(instruction->opcode, strsep(&text, "."), MAX_MNEMONIC);
    while (text && instruction->modifier_count < MAX_MODIFIERS)
        g_strlcpy(instruction->modifiers[instruction->modifier_count++], strsep(&text, "."),
                  MAX_MNEMONIC);
    return !text;
}

/* Constants have spaces in them in some listings, as in "c[0x0] [0x168]" and "c[0x2][0x0] .H0". */
static char *without_inner_spaces(const char *line) {
    GString *text = g_string_new(NULL);
    for (; *line; line++)
        if (*line != ' ' || (line[1] != '[' && line[1] != '.') || !g_str_has_suffix(text->str, "]"))
            g_string_append_c(text, *line);
    return g_string_free(text, FALSE);
}

bool sass_read(SassInstruction *instruction, const Image *image, size_t index) {
    const char *separators = " \t,;";
    *instruction = (SassInstruction){.guard = read_operand("PT"),
                                     .address = (uint32_t)(index * INSTRUCTION_BYTES)};
    memcpy(&instruction->immediate, image->code->data + instruction->address + sizeof(uint32_t),
           sizeof(uint32_t));
    g_autofree char *text = without_inner_spaces(image->listing[index]);
    char *rest = NULL;
    char *word = strtok_r(text, separators, &rest);
    if (word && *word == '@') {
        instruction->guard = read_operand(word + 1);
        word = strtok_r(NULL, separators, &rest);
    }
    if (!word || instruction->guard.kind != OPERAND_PREDICATE || !read_mnemonic(instruction, word))
        return false;
    while ((word = strtok_r(NULL, separators, &rest))) {
        if (instruction->operand_count == MAX_OPERANDS)
            return false;
        instruction->operands[instruction->operand_count++] = read_operand(word);
    }
    return true;
}
