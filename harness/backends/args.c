#include "harness/backends/args.h"

#include "base/multiples.h"
#include "base/strings.h"

typedef struct {
    Signature *signature;
    const Problem *problem;
    size_t count; /* of the bindings so far */
} ArgsReader;

/* An entry that is not a struct. */
typedef struct {
    const char *word;
    const Format *stated; /* the type before it, or null */
    ParameterType type;   /* a member of a struct is unknown, and has the size 0 */
} ArgsEntry;

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static const Format *sized_format(bool real, size_t size) {
    g_autofree char *name = g_strdup_printf("%c%zu", real ? 'f' : 'i', 8 * size);
    return format_find(name, NULL);
}

/* For a type of the user's own in PTX, only the rest of the kernel's mangled name can tell. */
static const char *half_of(const ArgsReader *reader, Takes takes) {
    const Format *format = problem_input_format(reader->problem);
    const char *by_default = format->native_type ? format->name : "f16";
    if (reader->problem->method == METHOD_FIRST)
        return by_default;
    if (takes == TAKES_F16 || takes == TAKES_BF16)
        return takes == TAKES_BF16 ? "bf16" : "f16";
    bool bf16 = strstr(reader->signature->entry, "__nv_bfloat16");
    if (bf16 != (strstr(reader->signature->entry, "6__half") != NULL))
        return bf16 ? "bf16" : "f16";
    return by_default;
}

/* Where only the size is known, the number must leave no choice. */
static const Format *format_of_unknown(const ArgsEntry *entry, const Parameter *named,
                                       const char *text, GError **error) {
    size_t size = entry->type.size;
    const char *word = entry->word;
    if (size == 0 && named && named->integer)
        return format_find("i32", NULL);
    if (size == 0 && !named && matches("^[-+]?[\\d.]+(e[-+]?\\d+)?f$", word))
        return format_find("f32", NULL);
    bool is_zero = !named && g_str_equal(word, "0");
    if (size > 0 && (is_zero || (named && named->integer)))
        return sized_format(false, size);
    if ((size == 4 || size == 8) && !matches("^[-+]?\\d+$", text))
        return sized_format(true, size);
    size_t bits = size == 2 || size == 8 ? 8 * size : 32;
    error_set(error,
              "the code does not tell the type of '%s'; write it as f%zu:%s, i%zu:%s or the like",
              word, bits, word, size == 1 ? 8 : bits, word);
    return NULL;
}

/* Gives NULL, and may leave the error unset, if there is no number of the parameter's size. */
static const Format *format_of_scalar(const ArgsReader *reader, const ArgsEntry *entry,
                                      const Parameter *named, const char *text, GError **error) {
    Takes takes = entry->type.takes;
    size_t size = entry->type.size;
    if (entry->stated)
        return entry->stated;
    if (takes == TAKES_UNKNOWN)
        return format_of_unknown(entry, named, text, error);
    if (takes == TAKES_INTEGER || takes == TAKES_POINTER)
        return sized_format(false, size);
    if (size == 2)
        return format_find(half_of(reader, takes), NULL);
    /* Plain bits are taken for a float unless the number is written as an integer. */
    bool integer = named ? named->integer : matches("^[-+]?\\d+$", text);
    return sized_format(takes == TAKES_FLOAT || !integer, size);
}

static bool read_scalar(const ArgsReader *reader, const ArgsEntry *entry, Binding *binding,
                        GError **error) {
    const Problem *problem = reader->problem;
    const Parameter *named = problem_parameter(problem, entry->word);
    size_t index = named ? (size_t)(named - problem->parameters) : 0;
    const char *text = named ? problem->parameter_texts[index] : entry->word;
    const char *word = entry->word;
    if (entry->type.takes == TAKES_PAIR && !matches("^0$", word))
        return fail(error,
                    "the kernel takes a pair of 16-bit floats, and '%s' is one number; write both, "
                    "as in {f16:%s, f16:%s}",
                    word, word, word);
    if (entry->type.size > sizeof(uint64_t))
        return fail(error, "the kernel takes %zu bytes there; write a struct's members in braces",
                    entry->type.size);
    g_autoptr(GError) untold = NULL;
    const Format *format = format_of_scalar(reader, entry, named, text, &untold);
    if (untold && (named || format_parse(format_find("f64", NULL), word, &binding->value, NULL)))
        return fail(error, "%s", untold->message);

    Spelling rounded = format_hex(named ? named->value : 0);
    uint64_t ordinal = 0;
    if (!format ||
        !format_parse(format, named && problem->method == METHOD_FIRST ? rounded.text : text,
                      &ordinal, NULL))
        return fail(error,
                    "'%s' is none of n, n/K, x, y, out, ones, a parameter, and a number that fits "
                    "the kernel's %s",
                    word, format ? format->name : "type");
    *binding = (Binding){ROLE_SCALAR, format_ordinal_to_bits(format, ordinal), 0, format->size};
    if (named)
        reader->signature->declared[index] = format;
    return true;
}

static bool may_be_integer(Takes takes) {
    return takes == TAKES_UNKNOWN || takes == TAKES_BITS || takes == TAKES_INTEGER;
}

static bool read_count(Signature *signature, const ArgsEntry *entry, Binding *binding,
                       GError **error) {
    const char *slash = strchr(entry->word, '/');
    *binding = (Binding){ROLE_COUNT, slash ? g_ascii_strtoull(slash + 1, NULL, 10) : 1, 0,
                         entry->stated ? entry->stated->size : entry->type.size};
    signature->takes_count = true;
    signature->multiple = MAX(signature->multiple, binding->value);
    if (binding->size == 0)
        return fail(error, "the code does not tell the type of '%s'; write it as i32:%s or i64:%s",
                    entry->word, entry->word, entry->word);
    bool integer =
        entry->stated ? !format_is_float(entry->stated) : may_be_integer(entry->type.takes);
    return (integer && (binding->size == 4 || binding->size == 8)) ||
           fail(error, "n must be a 32- or 64-bit integer");
}

/* Says whether the word names one of the problem's arrays. */
static bool bind_argument(Binding *binding, const Problem *problem, const char *word) {
    for (size_t i = 0; i < problem->argument_count; i++) {
        const Argument *argument = &problem->arguments[i];
        if (g_str_equal(word, argument->name)) {
            binding->role = argument->direction == DIRECTION_IN ? ROLE_INPUT : ROLE_OUTPUT;
            binding->value = i;
            return true;
        }
    }
    return false;
}

static bool read_word(const ArgsReader *reader, const ArgsEntry *entry, Binding *binding,
                      GError **error) {
    const Problem *problem = reader->problem;
    const char *word = entry->word;
    if (matches("^n\\s*(/\\s*(1|2|4|8|16))?$", word))
        return read_count(reader->signature, entry, binding, error);
    if (g_str_equal(word, "ones")) {
        if (problem->arity == MAX_ARITY)
            return fail(error, "ones goes only with a formula in x alone");
        *binding = (Binding){.role = ROLE_INPUT, .value = (uint64_t)problem->arity};
        reader->signature->with_ones = true;
    } else if (!bind_argument(binding, problem, word)) {
        if (g_str_equal(word, "y"))
            return fail(error, "there is a y, but the formula has none; `ones` is an array of 1s");
        return read_scalar(reader, entry, binding, error);
    }
    binding->size = sizeof(uint64_t);
    if (entry->stated)
        return fail(error, "%s is an array of the type under test, so it takes no type", word);
    ParameterType type = entry->type;
    return ((type.takes == TAKES_POINTER || may_be_integer(type.takes)) &&
            (type.size == 0 || type.size == binding->size)) ||
           fail(error, "%s must be a pointer", word);
}

/* Whether the code leaves it open that the parameter has this type. */
static bool agrees(const Format *stated, ParameterType type) {
    if (type.size != 0 && type.size != stated->size)
        return false;
    switch (type.takes) {
    case TAKES_INTEGER:
    case TAKES_POINTER:
        return !format_is_float(stated);
    case TAKES_FLOAT:
        return format_is_float(stated);
    case TAKES_F16:
        return g_str_equal(stated->name, "f16");
    case TAKES_BF16:
        return g_str_equal(stated->name, "bf16");
    default:
        return true;
    }
}

/* Gives the new binding, or NULL. */
static Binding *read_entry(ArgsReader *reader, const char *text, ParameterType type,
                           GError **error) {
    if (reader->count == SIGNATURE_MAX_BINDINGS) {
        error_set(error, "args may have %d entries, with the members of structs",
                  SIGNATURE_MAX_BINDINGS);
        return NULL;
    }
    g_auto(GStrv) sides = g_strsplit(*text ? text : " ", ":", 2);
    ArgsEntry entry = {g_strstrip(sides[sides[1] != NULL]), NULL, type};
    if (sides[1]) {
        entry.stated = format_find(g_strstrip(sides[0]), error);
        if (!entry.stated)
            return NULL;
        if (!agrees(entry.stated, type)) {
            error_set(error, "the kernel does not take %s there", entry.stated->name);
            return NULL;
        }
    }
    Binding *binding = &reader->signature->bindings[reader->count++];
    return read_word(reader, &entry, binding, error) ? binding : NULL;
}

/* An array of one byte looks like any other byte. */
static bool may_be_struct(ParameterType type) {
    return type.takes == TAKES_UNKNOWN || type.takes == TAKES_BYTES || type.takes == TAKES_PAIR ||
           (type.takes == TAKES_BITS && type.size == 1);
}

/* Each member is aligned to its size, and the whole to its largest member. */
static bool read_struct(ArgsReader *reader, const char *text, ParameterType type, GError **error) {
    if (!matches("^\\{[^{}]*\\}$", text))
        return fail(error, "a struct is its members in one pair of braces, as in {x, out, i32:n}");
    if (!may_be_struct(type))
        return fail(error, "the kernel takes no struct there");
    g_autofree char *inside = g_strndup(text + 1, strlen(text) - 2);
    g_auto(GStrv) members = g_strsplit(inside, ",", 0);
    size_t end = 0;
    size_t alignment = 1;
    for (char **member = members; *member; member++) {
        Binding *binding = read_entry(reader, *member, (ParameterType){0}, error);
        if (!binding)
            return false;
        binding->offset = round_up(end, binding->size);
        end = binding->offset + binding->size;
        alignment = MAX(alignment, binding->size);
    }
    /* An empty struct, such as a functor, has one byte, which nothing reads. */
    if (end == 0 && type.size == 1)
        return read_entry(reader, "0", (ParameterType){TAKES_INTEGER, 1}, error) != NULL;
    return round_up(end, alignment) == type.size ||
           fail(error, "these members take %zu bytes, and the kernel's struct has %zu",
                round_up(end, alignment), type.size);
}

/* The argument is one of the problem's, by its index. */
static bool receives(const ArgsReader *reader, Role role, int argument) {
    for (size_t i = 0; i < reader->count; i++) {
        const Binding *binding = &reader->signature->bindings[i];
        if (binding->role == role && binding->value == (uint64_t)argument)
            return true;
    }
    return false;
}

bool args_read(Signature *signature, const Problem *problem, const char *args,
               const Prototype *prototype, GError **error) {
    ArgsReader reader = {signature, problem, 0};
    /* A comma is in a struct if the next brace closes. */
    g_auto(GStrv) entries = g_regex_split_simple(",(?![^{]*\\})", args, G_REGEX_RAW, 0);
    size_t count = prototype->parameters.count;
    if (strings_count(entries) != count || count > SIGNATURE_MAX_PARAMETERS)
        return fail(error, "args has %zu entries, and the kernel has %zu parameters (at most %d)",
                    strings_count(entries), count, SIGNATURE_MAX_PARAMETERS);
    for (size_t i = 0; i < count; i++) {
        const char *text = g_strstrip(entries[i]);
        ParameterType type = prototype->parameters.at[i];
        bool read = strpbrk(text, "{}") ? read_struct(&reader, text, type, error)
                                        : read_entry(&reader, text, type, error) != NULL;
        if (!read) {
            g_prefix_error(error, "args, entry %zu: ", i + 1);
            return false;
        }
        signature->starts[++signature->parameter_count] = reader.count;
    }
    signature->in_place = !receives(&reader, ROLE_OUTPUT, problem->arity);
    for (int i = 0; i < problem->arity; i++)
        if (!receives(&reader, ROLE_INPUT, i))
            return fail(error, "args lacks %s", problem->arguments[i].name);
    return true;
}
