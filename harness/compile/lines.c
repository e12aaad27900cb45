#include "harness/compile/lines.h"

#include "harness/compile/cuda.h"
#include "harness/compile/disassemble.h"
#include "harness/compile/source.h"
#include "harness/compile/toolkit.h"
#include "harness/cubin/cubin.h"

#include <sys/stat.h>

/* What nvdisasm calls the text of a PTX file. */
#define PTX_TEXT ".nv_debug_ptx_txt"

/* A run of the table's lines. */
typedef struct {
    size_t first, count;
} LineSpan;

struct LineTable {
    InlineChain lines;
    LineSpan *spans; /* for each instruction */
    size_t span_count;
    GHashTable *files; /* from each name that nvdisasm prints, to its SourceFile */
};

typedef struct {
    char *name;
    bool is_own;
    GStrv text; /* its lines; null until they are wanted */
} SourceFile;

static void source_file_free(void *pointer) {
    SourceFile *file = pointer;
    g_free(file->name);
    g_strfreev(file->text);
    g_free(file);
}

static GStrv split_lines(const char *text) {
    GStrv lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}

/* A compiled file may come from another machine, so this goes by the usual places too. nvcc reaches
 * its headers by way of its own folder. */
static bool is_system_header(const char *path) {
    const Toolkit *toolkit = toolkit_open(NULL);
    g_autofree char *headers = toolkit ? g_strconcat(toolkit->include, "/", NULL) : NULL;
    return (headers && g_str_has_prefix(path, headers)) ||
           g_regex_match_simple("^/usr/(include|lib/gcc)/|^/(usr/local|opt)/cuda[^/]*/|"
                                "/bin/\\.\\./+include/|/targets/[^/]+-linux/include/",
                                path, G_REGEX_RAW, 0);
}

/* A compiler takes the names of the generated text's parts for files in its current folder. */
static SourceFile describe_file(const char *printed, const Candidate *candidate) {
    if (g_str_equal(printed, PTX_TEXT))
        return (SourceFile){.name = g_strdup(candidate->kernel.path), .is_own = true};
    g_autofree char *base = g_path_get_basename(printed);
    bool made_up = !source_is_compiled(candidate) &&
                   !(g_path_is_absolute(printed) && g_file_test(printed, G_FILE_TEST_IS_REGULAR));
    if (made_up && candidate->kind == SOURCE_EXPRESSION && g_str_equal(base, candidate->source_key))
        return (SourceFile){g_steal_pointer(&base), true, split_lines(candidate->source)};
    if (made_up && source_is_generated(base))
        return (SourceFile){.name = g_steal_pointer(&base), .text = g_new0(char *, 1)};
    return (SourceFile){.name = g_strdup(printed), .is_own = !is_system_header(printed)};
}

/* Where the reading of nvdisasm's listing has got to. */
typedef struct {
    LineTable *table;
    const Candidate *candidate;
    const Image *image;
    uint32_t section; /* the address in the image of the section at hand */
    LineSpan span;    /* of the instructions that come next */
    bool in_chain;    /* no instruction has come since the last line */
} LineReader;

static const char *file_named(const LineReader *reader, const char *printed) {
    SourceFile *file = g_hash_table_lookup(reader->table->files, printed);
    if (!file) {
        file = g_new(SourceFile, 1);
        *file = describe_file(printed, reader->candidate);
        g_hash_table_insert(reader->table->files, g_strdup(printed), file);
    }
    return file->name;
}

/* The text follows the opening quote of `File "a.cu", line 3 inlined at "b.cu", line 5`. The place
 * at which it was inlined comes again, by itself, on the next line. */
static void read_line(LineReader *reader, char *text) {
    static const char separator[] = "\", line ";
    char *end = strstr(text, separator);
    if (!end)
        return;
    *end = '\0';
    if (!reader->in_chain)
        reader->span = (LineSpan){reader->table->lines.count, 0};
    reader->in_chain = true;
    unsigned number = (unsigned)g_ascii_strtoull(end + strlen(separator), NULL, 10);
    if (number == 0)
        return;
    LIST_ADD(reader->table->lines, (SourceLine){file_named(reader, text), number});
    reader->span.count++;
}

/* A section is named for the function that starts it. */
static uint32_t address_of_section(const Image *image, const char *name) {
    if (g_str_equal(name, image->name))
        return 0;
    FOR_EACH (function, image->functions) {
        if (g_str_equal(function->name, name))
            return function->address;
    }
    return image->code->len;
}

/* A function without lines, such as the slow path of a division, does not inherit the last one. */
static void read_label(LineReader *reader, const char *label) {
    if (g_str_has_prefix(label, ".text."))
        reader->section = address_of_section(reader->image, label + strlen(".text."));
    if (!g_str_has_prefix(label, ".L")) {
        reader->span = (LineSpan){};
        reader->in_chain = false;
    }
}

static void read_instruction(LineReader *reader, const char *offset) {
    uint64_t index = (reader->section + g_ascii_strtoull(offset, NULL, 16)) / INSTRUCTION_BYTES;
    if (index < reader->table->span_count)
        reader->table->spans[index] = reader->span;
    reader->in_chain = false;
}

static void read_listing(LineReader *reader, char *listing) {
    static const char line_mark[] = "//## File \"";
    for (char *text; (text = strsep(&listing, "\n"));) {
        text = g_strstrip(text);
        if (g_str_has_prefix(text, line_mark)) {
            read_line(reader, text + strlen(line_mark));
        } else if (g_str_has_prefix(text, "/*")) {
            read_instruction(reader, text + strlen("/*"));
        } else if (g_str_has_suffix(text, ":")) {
            text[strlen(text) - 1] = '\0';
            read_label(reader, text);
        }
    }
}

/* The symbols of the image's functions, as nvdisasm takes them. */
static char *list_symbols(const CudaCode *code, const Image *image, GError **error) {
    g_autoptr(Cubin) cubin = cubin_open(code->cubin, error);
    if (!cubin)
        return NULL;
    GString *list = g_string_new(NULL);
    g_string_printf(list, "%zu", cubin_symbol_index(cubin, image->name));
    FOR_EACH (function, image->functions) {
        if (!function->external)
            g_string_append_printf(list, ",%zu", cubin_symbol_index(cubin, function->name));
    }
    return g_string_free(list, FALSE);
}

static bool has_own_lines(const Candidate *candidate, const CudaCode *code) {
    return source_is_ptx(candidate) && !g_regex_match_simple("^\\s*\\.loc\\s", cuda_code_ptx(code),
                                                             G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool fill(LineTable *table, const Candidate *candidate, const CudaCode *code,
                 const Image *original, GError **error) {
    g_autoptr(Image) image = image_load(code->cubin, code->kernel, error);
    if (!image)
        return false;
    if (image->code->len != original->code->len ||
        memcmp(image->code->data, original->code->data, image->code->len) != 0)
        return fail(error, "-lineinfo changes the machine code; add it to --flags to measure that");
    g_autofree char *symbols = list_symbols(code, image, error);
    g_autofree char *listing =
        symbols
            ? disassemble_with_lines(code->cubin, symbols, has_own_lines(candidate, code), error)
            : NULL;
    if (!listing)
        return false;
    read_listing(&(LineReader){.table = table, .candidate = candidate, .image = image}, listing);
    return table->lines.count > 0 || fail(error, "the code was built without -lineinfo");
}

LineTable *line_table_new(const Problem *problem, const Candidate *candidate, const char *arch,
                          const Image *image, GError **error) {
    g_auto(CudaCode) code = {};
    if (!cuda_compile(problem, candidate, arch, CODE_WITH_LINES, &code, error))
        return NULL;
    g_autoptr(LineTable) table = g_new0(LineTable, 1);
    table->span_count = image_instruction_count(image);
    table->spans = g_new0(LineSpan, table->span_count);
    table->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, source_file_free);
    return fill(table, candidate, &code, image, error) ? g_steal_pointer(&table) : NULL;
}

void line_table_free(LineTable *table) {
    g_hash_table_unref(table->files);
    g_free(table->lines.at);
    g_free(table->spans);
    g_free(table);
}

InlineChain line_table_chain(const LineTable *table, uint32_t address) {
    size_t index = address / INSTRUCTION_BYTES;
    if (index >= table->span_count)
        return (InlineChain){};
    return (InlineChain){table->lines.at + table->spans[index].first, table->spans[index].count};
}

static gboolean has_name([[maybe_unused]] void *printed, void *file, void *name) {
    return ((const SourceFile *)file)->name == name;
}

static SourceFile *file_of(const LineTable *table, SourceLine line) {
    return g_hash_table_find(table->files, has_name, (void *)line.file);
}

SourceLine line_table_own(const LineTable *table, uint32_t address) {
    InlineChain chain = line_table_chain(table, address);
    FOR_EACH (line, chain) {
        if (file_of(table, *line)->is_own)
            return *line;
    }
    return (SourceLine){};
}

/* A compiled file may name anything, such as a pipe. */
static GStrv read_text(const char *path) {
    enum { MAX_BYTES = 64 << 20 };
    struct stat status;
    g_autofree char *text = NULL;
    bool read = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                status.st_size <= MAX_BYTES && g_file_get_contents(path, &text, NULL, NULL);
    return split_lines(read ? text : "");
}

const char *line_table_text(LineTable *table, SourceLine line) {
    SourceFile *file = file_of(table, line);
    if (!file)
        return NULL;
    if (!file->text)
        file->text = read_text(file->name);
    return line.number <= g_strv_length(file->text) ? file->text[line.number - 1] : NULL;
}
