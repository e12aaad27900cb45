#include "harness/backends/signature.h"

#include "base/bits.h"
#include "base/multiples.h"
#include "harness/compile/source.h"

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

/* Of the parameter that is being read. */
static Scalar scalar_of(const Signature *signature) {
    return (Scalar)(signature->scalars >> 2 * (signature->count - 1) & 3);
}

/* In a file of PTX, or for a type of the user's own, only the kernel's mangled name can tell. */
static const char *half_of(const Signature *signature, const Problem *problem) {
    const Format *format = problem_input_format(problem);
    const char *by_default = format->native_type ? format->name : "f16";
    if (problem->method == METHOD_FIRST)
        return by_default;
    if (scalar_of(signature) != SCALAR_UNTOLD)
        return scalar_of(signature) == SCALAR_BF16 ? "bf16" : "f16";
    bool bf16 = strstr(signature->entry, "__nv_bfloat16");
    if (bf16 != (strstr(signature->entry, "6__half") != NULL))
        return bf16 ? "bf16" : "f16";
    return by_default;
}

/* A type of plain bits is taken for a float unless the number is written as an integer. */
static bool read_scalar(Signature *signature, const Problem *problem, const char *word,
                        Declaration declared, uint64_t *bits, GError **error) {
    size_t index = 0;
    while (index < problem->parameter_count && !g_str_equal(word, problem->parameters[index].name))
        index++;
    bool named = index < problem->parameter_count;
    bool integer = named ? problem->parameters[index].integer
                         : g_regex_match_simple("^[-+]?\\d+$", word, 0, 0);
    char kind = declared.type.kind;
    bool real = kind == 'f' || (kind == 'b' && (!integer || declared.size == 2));
    if (real && scalar_of(signature) == SCALAR_PAIR)
        return fail(error, "the kernel takes a pair of 16-bit floats, and '%s' is one number",
                    word);
    g_autofree char *name = g_strdup_printf("%c%zu", real ? 'f' : 'i', 8 * declared.size);
    const Format *format =
        format_find(real && declared.size == 2 ? half_of(signature, problem) : name, NULL);

    const char *text = named ? problem->parameter_texts[index] : word;
    Spelling rounded = format_hex(named ? problem->parameters[index].value : 0);
    uint64_t ordinal = 0;
    if (!format ||
        !format_parse(format, named && problem->method == METHOD_FIRST ? rounded.text : text,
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

static bool is_integral(Declaration declared) {
    return declared.type.kind != 'f' && declared.size == declared.type.size;
}

static bool read_count(Signature *signature, const char *word, Declaration declared,
                       uint64_t *divisor, GError **error) {
    const char *slash = strchr(word, '/');
    *divisor = slash ? g_ascii_strtoull(slash + 1, NULL, 10) : 1;
    signature->takes_count = true;
    signature->multiple = MAX(signature->multiple, *divisor);
    return (is_integral(declared) && declared.size >= 4) ||
           fail(error, "n must be a 32- or 64-bit integer");
}

/* Says whether the word names one of the problem's arrays. */
static bool bind_argument(Binding *binding, const Problem *problem, const char *word) {
    for (size_t i = 0; i < problem->argument_count; i++) {
        const Argument *argument = &problem->arguments[i];
        if (g_str_equal(word, argument->name)) {
            *binding = (Binding){argument->direction == DIRECTION_IN ? ROLE_INPUT : ROLE_OUTPUT, i};
            return true;
        }
    }
    return false;
}

static bool read_binding(Signature *signature, const Problem *problem, const char *word,
                         Declaration declared, GError **error) {
    Binding *binding = &signature->bindings[signature->count++];
    if (g_regex_match_simple("^n\\s*(/\\s*(1|2|4|8|16))?$", word, 0, 0)) {
        binding->role = ROLE_COUNT;
        return read_count(signature, word, declared, &binding->value, error);
    }
    if (g_str_equal(word, "ones")) {
        if (problem->arity == MAX_ARITY)
            return fail(error, "ones goes only with a formula in x alone");
        *binding = (Binding){ROLE_INPUT, (uint64_t)problem->arity};
        signature->with_ones = true;
    } else if (!bind_argument(binding, problem, word)) {
        if (g_str_equal(word, "y"))
            return fail(error, "there is a y, but the formula has none; `ones` is an array of 1s");
        binding->role = ROLE_SCALAR;
        return read_scalar(signature, problem, word, declared, &binding->value, error);
    }
    return (is_integral(declared) && declared.size == 8) ||
           fail(error, "%s must be a pointer", word);
}

/* The argument is one of the problem's, by its index. */
static bool receives(const Signature *signature, Role role, int argument) {
    for (size_t i = 0; i < signature->count; i++)
        if (signature->bindings[i].role == role &&
            signature->bindings[i].value == (uint64_t)argument)
            return true;
    return false;
}

static bool read_bindings(Signature *signature, const Problem *problem, const char *args,
                          const GArray *parameters, GError **error) {
    g_auto(GStrv) words = g_strsplit(args, ",", 0);
    if (g_strv_length(words) != parameters->len || parameters->len > SIGNATURE_MAX_PARAMETERS)
        return fail(error, "args has %u entries, and the kernel has %u parameters (at most %d)",
                    g_strv_length(words), parameters->len, SIGNATURE_MAX_PARAMETERS);
    for (guint i = 0; i < parameters->len; i++) {
        if (!read_binding(signature, problem, g_strstrip(words[i]),
                          g_array_index(parameters, Declaration, i), error)) {
            g_prefix_error(error, "args, entry %u: ", i + 1);
            return false;
        }
    }
    signature->in_place = !receives(signature, ROLE_OUTPUT, problem->arity);
    for (int i = 0; i < problem->arity; i++)
        if (!receives(signature, ROLE_INPUT, i))
            return fail(error, "args lacks %s", problem->arguments[i].name);
    return true;
}

/* The cursor is between the kernel's parameters and its body. */
static bool read_threads(Signature *signature, const char *given, PtxCursor cursor,
                         GError **error) {
    uint64_t threads = DEFAULT_BLOCK;
    while (!cursor_at_end(&cursor) && !cursor_accept(&cursor, "{")) {
        const char *word = cursor_next(&cursor);
        uint64_t stated = g_ascii_strtoull(cursor_peek(&cursor), NULL, 10);
        /* A kernel that states a bound is usually launched with just that many. */
        if (g_str_equal(word, ".reqntid") || g_str_equal(word, ".maxntid"))
            threads = CLAMP(stated, 1, 1024);
    }
    if (given && !g_ascii_string_to_unsigned(given, 10, 1, 1024, &threads, NULL))
        return fail(error, "block is a number of threads from 1 to 1024, not '%s'", given);
    signature->threads = (unsigned)threads;
    return true;
}

static bool read_multiple(Signature *signature, const char *given, GError **error) {
    uint64_t multiple = 1;
    if (given && !g_ascii_string_to_unsigned(given, 10, 1, MAX_MULTIPLE, &multiple, NULL))
        return fail(error, "multiple is a number of elements from 1 to %d, not '%s'", MAX_MULTIPLE,
                    given);
    /* Where args has n/4, the count is a multiple of that as well. */
    signature->multiple = round_up_to_both(1, multiple, MAX(signature->multiple, 1));
    return true;
}

bool signature_read(Signature *signature, const Problem *problem, const Candidate *candidate,
                    const Module *module, GError **error) {
    const UserKernel *kernel = &candidate->kernel;
    const char *entry = find_entry(module, kernel->name, error);
    g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(Declaration));
    PtxCursor cursor = {NULL, error};
    const char *scalars = value_of(module, SOURCE_SCALARS);
    *signature =
        (Signature){.entry = g_strdup(entry), .scalars = scalars ? strtoull(scalars, NULL, 10) : 0};
    return entry && module_open_kernel(module, entry, &cursor, parameters) &&
           read_bindings(signature, problem, kernel->args, parameters, error) &&
           read_threads(signature, kernel->block, cursor, error) &&
           read_multiple(signature, kernel->multiple, error);
}

static uint64_t bound_value(const Signature *signature, Binding binding, const KernelCall *call) {
    switch (binding.role) {
    case ROLE_INPUT:
        return signature->in_place && binding.value == 0 ? call->output
                                                         : call->inputs[binding.value];
    case ROLE_OUTPUT:
        return call->output;
    case ROLE_COUNT:
        return call->count / binding.value;
    default:
        return binding.value;
    }
}

void **signature_bind(const Signature *signature, KernelCall *call) {
    void *of_loops[] = {&call->inputs[0], &call->output,         &call->count,    &call->setting,
                        &call->zero,      &call->parameter_bits, &call->inputs[1]};
    memcpy((void *)call->parameters, (void *)of_loops, sizeof of_loops);
    for (size_t i = 0; i < signature->count; i++) {
        call->values[i] = bound_value(signature, signature->bindings[i], call);
        call->parameters[i] = &call->values[i];
    }
    return call->parameters;
}
