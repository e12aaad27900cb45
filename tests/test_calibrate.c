/* Profiles, and `calibrate` through a stand-in driver whose SFU has secret coefficients. */
#include "harness/calibrate/fit.h"
#include "harness/calibrate/probes.h"
#include "harness/compile/toolkit.h"
#include "tests/support/support.h"

static void write_profile(const char *path, const Profile *profile) {
    g_autofree char *text = profile_format(profile);
    write_file(path, text);
}

/* Each coefficient is moved at random, by about what separates the nominal ones from a real SFU's.
 * The segments that must give exactly 0 or stay below 1 keep theirs. */
static void write_secret(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autofree Profile *profile = profile_nominal();
    for (SfuFunction function = 0; function < SFU_FUNCTIONS; function++) {
        for (int i = 1; i < sfu_shapes[function].segments - 1; i++) {
            Segment *segment = &profile->segments[function][i];
            int grain = function == SFU_TANH ? 1024 : 1;
            segment->constant += g_rand_int_range(random, -40000, 40000);
            segment->c1 += (int64_t)grain * g_rand_int_range(random, -2, 3);
            segment->c2 += (int64_t)grain * g_rand_int_range(random, -2, 3);
        }
    }
    write_profile("secret.profile", profile);
}

static Outcome on_stand_in(const char *settings, const char *arguments) {
    g_autofree char *folder = built("tests/stand_in");
    return shell("LD_LIBRARY_PATH='%s' STAND_IN_SFU=secret.profile %s ulpscope %s", folder,
                 settings, arguments);
}

#define SOME_OPS "run exp log sin tanh rsqrt --variant fast-math --samples 50000 --no-timing "

static void test_secret_sfu_is_recovered(G_GNUC_UNUSED void **state) {
    write_secret();
    /* ULPSCOPE_TEST_BLOCKS=1024 verifies all inputs, which takes some minutes. */
    const char *blocks = g_getenv("ULPSCOPE_TEST_BLOCKS");
    g_autofree char *command =
        g_strconcat("calibrate -o unit --blocks ", blocks ? blocks : "1", NULL);
    g_auto(Outcome) calibrated = on_stand_in("", command);
    assert_string_equal(calibrated.err, "");
    assert_int_equal(calibrated.status, 0);
    g_autofree Profile *fitted = profile_find("unit/unit.profile", NULL);
    assert_int_equal(fitted->mismatches, 0);
    assert_int_equal(fitted->verified, (blocks ? g_ascii_strtoull(blocks, NULL, 10) : 1) << 22);

    g_auto(Outcome) measured = on_stand_in("", SOME_OPS "--json gpu.json");
    g_auto(Outcome) compared =
        shell("ulpscope " SOME_OPS "--profile unit/unit.profile --json fitted.json >/dev/null; "
              "ulpscope " SOME_OPS "--json built-in.json >/dev/null; "
              "ulpscope compare gpu.json fitted.json; ulpscope compare gpu.json built-in.json");
    assert_contains(compared.out,
                    "Of 5 rows, B is worse somewhere in 0, and better somewhere in 0");
    assert_contains(compared.out,
                    "Bit-identical: exp f32 fast-math, log f32 fast-math, sin f32 fast-math, tanh");
    assert_contains(compared.out, "Bit-identical: none");

    g_auto(Outcome) again = on_stand_in("", command);
    assert_contains(again.err, "capture.xz exists");
    g_auto(Outcome) cut =
        shell("head -c 900000 unit/capture.xz > cut.xz; ulpscope calibrate --from cut.xz -o cut");
    assert_contains(cut.err, "damaged or cut short");
}

/* The first input is in rcp's table. The second is in no table, but in a block that is verified. */
static void test_flawed_sfus_are_rejected(G_GNUC_UNUSED void **state) {
    write_secret();
    g_auto(Outcome) misfit =
        on_stand_in("STAND_IN_FLAW=1069547521", "calibrate -o misfit --blocks 1");
    assert_int_equal(misfit.status, 2);
    assert_contains(misfit.err, "no quadratic gives segment 64 of rcp");
    assert_true(g_file_test("misfit/capture.xz", G_FILE_TEST_EXISTS));
    assert_false(g_file_test("misfit/unit.profile", G_FILE_TEST_EXISTS));

    g_auto(Outcome) elsewhere =
        on_stand_in("STAND_IN_FLAW=-574619643", "calibrate -o elsewhere --blocks 2");
    assert_int_equal(elsewhere.status, 2);
    assert_contains(elsewhere.out, "1 of 2 blocks differ; 0xddc00005 gives");
    g_autofree Profile *fitted = profile_find("elsewhere/unit.profile", NULL);
    assert_true(fitted->mismatches > 0);
}

static void test_only_a_verified_profile_is_emulated(G_GNUC_UNUSED void **state) {
    static const struct {
        uint64_t verified, mismatches;
        const char *evidence;
    } cases[] = {{UINT64_C(1) << 32, 0, "'emulated'"},
                 {UINT64_C(1) << 32, 1, "'estimated'"},
                 {UINT64_C(1) << 31, 0, "'estimated'"}};
    g_autofree Profile *profile = profile_find(NULL, NULL);
    assert_true(profile_is_verified(profile));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        profile->verified = cases[i].verified;
        profile->mismatches = cases[i].mismatches;
        write_profile("some.profile", profile);
        g_autoptr(json_t) document = shell_json(
            "ulpscope run exp log --variant precise --at 1 --profile some.profile --json -");
        assert_json(at(document, "results.0.evidence"), cases[i].evidence);
        assert_json(at(document, "results.1.evidence"), "'emulated'");
    }
}

/* The figures are those measured on hardware, as cited in docs/emulator.md. */
static void test_the_nominal_sfu_is_near_the_hardware(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *op, *variant, *range, *metric;
        double figure;
    } cases[] = {{"reciprocal", "fast-math", "1:2", "max_ulp", 0.975},
                 {"rsqrt", "fast-math", "1:4", "max_ulp", 1.515},
                 {"sqrt", "fast-math", "1:4", "max_ulp", 0.944},
                 {"exp2", "fast-math", "-1:-0.01", "max_ulp", 2.055},
                 {"tanh", "fast-math", "0.01:8", "max_ulp", 133.96},
                 {"sin", "fast-math", "0.1:3.14159", "max_abs", 3.47e-7},
                 {"cos", "fast-math", "0.1:3.14159", "max_abs", 4.04e-7},
                 {"log2", "fast-math", "0.5:2", "max_abs", 2.15e-7},
                 {"exp", "precise", "-20:-0.1", "max_ulp", 1.94},
                 {"exp2", "precise", "-128:-126", "max_ulp", 2.39},
                 {"tanh", "precise", "0.5:1", "max_ulp", 1.82}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) document = shell_json(
            "ulpscope run %s --variant %s --range %s --samples 500000 --profile nominal --json -",
            cases[i].op, cases[i].variant, cases[i].range);
        assert_json(at(document, "results.0.evidence"), "'estimated'");
        assert_near(json_number(at(document, "results.0"), cases[i].metric) / cases[i].figure, 1,
                    0.2);
    }
}

static void test_stored_and_damaged_profiles(G_GNUC_UNUSED void **state) {
    g_autofree Profile *stored = profile_find(SOURCE_ROOT "/tests/data/unit-1.profile", NULL);
    assert_int_equal(stored->segments[SFU_RCP][1].c1, -64522);
    static const char *const cases[][2] = {{"sed 's/$/\\r/'", ""},
                                           {"head -c -3", "must end with"},
                                           {"head -n 100", "expected 'rcp 96'"},
                                           {"sed '1s/1/2/'", "has format 2"},
                                           {"sed 9d", "expected 'rcp 4'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Outcome) outcome =
            shell("%s '" SOURCE_ROOT "/tests/data/unit-1.profile' > p; ulpscope run exp --at 1 "
                  "--variant precise --profile p",
                  cases[i][0]);
        assert_int_equal(outcome.status, i == 0 ? 0 : 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

#define STORED_CAPTURE SOURCE_ROOT "/reports/published/h100/capture.xz"

static void ignore_progress(G_GNUC_UNUSED double share) {
}

/* Each probe is one instruction, whatever the toolkit. */
static void check_first_block_of_probes(void) {
    g_auto(Capture) capture = {0};
    assert_true(capture_read(&capture, STORED_CAPTURE, NULL));
    FOR_EACH (digest, capture.digests) {
        digest->blocks.count = 1;
    }
    g_autofree Profile *profile = profile_find(NULL, NULL);
    g_autoptr(GString) report = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    probes_verify(profile, &capture.digests, NULL, ignore_progress, report, &error);
    assert_no_error(error);
    assert_int_equal(profile->verified, 1 << 22);
    assert_int_equal(profile->mismatches, 0);
    assert_contains(report->str, "ex2.approx.ftz.bf16    0 of 1 blocks differ");
}

/* These rows were measured on an H100, from the PTX of CUDA 13.0. Another toolkit's may differ. */
static void test_built_in_profile_gives_an_h100_s_bits(G_GNUC_UNUSED void **state) {
    assert_non_null(toolkit_open(NULL));
    if (toolkit_version() != 1300) {
        check_first_block_of_probes();
        return;
    }
    g_autoptr(json_t) stored = json_load_file(SOURCE_ROOT "/tests/data/h100-digests.json", 0, NULL);
    size_t compared = 0;
    const char *command;
    json_t *digests;
    json_object_foreach(stored, command, digests) {
        g_autoptr(json_t) document =
            shell_json("cd '" SOURCE_ROOT "' && ulpscope run %s --json -", command);
        const json_t *rows = at(document, "results");
        assert_int_equal(json_array_size(rows), json_array_size(digests));
        for (size_t i = 0; i < json_array_size(rows); i++, compared++) {
            const json_t *row = json_array_get(rows, i);
            assert_json(at(row, "evidence"), "'emulated'");
            if (!json_equal(at(row, "digest"), json_array_get(digests, i)))
                fail_msg("%s %s differs", json_text(row, "op"), json_text(row, "variant"));
        }
    }
    assert_int_equal(compared, 12);
}

/* Verification is left out, since it takes minutes. */
static void test_the_stored_capture_gives_the_built_in_profile(G_GNUC_UNUSED void **state) {
    g_autoptr(GError) error = NULL;
    g_auto(Capture) capture = {0};
    capture_read(&capture, STORED_CAPTURE, &error);
    assert_no_error(error);
    g_autofree Profile *fitted = fit_profile(&capture, &error);
    assert_no_error(error);
    const Profile *built_in = profile_built_in();
    assert_string_equal(fitted->source, built_in->source);
    assert_int_not_equal(fitted->segments[SFU_TANH][0].c1, 0);
    assert_memory_equal(fitted->segments, built_in->segments, sizeof fitted->segments);
    assert_int_equal(capture.digests.count, 26);
    FOR_EACH (digest, capture.digests) {
        assert_int_equal(digest->blocks.count, PROBE_BLOCKS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_secret_sfu_is_recovered),
        cmocka_unit_test(test_flawed_sfus_are_rejected),
        cmocka_unit_test(test_only_a_verified_profile_is_emulated),
        cmocka_unit_test(test_the_nominal_sfu_is_near_the_hardware),
        cmocka_unit_test(test_stored_and_damaged_profiles),
        cmocka_unit_test(test_built_in_profile_gives_an_h100_s_bits),
        cmocka_unit_test(test_the_stored_capture_gives_the_built_in_profile)};
    return RUN_TESTS(tests);
}
