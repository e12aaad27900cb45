#include "harness/backends/signature.h"

#include "base/bits.h"
#include "base/multiples.h"
#include "harness/compile/source.h"
#include "reports/results.h"

/* The value that the generated source gives one of its variables, or NULL. */
static const char *value_of(const Module *module, const char *variable) {
    char *const *tokens = (char *const *)module->tokens->pdata;
    for (guint i = 0; i + 2 < module->tokens->len; i++)
        if (g_str_equal(tokens[i], variable) && g_str_equal(tokens[i + 1], "="))
            return tokens[i + 2];
    return NULL;
}

/* A file of PTX has the name as it is, or mangled. */
static const char *find_entry(const Module *module, const char *name, GError **error) {
    const char *pointed_at = value_of(module, SOURCE_POINTER);
    if (pointed_at)
        return pointed_at;
    g_autofree char *mangled = g_strdup_printf("%zu%s", strlen(name), name);
    g_autoptr(GString) known = g_string_new(NULL);
    const char *found = NULL;
    guint matches = 0;
    for (guint i = 0; i < module->kernels->len; i++) {
        const char *kernel = module->kernels->pdata[i];
        if (g_str_equal(kernel, name))
            return kernel;
        if (g_str_has_prefix(kernel, "_Z") && strstr(kernel, mangled)) {
            found = kernel;
            matches++;
        }
        g_string_append_printf(known, " %s", kernel);
    }
    if (matches != 1)
        error_set(error, "the PTX has %s kernel named '%s'; its kernels are:%.2000s",
                  matches ? "more than one" : "no", name, known->len > 0 ? known->str : " none");
    return matches == 1 ? found : NULL;
}

typedef enum { SCALAR_UNTOLD, SCALAR_F16, SCALAR_BF16, SCALAR_PAIR } Scalar;

/* Of the argument that is being read. */
static Scalar scalar_of(const Signature *signature) {
    return (Scalar)(signature->scalars >> 2 * (signature->count - 1) & 3);
}

/* In a file of PTX, or for a type of the user's own, only the kernel's mangled name can tell. */
static const char *half_of(const Signature *signature, const Op *op) {
    if (op->method == METHOD_FIRST)
        return op->format->native_type ? op->format->name : "f16";
    if (scalar_of(signature) != SCALAR_UNTOLD)
        return scalar_of(signature) == SCALAR_BF16 ? "bf16" : "f16";
    bool bf16 = strstr(signature->entry, "__nv_bfloat16");
    if (bf16 != (strstr(signature->entry, "6__half") != NULL))
        return bf16 ? "bf16" : "f16";
    return op->format->native_type ? op->format->name : "f16";
}

/* A type of plain bits is taken for a float unless the number is written as a whole one. */
static bool read_scalar(Signature *signature, const Op *op, const char *word, Declaration declared,
                        uint64_t *bits, GError **error) {
    size_t index = 0;
    while (index < op->parameter_count && !g_str_equal(word, op->parameters[index].name))
        index++;
    bool named = index < op->parameter_count;
    bool whole =
        named ? op->parameters[index].integer : g_regex_match_simple("^[-+]?\\d+$", word, 0, 0);
    char kind = declared.type.kind;
    bool real = kind == 'f' || (kind == 'b' && (!whole || declared.size == 2));
    if (real && scalar_of(signature) == SCALAR_PAIR)
        return fail(error, "the kernel takes a pair of 16-bit floats, and '%s' is one number",
                    word);
    g_autofree char *name = g_strdup_printf("%c%zu", real ? 'f' : 'i', 8 * declared.size);
    const Format *format =
        format_find(real && declared.size == 2 ? half_of(signature, op) : name, NULL);

    const char *text = named ? op->parameter_texts[index] : word;
    Spelling rounded = format_hex(named ? op->parameters[index].value : 0);
    uint64_t ordinal = 0;
    if (!format || !format_parse(format, named && op->method == METHOD_FIRST ? rounded.text : text,
                                 &ordinal, NULL))
        return fail(error,
                    "'%s' is none of n, n/K, x, y, out, ones, a parameter, and a number that fits "
                    "the kernel's %s",
                    word, name);
    *bits = format_ordinal_to_bits(format, ordinal);
    if (named)
        signature->declared[index] = format;
    return true;
}

static bool read_argument(Signature *signature, const Op *op, const char *word,
                          Declaration declared, GError **error) {
    Role *role = &signature->arguments[signature->count].role;
    uint64_t *value = &signature->arguments[signature->count++].value;
    bool integral = declared.type.kind != 'f' && declared.size == declared.type.size;
    bool ones = g_str_equal(word, "ones");
    *role = g_str_equal(word, "x")                                            ? ROLE_X
            : ones || g_str_equal(word, "y")                                  ? ROLE_Y
            : g_str_equal(word, "out")                                        ? ROLE_OUT
            : g_regex_match_simple("^n\\s*(/\\s*(1|2|4|8|16))?$", word, 0, 0) ? ROLE_COUNT
                                                                              : ROLE_SCALAR;
    if (*role == ROLE_SCALAR)
        return read_scalar(signature, op, word, declared, value, error);
    if (*role == ROLE_COUNT) {
        *value = strchr(word, '/') ? g_ascii_strtoull(strchr(word, '/') + 1, NULL, 10) : 1;
        signature->takes_count = true;
        signature->multiple = MAX(signature->multiple, *value);
        return (integral && declared.size >= 4) || fail(error, "n must be a 32- or 64-bit integer");
    }
    if (*role == ROLE_Y && ones == (op->arity == 2))
        return fail(error,
                    ones ? "ones goes only with a formula in x alone"
                         : "there is a y, but the formula has none; `ones` is an array of 1s");
    signature->with_ones |= ones;
    return (integral && declared.size == 8) || fail(error, "%s must be a pointer", word);
}

static bool has_role(const Signature *signature, Role role) {
    bool found = false;
    for (size_t i = 0; i < signature->count; i++)
        found |= signature->arguments[i].role == role;
    return found;
}

static bool read_arguments(Signature *signature, const Op *op, const GArray *parameters,
                           GError **error) {
    g_auto(GStrv) words = g_strsplit(op_text(op, "args"), ",", 0);
    if (g_strv_length(words) != parameters->len || parameters->len > SIGNATURE_MAX_ARGUMENTS)
        return fail(error, "args has %u entries, and the kernel has %u parameters (at most %d)",
                    g_strv_length(words), parameters->len, SIGNATURE_MAX_ARGUMENTS);
    for (guint i = 0; i < parameters->len; i++) {
        if (!read_argument(signature, op, g_strstrip(words[i]),
                           g_array_index(parameters, Declaration, i), error)) {
            g_prefix_error(error, "args, entry %u: ", i + 1);
            return false;
        }
    }
    signature->in_place = !has_role(signature, ROLE_OUT);
    if (!has_role(signature, ROLE_X) || (op->arity == 2 && !has_role(signature, ROLE_Y)))
        return fail(error, "args lacks %s", has_role(signature, ROLE_X) ? "y" : "x");
    return true;
}

/* The cursor is between the kernel's parameters and its body. */
static bool read_threads(Signature *signature, const Op *op, Cursor cursor, GError **error) {
    uint64_t threads = DEFAULT_BLOCK;
    while (!cursor_at_end(&cursor) && !cursor_accept(&cursor, "{")) {
        const char *word = cursor_next(&cursor);
        uint64_t stated = g_ascii_strtoull(cursor_peek(&cursor), NULL, 10);
        /* A kernel that states a bound is usually launched with just that many. */
        if (g_str_equal(word, ".reqntid") || g_str_equal(word, ".maxntid"))
            threads = CLAMP(stated, 1, 1024);
    }
    const char *given = op_text(op, "block");
    if (given && !g_ascii_string_to_unsigned(given, 10, 1, 1024, &threads, NULL))
        return fail(error, "block is a number of threads from 1 to 1024, not '%s'", given);
    signature->threads = (unsigned)threads;
    return true;
}

static bool read_multiple(Signature *signature, const Op *op, GError **error) {
    const char *given = op_text(op, "multiple");
    uint64_t multiple = 1;
    if (given && !g_ascii_string_to_unsigned(given, 10, 1, MAX_MULTIPLE, &multiple, NULL))
        return fail(error, "multiple is a number of elements from 1 to %d, not '%s'", MAX_MULTIPLE,
                    given);
    /* Where args has n/4, the count is a multiple of that as well. */
    signature->multiple = round_up_to_both(1, multiple, MAX(signature->multiple, 1));
    return true;
}

bool signature_read(Signature *signature, const Op *op, const Module *module, GError **error) {
    const char *entry = find_entry(module, op_text(op, "kernel"), error);
    g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(Declaration));
    Cursor cursor = {NULL, error};
    const char *scalars = value_of(module, SOURCE_SCALARS);
    *signature =
        (Signature){.entry = g_strdup(entry), .scalars = scalars ? strtoull(scalars, NULL, 10) : 0};
    return entry && module_open_kernel(module, entry, &cursor, parameters) &&
           read_arguments(signature, op, parameters, error) &&
           read_threads(signature, op, cursor, error) && read_multiple(signature, op, error);
}

void **signature_bind(const Signature *signature, KernelCall *call) {
    void *own[] = {&call->x,    &call->out,       &call->count, &call->setting,
                   &call->zero, &call->arguments, &call->y};
    memcpy((void *)call->parameters, (void *)own, sizeof own);
    for (size_t i = 0; i < signature->count; i++) {
        uint64_t value = signature->arguments[i].value;
        const uint64_t by_role[] = {[ROLE_X] = signature->in_place ? call->out : call->x,
                                    [ROLE_Y] = call->y,
                                    [ROLE_OUT] = call->out,
                                    [ROLE_COUNT] = call->count / MAX(value, 1),
                                    [ROLE_SCALAR] = value};
        call->values[i] = by_role[signature->arguments[i].role];
        call->parameters[i] = &call->values[i];
    }
    return call->parameters;
}
