#include "tests/support/random_kernel.h"

/* The function whose statements are being written. */
typedef struct {
    RandomScope scope;
    RandomKernel *kernel; /* null in the called function, which stores no outputs */
    int budget;           /* of statements */
    int loops;            /* around the statement */
    bool has_array;       /* `array` has four values of the type of v0 */
    const char *callee;   /* or null; it takes v0, v1 and the array, and gives the type of v0 */
} RandomBody;

#define say(body, ...) g_string_append_printf((body)->scope.text, __VA_ARGS__)

static int draw(RandomBody *body, int limit) {
    return scope_draw(&body->scope, limit);
}

static void write_expression(RandomBody *body, const char *before, DeviceType type, int depth,
                             const char *after) {
    say(body, "%s", before);
    random_expression(&body->scope, type, depth);
    say(body, "%s", after);
}

static void write_output(RandomBody *body, int variable) {
    RandomKernel *kernel = body->kernel;
    DeviceType type = body->scope.variables[variable];
    say(body, "*(%s *)&memory[%d] = v%d;\n", device_types[type].name,
        (MAX_RANDOM_VARIABLES + kernel->output_count) * RANDOM_THREADS, variable);
    kernel->outputs[kernel->output_count++] = type;
}

/* Many values are stored at once, since a later statement may overwrite them or drown them in NaN.
 */
static void write_assignment(RandomBody *body) {
    int variable = draw(body, body->scope.variable_count);
    say(body, "v%d = ", variable);
    write_expression(body, "", body->scope.variables[variable], 2 + draw(body, 2), ";\n");
    if (!body->kernel)
        return;
    int room = RANDOM_OUTPUTS - body->kernel->output_count;
    if (room > body->scope.variable_count && draw(body, 2))
        write_output(body, variable);
}

static void write_statement(RandomBody *body);

static void write_block(RandomBody *body) {
    say(body, "{\n");
    do
        write_statement(body);
    while (body->budget > 0 && draw(body, 2));
    say(body, "}\n");
}

static void write_if(RandomBody *body) {
    write_expression(body, "if (", DEVICE_BOOL, 1 + draw(body, 2), ") ");
    write_block(body);
    if (draw(body, 2)) {
        say(body, "else ");
        write_block(body);
    }
}

static void write_exit(RandomBody *body) {
    const char *jump = draw(body, 2) ? ") break;\n" : ") continue;\n";
    if (body->loops == 0)
        jump = body->kernel ? " && threadIdx.x % 3 == 0) return;\n" : ") return v0;\n";
    write_expression(body, "if (", DEVICE_BOOL, 1, jump);
}

/* Adding the counter to v1 makes each round differ from the last. */
static void write_loop(RandomBody *body) {
    int level = body->loops++;
    say(body, "#pragma unroll %d\nfor (u32 i%d = 0", draw(body, 8) ? 1 : 2, level);
    if (draw(body, 3))
        write_expression(body, ", n = ", DEVICE_U32, 1, " % 7; ");
    else
        say(body, ", n = same.count; ");
    say(body, "i%d < n; v1 += ++i%d) {\n", level, level);
    write_assignment(body);
    if (draw(body, 2))
        write_exit(body);
    if (body->budget > 0)
        write_block(body);
    say(body, "}\n");
    body->loops--;
}

static void write_switch(RandomBody *body) {
    write_expression(body, "switch (", DEVICE_U32, 1, " % 5) {\n");
    for (int label = draw(body, 2); label < 5; label += 1 + draw(body, 2)) {
        say(body, "case %d:\n", label);
        body->budget--;
        write_assignment(body);
        if (draw(body, 4))
            say(body, "break;\n");
    }
    say(body, "}\n");
}

static void write_array_access(RandomBody *body) {
    write_expression(body, "array[", DEVICE_U32, 0, " & 3] = ");
    write_expression(body, "", body->scope.variables[0], 1, ";\n");
    write_expression(body, "v0 = array[", DEVICE_U32, 1, " & 3];\n");
}

static void write_call(RandomBody *body) {
    say(body, "v0 = %s(v0, v1, %s, same);\n", body->callee, body->has_array ? "array" : "0");
}

static void write_statement(RandomBody *body) {
    int kind = body->budget-- > 0 ? draw(body, 20) : -1;
    if (kind >= 16)
        write_if(body);
    else if (kind >= 13 && body->loops < 2)
        write_loop(body);
    else if (kind == 12)
        write_switch(body);
    else if (kind == 11)
        write_exit(body);
    else if (kind >= 8 && body->has_array)
        write_array_access(body);
    else if (kind >= 5 && body->callee)
        write_call(body);
    else
        write_assignment(body);
}

static void write_statements(RandomBody *body) {
    while (body->budget > 0)
        write_statement(body);
}

static void write_callee(const RandomBody *caller) {
    RandomBody body = {.scope = caller->scope, .budget = 2, .has_array = caller->has_array};
    body.scope.variable_count = 2;
    const char *type = device_types[body.scope.variables[0]].name;
    say(&body, "static __device__ __noinline__ %s %s(%s v0, u32 v1, %s *array, Uniforms same) {\n",
        type, caller->callee, type, type);
    write_statements(&body);
    write_expression(&body, "return ", body.scope.variables[0], 1, ";\n}\n");
}

static void write_kernel(RandomBody *body) {
    const DeviceType *types = body->scope.variables;
    say(body, "extern \"C\" __global__ void %s(u64 *memory, Uniforms same) {\n",
        body->kernel->name);
    say(body, "memory += blockIdx.x * blockDim.x + threadIdx.x;\n");
    for (int i = 0; i < body->scope.variable_count; i++)
        say(body, "%s v%d = *(%s *)&memory[%d];\n", device_types[types[i]].name, i,
            device_types[types[i]].name, i * RANDOM_THREADS);
    if (body->has_array) {
        say(body, "%s array[4] = {v0, v2, ", device_types[types[0]].name);
        write_expression(body, "", types[0], 0, ", v2};\n");
    }
    write_statements(body);
    if (body->callee)
        write_call(body);
    write_assignment(body);
    for (int i = 0; i < body->scope.variable_count; i++)
        write_output(body, i);
    say(body, "}\n");
}

static uint64_t draw_bits(RandomBody *body, int count) {
    uint64_t high = g_rand_int(body->scope.random);
    return (high << 32 | g_rand_int(body->scope.random)) >> (64 - count);
}

/* Most are near 1, so that sums cancel and round. The others are whole, extreme or special. */
static uint64_t draw_float(RandomBody *body, const DeviceTypeFacts *type) {
    int exponent_bits = type->bits - 1 - type->fraction_bits;
    uint64_t top = (UINT64_C(1) << exponent_bits) - 1;
    uint64_t exponent = top / 2 - 3 + draw_bits(body, 3);
    uint64_t fraction = draw_bits(body, type->fraction_bits);
    int kind = draw(body, 32);
    if (kind < 4)
        exponent = draw_bits(body, exponent_bits);
    else if (kind < 8)
        exponent = (uint64_t[]){0, 0, 1, top}[kind - 4];
    if (draw(body, 4) == 0)
        fraction = draw_bits(body, 2) << (type->fraction_bits - 2);
    return (draw_bits(body, 1) << exponent_bits | exponent) << type->fraction_bits | fraction;
}

/* Of any length, or next to a power of two, where carries run far. */
static uint64_t draw_integer(RandomBody *body, int bits) {
    int length = draw(body, 2) ? bits : 1 + draw(body, bits);
    uint64_t value = draw_bits(body, length);
    if (draw(body, 6) == 0)
        value = (UINT64_C(1) << (length - 1)) - (value & 1);
    return (draw(body, 4) ? value : -value) & (UINT64_MAX >> (64 - bits));
}

static uint64_t draw_input(RandomBody *body, const DeviceTypeFacts *type) {
    if (type->fraction_bits == 0)
        return draw_integer(body, type->bits);
    uint64_t high = type->pair ? draw_float(body, type) : 0;
    return high << 16 | draw_float(body, type);
}

static void draw_inputs(RandomBody *body) {
    RandomKernel *kernel = body->kernel;
    for (int i = 0; i < body->scope.variable_count; i++)
        for (size_t thread = 0; thread < RANDOM_THREADS; thread++)
            kernel->memory.inputs[i][thread] =
                draw_input(body, &device_types[body->scope.variables[i]]);
    kernel->uniforms.integer = draw_bits(body, 64);
    kernel->uniforms.wide = (double)draw_bits(body, 53) * 0x1p-50 - 4;
    kernel->uniforms.narrow = (float)draw_bits(body, 24) * 0x1p-21f - 4;
    kernel->uniforms.count = (uint32_t)(2 + draw(body, 4));
}

static DeviceType draw_variable_type(RandomBody *body) {
    static const DeviceType common[] = {DEVICE_F32, DEVICE_F32, DEVICE_F32,  DEVICE_F64, DEVICE_F64,
                                        DEVICE_F16, DEVICE_I32, DEVICE_BF16, DEVICE_I64};
    if (draw(body, 2))
        return common[draw(body, G_N_ELEMENTS(common))];
    return (DeviceType)draw(body, DEVICE_TYPES);
}

RandomKernel *random_kernel_new(uint32_t seed) {
    RandomKernel *kernel = g_new0(RandomKernel, 1);
    kernel->name = g_strdup_printf("random_%u", seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    RandomBody body = {.scope = {random, g_string_new(""), .variable_count = 6}, .kernel = kernel};
    DeviceType *types = body.scope.variables;
    types[0] = types[2] = draw_variable_type(&body);
    types[1] = DEVICE_U32;
    types[5] = draw(&body, 2) ? DEVICE_I32 : DEVICE_U32;
    types[3] = types[4] = draw_variable_type(&body);
    body.budget = 3 + draw(&body, 5);
    body.has_array = draw(&body, 5) == 0;
    g_autofree char *callee = g_strdup_printf("callee_%u", seed);
    if (draw(&body, 8) == 0) {
        body.callee = callee;
        write_callee(&body);
    }
    write_kernel(&body);
    kernel->text = g_string_free(body.scope.text, FALSE);
    draw_inputs(&body);
    return kernel;
}

void random_kernel_free(RandomKernel *kernel) {
    g_free(kernel->name);
    g_free(kernel->text);
    g_free(kernel);
}

DeviceModule *random_kernels_compile(DeviceBuild build, uint32_t first_seed, uint32_t count) {
    g_autoptr(GString) text = g_string_new(random_expression_prelude);
    for (uint32_t i = 0; i < count; i++) {
        g_autoptr(RandomKernel) kernel = random_kernel_new(first_seed + i);
        g_string_append(text, kernel->text);
    }
    return device_compile(text->str, build.arch, build.flags);
}

bool random_kernel_run(RandomKernel *kernel, const DeviceModule *module, DeviceRun *run,
                       const char **doubt, GError **error) {
    Buffer buffer = {EMULATOR_USER_BASE, sizeof kernel->memory, &kernel->memory, true};
    Launch launch = {.grid = {RANDOM_BLOCKS},
                     .block = {RANDOM_BLOCK_THREADS},
                     .parameters = (void *[]){&buffer.address, &kernel->uniforms},
                     .buffers = &buffer,
                     .buffer_count = 1};
    return run(module, kernel->name, &launch, doubt, error);
}

static uint64_t with_one_nan(uint64_t word, const DeviceTypeFacts *type) {
    uint64_t magnitude = UINT64_MAX >> (65 - type->bits);
    uint64_t infinity = magnitude >> type->fraction_bits << type->fraction_bits;
    for (unsigned shift = 0; shift <= (type->pair ? 16 : 0); shift += 16)
        if ((word >> shift & magnitude) > infinity)
            word |= (2 * magnitude + 1) << shift;
    return word;
}

uint32_t random_kernel_digest(RandomKernel *kernel) {
    uint64_t digest = 0;
    for (int i = 0; i < kernel->output_count; i++) {
        const DeviceTypeFacts *type = &device_types[kernel->outputs[i]];
        for (size_t thread = 0; thread < RANDOM_THREADS; thread++) {
            uint64_t *word = &kernel->memory.outputs[i][thread];
            if (type->fraction_bits > 0)
                *word = with_one_nan(*word, type);
            digest = (digest ^ *word) * UINT64_C(0x9e3779b97f4a7c15) + 1;
            digest ^= digest >> 32;
        }
    }
    return (uint32_t)digest;
}
