#include "harness/backends/signature.h"

#include "base/multiples.h"
#include "base/strings.h"
#include "harness/emulator/emulator.h"

Signature signature_new(const char *entry) {
    return (Signature){.entry = g_strdup(entry), .block = {DEFAULT_BLOCK, 1, 1}, .multiple = 1};
}

static bool read_block(Signature *signature, const char *given, GError **error) {
    g_auto(GStrv) sizes = g_strsplit(given, ",", 0);
    size_t count = strings_count(sizes);
    bool valid = count >= 1 && count <= 3;
    for (size_t axis = 0; valid && axis < 3; axis++) {
        uint64_t size = 1;
        valid = axis >= count || g_ascii_string_to_unsigned(
                                     g_strstrip(sizes[axis]), 10, 1,
                                     axis == 2 ? MAX_BLOCK_DEPTH : MAX_BLOCK_THREADS, &size, NULL);
        signature->block[axis] = (uint32_t)size;
    }
    return (valid && signature_threads(signature) <= MAX_BLOCK_THREADS) ||
           fail(error,
                "block is X, X,Y or X,Y,Z, with 1 to %d threads in all and Z at most %d, "
                "not '%s'",
                MAX_BLOCK_THREADS, MAX_BLOCK_DEPTH, given);
}

static bool read_shared(Signature *signature, const char *given, GError **error) {
    uint64_t bytes = 0;
    if (!g_ascii_string_to_unsigned(given, 10, 0, MAX_SHARED_BYTES, &bytes, NULL))
        return fail(error, "shared is a number of bytes from 0 to %d, not '%s'", MAX_SHARED_BYTES,
                    given);
    signature->shared_bytes = (uint32_t)bytes;
    return true;
}

static bool read_multiple(Signature *signature, const char *given, GError **error) {
    uint64_t multiple = 1;
    if (!g_ascii_string_to_unsigned(given, 10, 1, MAX_MULTIPLE, &multiple, NULL))
        return fail(error, "multiple is a number of elements from 1 to %d, not '%s'", MAX_MULTIPLE,
                    given);
    /* Where args has n/4, the count is a multiple of that as well. */
    signature->multiple = round_up_to_both(1, multiple, signature->multiple);
    return true;
}

bool signature_read_launch(Signature *signature, const UserKernel *kernel, const uint32_t stated[3],
                           GError **error) {
    /* A kernel that states a bound is usually launched with just that many. */
    uint32_t room = MAX_BLOCK_THREADS;
    for (int axis = 0; stated[0] && axis < 3; axis++) {
        signature->block[axis] = CLAMP(stated[axis], 1, room);
        room /= signature->block[axis];
    }
    return (!kernel->block || read_block(signature, kernel->block, error)) &&
           (!kernel->shared || read_shared(signature, kernel->shared, error)) &&
           (!kernel->multiple || read_multiple(signature, kernel->multiple, error));
}

static uint64_t bound_value(const Signature *signature, const Binding *binding,
                            const KernelCall *call) {
    switch (binding->role) {
    case ROLE_INPUT:
        return signature->in_place && binding->value == 0 ? call->output
                                                          : call->inputs[binding->value];
    case ROLE_OUTPUT:
        return call->output;
    case ROLE_COUNT:
        return call->count / binding->value;
    default:
        return binding->value;
    }
}

void **signature_bind(const Signature *signature, KernelCall *call) {
    void *of_loops[] = {&call->inputs[0], &call->output,         &call->count,    &call->setting,
                        &call->zero,      &call->parameter_bits, &call->inputs[1]};
    memcpy((void *)call->parameters, (void *)of_loops, sizeof of_loops);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        char *bytes = call->parameters[i] = &call->values[signature->starts[i]];
        for (size_t j = signature->starts[i]; j < signature->starts[i + 1]; j++) {
            const Binding *binding = &signature->bindings[j];
            uint64_t value = bound_value(signature, binding, call);
            memcpy(bytes + binding->offset, &value, binding->size);
        }
    }
    return call->parameters;
}
