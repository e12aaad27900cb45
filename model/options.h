/* The options that say what to measure and where, with their values as they were typed.
 *
 * Each option stands once, in the table below. Parsing (harness/cli/options.h), freeing, the
 * `options` of a baseline and the words of a rerun all follow it. */
#pragma once

#include "model/results.h"

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_PATH,
    OPTION_TEXTS,
    OPTION_PATHS,
    OPTION_OP_KEY,   /* a key of the stanza that the command line writes out */
    OPTION_BUILD_KEY /* a key that changes how all the chosen ops are compiled */
} OptionKind;

/* What each kind has in Options. All are zero where the option is not given. */
#define OPTION_FLAG_MEMBER gboolean
#define OPTION_TEXT_MEMBER char *
#define OPTION_PATH_MEMBER char *
#define OPTION_TEXTS_MEMBER GStrv
#define OPTION_PATHS_MEMBER GStrv
#define OPTION_OP_KEY_MEMBER GStrv
#define OPTION_BUILD_KEY_MEMBER GStrv

/* Some options are only for the commands that ask for them. */
typedef enum { SCOPE_COMMON, SCOPE_SHARD, SCOPE_TOLERANCE } OptionScope;

/* Options of one group replace each other, so one on the command line sets aside all that a
 * baseline remembers of its group. */
typedef enum { GROUP_NONE, GROUP_INPUTS, GROUP_TOLERANCE } OptionGroup;

typedef struct {
    size_t offset; /* in Options */
    OptionKind kind;
    const char *name;
    const char *placeholder; /* for its value, in --help */
    const char *help;
    OptionScope scope;
    OptionGroup group;
    const char *joint; /* between the values of a key that may be repeated */
    int stored;        /* its place among those that a baseline remembers, from 1; or 0 */
    int rerun;         /* the same among those that a rerun repeats; ties go by the table */
} Option;

/* The member, and then the rest of an Option, in the order of --help. A baseline remembers no code
 * and no paths. */
// clang-format off
#define OPTIONS(X) \
    X(shard, OPTION_TEXT, "shard", "I/N", .help = "Do part I of N, from 1; `merge` joins the parts", .scope = SCOPE_SHARD) \
    X(max_ulp, OPTION_TEXT, "max-ulp", "N", .help = "Tolerance: this error, and no fault", .scope = SCOPE_TOLERANCE, .group = GROUP_TOLERANCE, .stored = 11) \
    X(rtol, OPTION_TEXT, "rtol", "R", .help = "Tolerance: |got - want| <= atol + rtol |want|", .scope = SCOPE_TOLERANCE, .group = GROUP_TOLERANCE, .stored = 12) \
    X(atol, OPTION_TEXT, "atol", "A", .help = "See --rtol; each is 0 unless given", .scope = SCOPE_TOLERANCE, .group = GROUP_TOLERANCE, .stored = 13) \
    X(tolerance, OPTION_TEXT, "tolerance", "PRESET", .help = "Tolerance: nvidia, torch or opencl", .scope = SCOPE_TOLERANCE, .group = GROUP_TOLERANCE, .stored = 14) \
    X(allowances, OPTION_TEXTS, "allow", "KIND", .help = "Exempt a kind of fault, or all `subnormals`; repeatable", .scope = SCOPE_TOLERANCE, .stored = 15) \
    X(waivers, OPTION_TEXTS, "waive", "WAIVER", .help = "Exempt '[OP] [VARIANT] [KIND] LO:HI'; repeatable", .scope = SCOPE_TOLERANCE, .stored = 16) \
    X(variants, OPTION_TEXT, "variant", "LIST", .help = "precise, intrinsic, fast-math, cpu (the default four), cpu-simd, cpu-fast-math", .stored = 2) \
    X(dtypes, OPTION_TEXT, "dtype", "LIST", .help = "f32 (the default), f64, f16, bf16, i8..u64, bool", .stored = 1) \
    X(exhaustive, OPTION_FLAG, "exhaustive", NULL, .help = "Try every input", .group = GROUP_INPUTS, .stored = 3) \
    X(samples, OPTION_TEXT, "samples", "N", .help = "Try at least N inputs; default 2^24, or 2^20 for 64 bits", .group = GROUP_INPUTS, .stored = 4) \
    X(seed, OPTION_TEXT, "seed", "S", .help = "The seed of the sample; default 0", .group = GROUP_INPUTS, .stored = 5) \
    X(points, OPTION_TEXTS, "at", "X[,Y]", .help = "Try just this input; repeatable", .group = GROUP_INPUTS, .stored = 6) \
    X(range, OPTION_TEXT, "range", "LO:HI", .help = "Only inputs from LO to HI, both included", .stored = 7) \
    X(parameters, OPTION_TEXTS, "param", "NAME=VALUE", .help = "Set a parameter; repeatable", .stored = 8, .rerun = 3) \
    X(files, OPTION_PATHS, "ops", "FILE", .help = "Add the ops of this file; repeatable", .rerun = 1) \
    X(without_fast_math, OPTION_FLAG, "without-fast-math", NULL, .help = "Leave fast math and its parts out of your flags, as advise does", .stored = 9, .rerun = 4) \
    X(backend, OPTION_TEXT, "backend", "NAME", .help = "auto (the default), gpu or emulator", .rerun = 6) \
    X(device, OPTION_TEXT, "device", "N", .help = "Which GPU; default 0", .rerun = 8) \
    X(arch, OPTION_TEXT, "arch", "sm_NN", .help = "Compile for this; default the GPU's, or sm_90", .stored = 10, .rerun = 5) \
    X(profile, OPTION_PATH, "profile", "FILE", .help = "The emulator's unit: from calibrate, or nominal; default an H100's", .rerun = 7) \
    X(threads, OPTION_TEXT, "threads", "N", .help = "Default: one for each processor") \
    X(timeout, OPTION_TEXT, "timeout", "SECONDS", .help = "Give up on a stalled variant; default 30") \
    X(no_timing, OPTION_FLAG, "no-timing", NULL, .help = "Measure accuracy only") \
    X(full_timing, OPTION_FLAG, "full-timing", NULL, .help = "Also time by size and by layout") \
    X(cuda, OPTION_OP_KEY, "cuda", "EXPR", .help = "Measure this CUDA expression in x, or x and y", .rerun = 2) \
    X(math, OPTION_OP_KEY, "math", "FORMULA", .help = "What it should give: a formula, or a catalog op", .rerun = 2) \
    X(name, OPTION_OP_KEY, "name", "NAME", .help = "Its name in the results; default custom", .rerun = 2) \
    X(intrinsic, OPTION_OP_KEY, "intrinsic", "EXPR", .help = "Its intrinsic variant", .rerun = 2) \
    X(cpu, OPTION_OP_KEY, "cpu", "EXPR", .help = "Its variants on the CPU, in C", .rerun = 2) \
    X(source, OPTION_OP_KEY, "source", "FILE", .help = "Measure a kernel of this .cu, .ptx or .cubin file", .rerun = 2) \
    X(kernel, OPTION_OP_KEY, "kernel", "NAME", .help = "Which kernel", .rerun = 2) \
    X(args, OPTION_OP_KEY, "args", "LIST", .help = "Its arguments, as in n,x,out", .rerun = 2) \
    X(block, OPTION_OP_KEY, "block", "X[,Y[,Z]]", .help = "Its threads per block; default 256", .stored = 19, .rerun = 2) \
    X(shared, OPTION_OP_KEY, "shared", "BYTES", .help = "Its dynamic shared memory; default 0", .stored = 20, .rerun = 2) \
    X(multiple, OPTION_OP_KEY, "multiple", "N", .help = "It needs a count that is a multiple of this; default 1", .rerun = 2) \
    X(include, OPTION_BUILD_KEY, "include", "FILE", .help = "A header with your functions; repeatable", .joint = ",", .rerun = 2) \
    X(flags, OPTION_BUILD_KEY, "flags", "FLAGS", .help = "More flags for the CUDA compiler", .joint = " ", .stored = 18, .rerun = 2) \
    X(compute, OPTION_BUILD_KEY, "compute", "TYPE", .help = "For 16-bit types: f32 (the default) or native", .stored = 17, .rerun = 2)
// clang-format on

typedef struct {
#define OPTION_MEMBER(member, kind, ...) kind##_MEMBER member;
    OPTIONS(OPTION_MEMBER)
#undef OPTION_MEMBER
    GStrv names;    /* of ops and groups; may be null */
    GStrv left_out; /* ops of the files that a baseline does not select; may be null */
} Options;

/* A baseline's `options`: "ops", which is the names, and the options that are remembered. Clearing
 * and copying take in all the others too. */
extern const Type stored_options_type;

static inline void options_clear(Options *options) {
    model_clear(&stored_options_type, options);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

typedef LIST_OF(const Option) OptionTable;

extern const OptionTable option_table;

static inline void *option_member(const Option *option, const Options *options) {
    return (char *)options + option->offset;
}

static inline bool option_is_key(const Option *option) {
    return option->kind == OPTION_OP_KEY || option->kind == OPTION_BUILD_KEY;
}

bool option_is_given(const Option *option, const Options *options);

/* The values of an option that is not a flag, or NULL. Those of a key are joined into one. */
GStrv option_values(const Option *option, const Options *options);

/* The one value of the key with this name, or NULL. */
char *options_key(const Options *options, const char *name);

/* Whether there are names, or options that a baseline would remember. */
bool options_have_stored(const Options *options);

/* Whether there is a tolerance or an exemption. */
bool options_have_budget(const Options *options);

/* Copies the remembered options that `options` leave open. The names are not among them, and those
 * of a launch are only for a kernel that `options` have too. */
void options_fill_in(Options *options, const Options *stored);

/* What a baseline of these results would remember, as far as they show it. */
Options options_infer(const Results *results);

/* The words of a LIST, each once. An empty list is one empty word, which names nothing. */
GStrv option_list_words(const char *list);
