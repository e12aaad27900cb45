#include "harness/catalog/op.h"

#include "base/fast_math.h"
#include "base/strings.h"
#include "harness/catalog/known_inputs.h"
#include "harness/catalog/parameters.h"
#include "harness/catalog/variant_code.h"
#include "harness/catalog/variant_flags.h"
#include "reference/exact/integer.h"

static bool check_keys(const Stanza *stanza, const Format *format, GError **error) {
    bool has[KEY_COUNT];
    for (StanzaKey key = KEY_NONE; key < KEY_COUNT; key++)
        has[key] = stanza_entry_for(stanza, key, format) != NULL;
    if (!has[KEY_MATH])
        return fail(error, "the key 'math' is missing");
    if (!has[KEY_SOURCE] && !has[KEY_CUDA] && !has[KEY_CHAIN] && !has[KEY_CPU])
        return fail(error, "the key 'cuda' is missing");
    if (has[KEY_SOURCE] && (has[KEY_CUDA] || has[KEY_CHAIN]))
        return fail(error, "choose one of source, cuda and chain");
    if (has[KEY_SOURCE] && !(has[KEY_KERNEL] && has[KEY_ARGS]))
        return fail(error, "a source needs a kernel, and its args, as in n,x,out");
    if (!has[KEY_SOURCE] && (has[KEY_KERNEL] || has[KEY_ARGS] || has[KEY_BLOCK] ||
                             has[KEY_SHARED] || has[KEY_MULTIPLE]))
        return fail(error, "kernel, args, block, shared and multiple go with a source");
    return true;
}

/* The formula has the parameters' values in it, and says how many inputs there are. */
static bool read_math(Problem *problem, const Format *format, GError **error) {
    g_autoptr(Formula) formula =
        formula_parse(problem->math, problem->parameters, problem->parameter_count, error);
    if (formula)
        formula->of_first_method = problem->method == METHOD_FIRST;
    if (!formula || (!format_is_float(format) && !integer_supports(formula, error))) {
        g_prefix_error(error, "math, ");
        return false;
    }
    problem_set_elementwise(problem, formula->uses_y ? 2 : 1, format, format);
    g_clear_pointer(&problem->truth, truth_source_free);
    problem->truth = truth_from_formula(g_steal_pointer(&formula));
    return true;
}

/* The bounds of all variants are read, so that a mistake in one never goes unnoticed. */
static bool read_bounds(Problem *problem, const Stanza *stanza, GError **error) {
    VariantView all = variant_all();
    FOR_EACH (variant, all) {
        Bound bound;
        if (!variant_bound(variant, stanza, problem_output_format(problem), &bound, error))
            return false;
        if (variant_is(variant, "precise"))
            problem->bound = bound;
    }
    return true;
}

static Budget budget_of(const Stanza *stanza, const Format *format) {
    return (Budget){.max_ulp = g_strdup(stanza_text_for(stanza, KEY_MAX_ULP, format)),
                    .rtol = g_strdup(stanza_text_for(stanza, KEY_RTOL, format)),
                    .atol = g_strdup(stanza_text_for(stanza, KEY_ATOL, format)),
                    .tolerance = g_strdup(stanza_text_for(stanza, KEY_TOLERANCE, format)),
                    .allow = g_strdup(stanza_text_for(stanza, KEY_ALLOW, format)),
                    .waive = g_strdup(stanza_text_for(stanza, KEY_WAIVE, format))};
}

static bool read_problem(Problem *problem, const Stanza *stanza, const Format *format,
                         const Selection *selection, GError **error) {
    if (!check_keys(stanza, format, error))
        return false;
    const char *declarations = stanza_text_for(stanza, KEY_PARAM, format);
    if (declarations && !parameters_read(problem, format, declarations, &selection->params, error))
        return false;
    return read_math(problem, format, error) && read_bounds(problem, stanza, error) &&
           known_inputs_read(problem, stanza, selection, error);
}

Problem *problem_from_stanza(const Stanza *stanza, const Format *format, const Selection *selection,
                             int method, GError **error) {
    static const Selection no_selection;
    g_autoptr(Problem) problem = g_new(Problem, 1);
    *problem = (Problem){.name = g_strdup(stanza->name),
                         .origin = g_strdup(stanza->origin),
                         .built_in = stanza->built_in,
                         .method = method,
                         .math = g_strdup(stanza_text_for(stanza, KEY_MATH, format)),
                         .budget = budget_of(stanza, format),
                         .opencl = g_strdup(stanza_text_for(stanza, KEY_OPENCL, format))};
    if (read_problem(problem, stanza, format, selection ? selection : &no_selection, error))
        return g_steal_pointer(&problem);
    problem_prefix_error(problem, error);
    return NULL;
}

bool problem_declare_parameter(Problem *problem, size_t index, const Format *declared,
                               GError **error) {
    const Format *format = problem_input_format(problem);
    if (!parameter_retype(problem, format, index, declared))
        return true;
    return read_math(problem, format, error);
}

/* A step's value may be the name of one of the chain's own parameters. */
static Settings step_params(const StanzaStep *step, const Problem *chain) {
    Settings params = settings_copy(&step->params);
    FOR_EACH (param, params) {
        const Parameter *named = problem_parameter(chain, param->text);
        if (named) {
            g_free(param->text);
            param->text = g_strdup(format_hex(named->value).text);
        }
    }
    return params;
}

static bool check_step(const StanzaStep *step, const Problem *problem, const Problem *chain,
                       GError **error) {
    const Format *format = problem_input_format(chain);
    FOR_EACH (param, step->params)
        if (!problem_parameter(problem, param->name))
            return fail(error, "the step %s of %s has no parameter '%s'", problem->name,
                        chain->name, param->name);
    if (!stanza_has_type(step->stanza, format))
        return fail(error, "the step %s of %s is not defined for %s", problem->name, chain->name,
                    format->name);
    return true;
}

static void take_code(Candidate *candidate, const Stanza *stanza, const StanzaEntry *code) {
    candidate->source = g_strdup(code->text);
    candidate->source_key = g_strjoin(".", key_name(code->key), code->type, NULL);
    if (code->key == KEY_CHAIN) {
        candidate->kind = SOURCE_CHAIN;
    } else if (code->key == KEY_SOURCE) {
        candidate->kind = SOURCE_FILE;
        candidate->kernel = (UserKernel){.path = g_strdup(stanza->build.source),
                                         .name = g_strdup(stanza_text(stanza, KEY_KERNEL)),
                                         .args = g_strdup(stanza_text(stanza, KEY_ARGS)),
                                         .block = g_strdup(stanza_text(stanza, KEY_BLOCK)),
                                         .shared = g_strdup(stanza_text(stanza, KEY_SHARED)),
                                         .multiple = g_strdup(stanza_text(stanza, KEY_MULTIPLE))};
    } else {
        candidate->kind = SOURCE_EXPRESSION;
    }
}

/* All but its steps and its warnings. */
static bool read_candidate(Candidate *candidate, const Stanza *stanza, const Problem *problem,
                           const Variant *variant, GError **error) {
    const Format *format = problem_input_format(problem);
    const BuildSettings *build = &stanza->build;
    *candidate = (Candidate){.name = g_strdup(variant->name),
                             .lack = g_strdup(variant_lack(variant, stanza, format)),
                             .on_host = variant->on_host,
                             .with_sleef = variant->with_sleef,
                             .path = variant->path,
                             .native = variant_is_native(variant, stanza, format),
                             .flushes = variant_flushes(variant, build, format),
                             .flags = variant_flags(variant, build),
                             .flags_as_typed = variant_flags_as_typed(variant, build),
                             .lines = build_words_copy(&build->lines),
                             .folders = build_words_copy(&build->folders),
                             .include = build_words_copy(&build->include)};
    StanzaEntry code = variant_code(variant, stanza, format);
    take_code(candidate, stanza, &code);
    return variant_bound(variant, stanza, problem_output_format(problem), &candidate->bound, error);
}

static bool add_steps(Candidate *candidate, const Stanza *stanza, const Problem *chain,
                      const Variant *variant, GError **error) {
    FOR_EACH (written, stanza->steps) {
        g_auto(Selection) selection = {.params = step_params(written, chain)};
        ChainStep *step = LIST_NEW(candidate->steps);
        step->problem = problem_from_stanza(written->stanza, problem_input_format(chain),
                                            &selection, chain->method, error);
        if (!step->problem || !check_step(written, step->problem, chain, error) ||
            !read_candidate(&step->candidate, written->stanza, step->problem, variant, error))
            return false;
    }
    return true;
}

static const char *first_fast_math(char *const *flags) {
    for (; *flags; flags++)
        if (flag_is_fast_math(*flags))
            return *flags;
    return NULL;
}

static void add_warnings(Candidate *candidate, const Stanza *stanza) {
    if (stanza->replaces)
        strings_take(
            &candidate->warnings,
            g_strdup_printf("this is your own [%s], which takes the place of the built-in %s",
                            stanza->name, stanza->replaces));
    const char *fast_math = first_fast_math(candidate->flags_as_typed);
    bool compiled = source_is_ptx(candidate) || source_is_cubin(candidate);
    if (fast_math && !compiled && candidate_is(candidate, "precise"))
        strings_take(&candidate->warnings,
                     g_strdup_printf("your flags have %s, so precise has it too; "
                                     "--without-fast-math leaves it out",
                                     fast_math));
}

bool candidate_from_stanza(Candidate *candidate, const Stanza *stanza, const Problem *problem,
                           const Variant *variant, GError **error) {
    if (!read_candidate(candidate, stanza, problem, variant, error) ||
        !add_steps(candidate, stanza, problem, variant, error)) {
        candidate_clear(candidate);
        return false;
    }
    add_warnings(candidate, stanza);
    return true;
}
