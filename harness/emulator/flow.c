#include "harness/emulator/flow.h"

#include "harness/instructions/meaning.h"

/* With calls inlined. The largest kernels of real projects have a twentieth of this. */
enum { MAX_INSTRUCTIONS = 1 << 20 };

/* One copy of a function. */
typedef struct {
    uint32_t function; /* its address */
    size_t caller;     /* a copy; the kernel's, at 0, for one that is called through a pointer */
    Destinations returns;
} FunctionCopy;

typedef struct {
    Flow *flow;
    size_t count;      /* of the image's instructions */
    GError **refusals; /* for each of them; it matters only if it can be reached */
    bool *starts_block;
    LIST_OF(FunctionCopy) copies;
    LIST_OF(size_t) homes; /* the copy that each block belongs to */
    GHashTable *known;     /* from a copy and an instruction to their block, plus 1 */
    size_t *shared_copies; /* for each of the image's functions, or 0 */
} FlowReader;

static void mark_start(FlowReader *reader, uint32_t address) {
    if (address / INSTRUCTION_BYTES < reader->count)
        reader->starts_block[address / INSTRUCTION_BYTES] = true;
}

static void read_meanings(FlowReader *reader) {
    const Image *image = reader->flow->image;
    for (uint32_t i = 0; i < reader->count; i++) {
        Meaning *meaning = &reader->flow->meanings[i];
        if (!meaning_read(meaning, image, i, &reader->refusals[i]) ||
            meaning->transfer.kind == TRANSFER_NONE)
            continue;
        mark_start(reader, (i + 1) * INSTRUCTION_BYTES);
        mark_start(reader, meaning->transfer.target);
    }
    FOR_EACH (function, image->functions)
        mark_start(reader, function->address);
    FOR_EACH (jump, image->jump_targets)
        mark_start(reader, jump->target);
}

static BlockIndex add_block(FlowReader *reader, size_t copy, uint32_t first) {
    LIST_ADD(reader->homes, copy);
    LIST_ADD(reader->flow->blocks,
             (BasicBlock){.first = first, .taken = BLOCK_EXIT, .next = BLOCK_EXIT});
    return (BlockIndex)reader->flow->blocks.count - 1;
}

/* Takes the message. `first` is the instruction to blame. */
static BlockIndex add_failure(FlowReader *reader, uint32_t first, char *message) {
    BlockIndex index = add_block(reader, 0, first);
    reader->flow->blocks.at[index].ending = END_FAILURE;
    reader->flow->blocks.at[index].failure = message;
    return index;
}

static BlockIndex block_at(FlowReader *reader, size_t copy, uint32_t address) {
    uint32_t first = address / INSTRUCTION_BYTES;
    if (first >= reader->count || address % INSTRUCTION_BYTES != 0)
        return add_failure(reader, 0, g_strdup("it jumped out of its code"));
    void *key = GSIZE_TO_POINTER(copy * reader->count + first);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(reader->known, key));
    if (known > 0)
        return known - 1;
    BlockIndex index = add_block(reader, copy, first);
    g_hash_table_insert(reader->known, key, GUINT_TO_POINTER(index + 1));
    return index;
}

static size_t add_copy(FlowReader *reader, uint32_t function, size_t caller) {
    LIST_ADD(reader->copies, (FunctionCopy){.function = function, .caller = caller});
    return reader->copies.count - 1;
}

static size_t copy_for_call(FlowReader *reader, size_t caller, const DeviceFunction *function,
                            bool by_pointer) {
    for (size_t copy = caller; copy != 0; copy = reader->copies.at[copy].caller)
        if (reader->copies.at[copy].function == function->address)
            return copy;
    if (!by_pointer)
        return add_copy(reader, function->address, caller);
    size_t *shared = &reader->shared_copies[function - reader->flow->image->functions.at];
    if (*shared == 0)
        *shared = add_copy(reader, function->address, 0);
    return *shared;
}

/* Gives the block that a call leads to. What a kernel prints is dropped. */
static BlockIndex enter(FlowReader *reader, size_t caller, uint32_t call,
                        const DeviceFunction *function) {
    uint32_t after = (call + 1) * INSTRUCTION_BYTES;
    if (function->external && g_str_equal(function->name, "vprintf"))
        return block_at(reader, caller, after);
    if (function->external && g_str_equal(function->name, "__assertfail"))
        return add_failure(reader, call, g_strdup("an assertion failed"));
    if (function->external)
        return add_failure(reader, call,
                           g_strdup_printf("the emulator cannot call '%s'", function->name));
    bool by_pointer = reader->flow->meanings[call].transfer.operands[0] != NO_VALUE;
    size_t copy = copy_for_call(reader, caller, function, by_pointer);
    Destination back = {after, block_at(reader, caller, after)};
    LIST_ADD(reader->copies.at[copy].returns, back);
    return block_at(reader, copy, function->address);
}

/* ptxas names the functions in a kernel's own section $KERNEL$NAME, and its own $__internal... */
static bool may_be_pointed_at(const DeviceFunction *function, const Transfer *call) {
    return (function->name[0] == '$') == call->relative &&
           !g_str_has_prefix(function->name, "$__internal");
}

static void link_call(FlowReader *reader, BasicBlock *block, size_t copy, uint32_t last) {
    const Transfer *call = &reader->flow->meanings[last].transfer;
    FOR_EACH (function, reader->flow->image->functions) {
        if (!call->operands[0] && function->address == call->target) {
            block->taken = enter(reader, copy, last, function);
            return;
        }
        if (call->operands[0] && may_be_pointed_at(function, call))
            LIST_ADD(block->destinations,
                     (Destination){function->address, enter(reader, copy, last, function)});
    }
    /* ptxas also uses a call as a plain jump. */
    if (call->operands[0])
        block->ending = END_INDIRECT;
    else
        block->taken = block_at(reader, copy, call->target);
}

static void link_table(FlowReader *reader, BasicBlock *block, size_t copy, uint32_t last) {
    block->ending = END_INDIRECT;
    FOR_EACH (jump, reader->flow->image->jump_targets) {
        if (jump->branch == last * INSTRUCTION_BYTES)
            LIST_ADD(block->destinations,
                     (Destination){jump->target, block_at(reader, copy, jump->target)});
    }
}

static void link_block(FlowReader *reader, BasicBlock *block, size_t copy) {
    uint32_t last = block_last_instruction(block);
    uint32_t after = (last + 1) * INSTRUCTION_BYTES;
    const Transfer *transfer = &reader->flow->meanings[last].transfer;
    switch (transfer->kind) {
    case TRANSFER_NONE:
        block->taken = block_at(reader, copy, after);
        break;
    case TRANSFER_JUMP:
        block->taken = block_at(reader, copy, transfer->target);
        break;
    case TRANSFER_INDIRECT:
        link_table(reader, block, copy, last);
        break;
    case TRANSFER_CALL:
        link_call(reader, block, copy, last);
        break;
    case TRANSFER_TRAP:
        block->taken = add_failure(reader, last, g_strdup("it trapped"));
        break;
    case TRANSFER_WARP_SYNC:
    case TRANSFER_BARRIER:
        block->ending = transfer->kind == TRANSFER_BARRIER ? END_BARRIER : END_WARP_SYNC;
        block->taken = block_at(reader, copy, after);
        break;
    case TRANSFER_RETURN:
    case TRANSFER_EXIT:
        break;
    }
    block->next = transfer->condition ? block_at(reader, copy, after) : block->taken;
}

/* This waits until all calls are known. */
static void link_returns(FlowReader *reader) {
    for (size_t i = 0; i < reader->flow->blocks.count; i++) {
        BasicBlock *block = &reader->flow->blocks.at[i];
        if (block->count == 0)
            continue;
        const Transfer *transfer = &reader->flow->meanings[block_last_instruction(block)].transfer;
        const Destinations *returns = &reader->copies.at[reader->homes.at[i]].returns;
        if (transfer->kind != TRANSFER_RETURN)
            continue;
        if (returns->count == 1) {
            block->taken = returns->at[0].block;
            block->next = transfer->condition ? block->next : block->taken;
            continue;
        }
        block->ending = END_INDIRECT;
        FOR_EACH (back, *returns)
            LIST_ADD(block->destinations, *back);
    }
}

static bool read_blocks(FlowReader *reader, uint32_t *refused, GError **error) {
    size_t total = 0;
    /* The entry is an empty block, so that nothing leads back to it. */
    add_block(reader, add_copy(reader, 0, 0), 0);
    BlockIndex start = block_at(reader, 0, 0);
    reader->flow->blocks.at[0].taken = reader->flow->blocks.at[0].next = start;
    for (size_t i = start; i < reader->flow->blocks.count; i++) {
        /* Linking adds to the list, which may then move. */
        BasicBlock block = reader->flow->blocks.at[i];
        if (block.ending == END_FAILURE)
            continue;
        uint32_t end = block.first;
        do {
            if (reader->refusals[end]) {
                *refused = end * INSTRUCTION_BYTES;
                g_propagate_error(error, g_steal_pointer(&reader->refusals[end]));
                return false;
            }
            end++;
        } while (end < reader->count && !reader->starts_block[end]);
        block.count = end - block.first;
        total += block.count;
        if (total > MAX_INSTRUCTIONS)
            return fail(error, "with its calls inlined, the kernel has over %d instructions",
                        MAX_INSTRUCTIONS);
        link_block(reader, &block, reader->homes.at[i]);
        reader->flow->blocks.at[i] = block;
    }
    link_returns(reader);
    return true;
}

bool flow_read(Flow *flow, const Image *image, uint32_t *refused, GError **error) {
    size_t count = image_instruction_count(image);
    *flow = (Flow){.image = image, .meanings = g_new0(Meaning, count)};
    g_autofree GError **refusals = g_new0(GError *, count);
    g_autofree bool *starts_block = g_new0(bool, count);
    g_autofree size_t *shared_copies = g_new0(size_t, image->functions.count);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    FlowReader reader = {flow,         count,          refusals,
                         starts_block, .known = known, .shared_copies = shared_copies};
    read_meanings(&reader);
    bool read = count > 0 ? read_blocks(&reader, refused, error) : fail(error, "it has no code");
    for (size_t i = 0; i < count; i++)
        g_clear_error(&refusals[i]);
    FOR_EACH (copy, reader.copies)
        g_free(copy->returns.at);
    g_free(reader.copies.at);
    g_free(reader.homes.at);
    return read;
}

void flow_clear(Flow *flow) {
    for (size_t i = 0; i < image_instruction_count(flow->image); i++)
        meaning_clear(&flow->meanings[i]);
    g_free(flow->meanings);
    blocks_clear(&flow->blocks);
}
