#include "harness/backends/signature.h"

#include "base/bits.h"
#include "harness/compile/source.h"

/* The value that the generated source gives its pointer. */
static const char *pointed_at(const Module *module) {
    char *const *token = (char *const *)module->tokens->pdata;
    for (; **token; token++)
        if (g_str_equal(*token, SOURCE_POINTER) && g_str_equal(token[1], "="))
            return token[2];
    return NULL;
}

/* A file of PTX has the name as it is, or mangled. */
static const char *find_entry(const Module *module, const char *name, GError **error) {
    if (pointed_at(module))
        return pointed_at(module);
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

/* A type of plain bits is taken for a float unless the number is written as a whole one. Two bytes
 * are a 16-bit float of the op's own kind. */
static bool read_scalar(const Op *op, const char *word, Declaration declared, uint64_t *bits,
                        GError **error) {
    bool whole = g_regex_match_simple("^[-+]?\\d+$", word, 0, 0);
    Spelling value = {{0}};
    for (size_t i = 0; i < op->parameter_count; i++) {
        if (!g_str_equal(word, op->parameters[i].name))
            continue;
        whole = op->parameters[i].integer;
        g_snprintf(value.text, sizeof value.text, whole ? "%.0f" : "%a", op->parameters[i].value);
    }
    char kind = declared.type.kind;
    bool real = kind == 'f' || (kind == 'b' && (!whole || declared.size == 2));
    g_autofree char *name = g_strdup_printf("%c%zu", real ? 'f' : 'i', 8 * declared.size);
    const Format *format = real && declared.size == op->format->size && format_is_float(op->format)
                               ? op->format
                               : format_find(name, NULL);
    uint64_t ordinal = 0;
    if (!format || !format_parse(format, *value.text ? value.text : word, &ordinal, NULL))
        return fail(error,
                    "'%s' is none of n, n/K, x, y, out, ones, a parameter, and a number that fits "
                    "the kernel's %s",
                    word, name);
    *bits = format_ordinal_to_bits(format, ordinal);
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
        return read_scalar(op, word, declared, value, error);
    if (*role == ROLE_COUNT) {
        *value = strchr(word, '/') ? g_ascii_strtoull(strchr(word, '/') + 1, NULL, 10) : 1;
        signature->count_divisor = *value;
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

bool signature_read(Signature *signature, const Op *op, const Module *module, GError **error) {
    const char *entry = find_entry(module, op_text(op, "kernel"), error);
    g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(Declaration));
    Cursor cursor = {NULL, error};
    *signature = (Signature){.entry = g_strdup(entry)};
    g_autoptr(json_t) census = entry ? module_census(module, entry) : NULL;
    signature->may_trap = json_member(census, "trap") != NULL;
    return entry && module_open_kernel(module, entry, &cursor, parameters) &&
           read_arguments(signature, op, parameters, error) &&
           read_threads(signature, op, cursor, error);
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
