#include "harness/emulator/decode.h"

#include "harness/emulator/lower.h"
#include "harness/emulator/module.h"

enum { MAX_NESTING = 64, MAX_INSTRUCTIONS = 1 << 16, MAX_SLOTS = 1 << 17, MAX_LOCAL = 1 << 16 };

/* A name is a slot or a label. */
typedef struct Scope {
    const struct Scope *outer;
    GHashTable *slots, *labels;
    int depth;
    unsigned return_label;
} Scope;

typedef struct {
    Lowering lowering;
    const Scope *module, *scope;
    GHashTable *functions; /* name to the token after .entry or .func */
} Decoder;

static Scope scope_new(const Scope *outer) {
    return (Scope){outer, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   g_hash_table_new(g_str_hash, g_str_equal), outer ? outer->depth + 1 : 0,
                   outer ? outer->return_label : LABEL_EXIT};
}

static void scope_clear(Scope *scope) {
    g_hash_table_unref(scope->slots);
    g_hash_table_unref(scope->labels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scope, scope_clear)

static void define(const Scope *scope, const char *name, Slot slot) {
    g_hash_table_insert(scope->slots, g_strdup(name), GUINT_TO_POINTER(slot));
}

static unsigned look_up(const Scope *scope, const char *name, bool label) {
    unsigned found = 0;
    for (; scope && !found; scope = scope->outer)
        found = GPOINTER_TO_UINT(g_hash_table_lookup(label ? scope->labels : scope->slots, name));
    return found;
}

static Slot resolve(void *context, const char *name) {
    return look_up(((const Decoder *)context)->scope, name, false);
}

static void emit_flow(Decoder *decoder, Action action, Slot guard, unsigned label) {
    Instruction instruction = {
        .action = action, .cost = guard ? COST_BRANCH : COST_FREE, .guard = guard, .label = label};
    g_array_append_val(decoder->lowering.program->instructions, instruction);
}

static void emit_trap(Decoder *decoder) {
    Program *program = decoder->lowering.program;
    Instruction store = {.action = DO_STORE,
                         .cost = COST_FREE,
                         .guard = decoder->lowering.guard,
                         .size = 4,
                         .alignment = 4,
                         .sources = {program_constant(program, 8, TRAP_ADDRESS), SLOT_THREAD}};
    g_array_append_val(program->instructions, store);
}

static bool declare_registers(Decoder *decoder) {
    PtxCursor *cursor = &decoder->lowering.cursor;
    Program *program = decoder->lowering.program;
    /* NVIDIA's headers also write `.reg.b16`, which is one token. */
    const char *joined = cursor_next(cursor) + strlen(".reg");
    const char *type_name = *joined ? joined : cursor_next(cursor);
    PtxType type = ptx_type(type_name + (*type_name == '.'));
    if (!type.kind)
        return fail(cursor->error, "the emulator does not know the PTX type '%s'", type_name);
    do {
        const char *name = cursor_next(cursor);
        uint64_t count = 0;
        if (!cursor_accept(cursor, "<"))
            define(decoder->scope, name, program_register(program, type.size));
        else if (!cursor_number(cursor, ptx_type("u64"), &count) || !cursor_expect(cursor, ">"))
            return false;
        for (uint64_t i = 0; i < count && program->slots->len <= MAX_SLOTS; i++) {
            g_autofree char *numbered = g_strdup_printf("%s%" G_GUINT64_FORMAT, name, i);
            define(decoder->scope, numbered, program_register(program, type.size));
        }
    } while (cursor_accept(cursor, ","));
    return true;
}

static bool declare_local(Decoder *decoder) {
    Program *program = decoder->lowering.program;
    Declaration declaration;
    if (!cursor_declaration(&decoder->lowering.cursor, &declaration))
        return false;
    define(decoder->scope, declaration.name,
           program_constant(program, 8, LOCAL_BASE + program->local_size));
    program->local_size += program_align(declaration.size);
    return true;
}

static bool decode_block(Decoder *decoder);

/* Reads `(a, b)` at both cursors, if present, and gives the callee's names the caller's slots. */
static bool pass_parameters(Decoder *decoder, PtxCursor *callee, const Scope *scope) {
    PtxCursor *caller = &decoder->lowering.cursor;
    bool declared = cursor_accept(callee, "(");
    bool given = cursor_accept(caller, "(");
    for (int i = 0; declared && !cursor_accept(callee, ")"); i++) {
        Declaration declaration;
        if ((i > 0 && !(cursor_expect(callee, ",") && cursor_expect(caller, ","))) ||
            !cursor_expect(callee, ".param") || !cursor_declaration(callee, &declaration))
            return false;
        define(scope, declaration.name, resolve(decoder, cursor_next(caller)));
    }
    return !given || cursor_expect(caller, ")");
}

static bool decode_call(Decoder *decoder) {
    PtxCursor *caller = &decoder->lowering.cursor;
    PtxCursor ahead = *caller;
    if (cursor_accept(&ahead, "("))
        while (!cursor_at_end(&ahead) && !cursor_accept(&ahead, ","))
            cursor_next(&ahead);
    const char *name = cursor_peek(&ahead);
    PtxCursor callee = {g_hash_table_lookup(decoder->functions, name), caller->error};
    /* An assertion that fails is a trap, and what a kernel prints is dropped. */
    if (!callee.token && (g_str_equal(name, "__assertfail") || g_str_equal(name, "vprintf"))) {
        if (*name == '_')
            emit_trap(decoder);
        while (!cursor_at_end(caller) && *cursor_peek(caller) != ';')
            cursor_next(caller);
        return true;
    }
    if (!callee.token || decoder->lowering.guard)
        return fail(caller->error, "the emulator cannot call '%s'", name);

    g_auto(Scope) scope = scope_new(decoder->module);
    scope.depth = decoder->scope->depth + 1;
    scope.return_label = decoder->lowering.program->label_count++;
    if (!pass_parameters(decoder, &callee, &scope))
        return false;
    cursor_accept(caller, ",");
    cursor_next(caller);
    cursor_next(&callee);
    cursor_accept(caller, ",");
    if (!pass_parameters(decoder, &callee, &scope))
        return false;

    PtxCursor after = *caller;
    const Scope *outer = decoder->scope;
    *caller = callee;
    decoder->scope = &scope;
    bool decoded = decode_block(decoder);
    *caller = after;
    decoder->scope = outer;
    emit_flow(decoder, DO_LABEL, SLOT_NONE, scope.return_label);
    return decoded;
}

static bool read_guard(Decoder *decoder) {
    Lowering *lowering = &decoder->lowering;
    lowering->guard = SLOT_NONE;
    if (!cursor_accept(&lowering->cursor, "@"))
        return true;
    bool negated = cursor_accept(&lowering->cursor, "!");
    const char *name = cursor_next(&lowering->cursor);
    Slot predicate = resolve(decoder, name);
    if (!predicate)
        return fail(lowering->cursor.error, "the predicate '%s' in the PTX is unknown", name);
    /* A copy, since the instruction may write its own guard. */
    lowering->guard = program_register(lowering->program, 4);
    Instruction copy = instruction_new(negated ? "not_b32" : "mov_b32", lowering->guard, predicate,
                                       SLOT_NONE, SLOT_NONE);
    copy.cost = COST_FREE;
    g_array_append_val(lowering->program->instructions, copy);
    return true;
}

static bool accept_flow(PtxCursor *cursor, const char *mnemonic) {
    g_autofree char *uniform = g_strconcat(mnemonic, ".uni", NULL);
    return cursor_accept(cursor, mnemonic) || cursor_accept(cursor, uniform);
}

static bool decode_instruction(Decoder *decoder) {
    PtxCursor *cursor = &decoder->lowering.cursor;
    if (!read_guard(decoder))
        return false;
    unsigned target = LABEL_EXIT;
    if (accept_flow(cursor, "call"))
        return decode_call(decoder);
    if (cursor_accept(cursor, "trap")) {
        emit_trap(decoder);
    } else if (accept_flow(cursor, "ret")) {
        target = decoder->scope->return_label;
    } else if (accept_flow(cursor, "bra")) {
        const char *name = cursor_next(cursor);
        target = look_up(decoder->scope, name, true);
        if (!target)
            return fail(cursor->error, "the label '%s' in the PTX is unknown", name);
    } else if (!cursor_accept(cursor, "exit")) {
        return lower_instruction(&decoder->lowering);
    }
    emit_flow(decoder, DO_BRANCH, decoder->lowering.guard, target);
    return true;
}

static bool at_label(const PtxCursor *cursor) {
    return !cursor_at_end(cursor) && g_str_equal(cursor->token[1], ":");
}

static bool decode_statement(Decoder *decoder) {
    PtxCursor *cursor = &decoder->lowering.cursor;
    if (*cursor_peek(cursor) == '{')
        return decode_block(decoder);
    if (at_label(cursor)) {
        emit_flow(decoder, DO_LABEL, SLOT_NONE, look_up(decoder->scope, cursor_next(cursor), true));
        return cursor_expect(cursor, ":");
    }
    if (cursor_accept(cursor, ".pragma") || *cursor_peek(cursor) == ';') {
        cursor_skip_statement(cursor);
        return true;
    }
    if (cursor_accept(cursor, ".shared"))
        return fail(cursor->error, "the emulator has no shared memory; such a kernel needs a GPU");
    bool decoded = g_str_has_prefix(cursor_peek(cursor), ".reg") ? declare_registers(decoder)
                   : cursor_accept(cursor, ".local") || cursor_accept(cursor, ".param")
                       ? declare_local(decoder)
                       : decode_instruction(decoder);
    return decoded && cursor_expect(cursor, ";");
}

/* A branch can come before its label, so a block's labels are numbered first. */
static void number_labels(Decoder *decoder) {
    PtxCursor ahead = decoder->lowering.cursor;
    for (int depth = 0; depth >= 0 && !cursor_at_end(&ahead);) {
        if (depth == 0 && at_label(&ahead))
            g_hash_table_insert(decoder->scope->labels, (char *)cursor_peek(&ahead),
                                GUINT_TO_POINTER(decoder->lowering.program->label_count++));
        char mark = *cursor_next(&ahead);
        depth += (mark == '{') - (mark == '}');
    }
}

static bool decode_block(Decoder *decoder) {
    PtxCursor *cursor = &decoder->lowering.cursor;
    const Program *program = decoder->lowering.program;
    if (decoder->scope->depth > MAX_NESTING)
        return fail(cursor->error, "the PTX is recursive, or nests deeper than %d", MAX_NESTING);
    /* Directives such as .maxntid come before the brace. */
    while (!cursor_at_end(cursor) && !cursor_accept(cursor, "{"))
        cursor_next(cursor);
    g_auto(Scope) scope = scope_new(decoder->scope);
    decoder->scope = &scope;
    number_labels(decoder);
    bool decoded = true;
    while (decoded && !cursor_accept(cursor, "}")) {
        decoded = decode_statement(decoder);
        if (decoded && (program->instructions->len > MAX_INSTRUCTIONS ||
                        program->slots->len > MAX_SLOTS || program->local_size > MAX_LOCAL))
            decoded = fail(cursor->error, "the kernel is too large for the emulator");
    }
    decoder->scope = scope.outer;
    return decoded;
}

static bool read_initializer(PtxCursor *cursor, const Declaration *declaration, uint8_t *data) {
    bool braces = cursor_accept(cursor, "{");
    for (size_t at = 0; at < declaration->size && (at == 0 || cursor_accept(cursor, ","));
         at += declaration->type.size) {
        uint64_t bits = 0;
        if (!cursor_number(cursor, declaration->type, &bits))
            return false;
        memcpy(data + at, &bits, declaration->type.size);
    }
    return !braces || cursor_expect(cursor, "}");
}

static void decode_variable(Decoder *decoder) {
    PtxCursor *cursor = &decoder->lowering.cursor;
    Program *program = decoder->lowering.program;
    Declaration declaration;
    size_t start = program->variables->len;
    if (!cursor_declaration(cursor, &declaration) || start + declaration.size > PTX_MAX_BYTES)
        return;
    g_byte_array_set_size(program->variables, (guint)(start + program_align(declaration.size)));
    uint8_t *data = memset(program->variables->data + start, 0, program_align(declaration.size));
    if (!cursor_accept(cursor, "=") || read_initializer(cursor, &declaration, data))
        define(decoder->scope, declaration.name,
               program_constant(program, 8, VARIABLE_BASE + start));
}

static bool decode_kernel(Decoder *decoder, const Module *module, const char *kernel) {
    Program *program = decoder->lowering.program;
    g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(Declaration));
    if (!module_open_kernel(module, kernel, &decoder->lowering.cursor, parameters))
        return false;
    for (size_t i = 0, offset = 0; i < parameters->len; i++) {
        Declaration declaration = g_array_index(parameters, Declaration, i);
        define(decoder->scope, declaration.name,
               program_constant(program, 8, PARAMETER_BASE + offset));
        g_array_append_val(program->parameter_sizes, declaration.size);
        offset += program_align(declaration.size);
    }
    return decode_block(decoder);
}

/* Grids and blocks have one dimension. */
static void define_special_registers(const Scope *scope, Program *program) {
    static const struct {
        const char *name;
        Slot along_x;
        uint64_t along_others;
    } registers[] = {{"tid", SLOT_THREAD, 0},
                     {"ntid", SLOT_THREADS, 1},
                     {"ctaid", SLOT_BLOCK, 0},
                     {"nctaid", SLOT_GRID, 1}};
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(registers); i++) {
        g_autofree char *name = g_strdup_printf("%%%s.%c", registers[i / 3].name, "xyz"[i % 3]);
        define(scope, name,
               i % 3 ? program_constant(program, 4, registers[i / 3].along_others)
                     : registers[i / 3].along_x);
    }
    define(scope, "WARP_SZ", program_constant(program, 4, 32));
}

bool program_decode(Program *program, const char *ptx, const char *kernel, GError **error) {
    g_auto(Module) module = {0};
    if (!module_read(&module, ptx, error))
        return false;
    program->arch = module.arch;
    g_auto(Scope) scope = scope_new(NULL);
    define_special_registers(&scope, program);
    Decoder decoder = {{program,
                        {(char *const *)module.tokens->pdata, NULL},
                        SLOT_NONE,
                        resolve,
                        &decoder,
                        SLOT_NONE},
                       &scope,
                       &scope,
                       module.functions};
    /* A variable that cannot be read stays unknown, which matters only to a kernel that uses it. */
    PtxCursor *cursor = &decoder.lowering.cursor;
    while (!cursor_at_end(cursor)) {
        const char *word = cursor_next(cursor);
        if (g_str_equal(word, ".entry") || g_str_equal(word, ".func"))
            cursor_skip_statement(cursor);
        else if (g_str_equal(word, ".global") || g_str_equal(word, ".const"))
            decode_variable(&decoder);
    }
    cursor->error = error;
    return decode_kernel(&decoder, &module, kernel);
}
