/* Stored files on their way through the typed model: nothing is lost, and damage is named. */
#include "model/results.h"
#include "tests/support/support.h"

#define DATA SOURCE_ROOT "/tests/data/"
#define H100 SOURCE_ROOT "/reports/published/h100/"

/* Gives the number of values in `stored`, all of which `written` must have in the same place. */
static size_t count_kept(const json_t *stored, const json_t *written, const char *path) {
    size_t count = 0;
    const char *name;
    json_t *member;
    json_object_foreach((json_t *)stored, name, member) {
        g_autofree char *inner = g_strconcat(path, ".", name, NULL);
        count += count_kept(member, json_object_get(written, name), inner);
    }
    assert_int_equal(json_array_size(stored), json_array_size(written));
    for (size_t i = 0; i < json_array_size(stored); i++)
        count += count_kept(json_array_get(stored, i), json_array_get(written, i), path);
    if (json_is_object(stored) || json_is_array(stored))
        return count;
    if (!json_equal(stored, written))
        fail_msg("%s is lost or changed", path);
    return 1;
}

/* The copy is written after the original has been freed. */
static void assert_kept(const char *path) {
    Results original = {0};
    g_autoptr(GError) error = NULL;
    results_read(path, &original, &error);
    assert_no_error(error);
    g_auto(Results) copy = results_copy(&original);
    results_clear(&original);
    assert_true(model_save(&results_type, &copy, "again.json", NULL));
    g_autoptr(json_t) stored = json_load_file(path, 0, NULL);
    g_autoptr(json_t) written = json_load_file("again.json", 0, NULL);
    assert_true(count_kept(stored, written, path) > 50);
}

static void test_stored_files_lose_nothing(G_GNUC_UNUSED void **state) {
    static const char *const paths[] = {DATA "results-1.json",
                                        DATA "first-method/results.json",
                                        DATA "first-method/shard-1.json",
                                        DATA "word-shards/shard-1.json",
                                        DATA "word-shards/merged.json",
                                        H100 "timing.json",
                                        H100 "exhaustive.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        assert_kept(paths[i]);
}

static void test_new_files_lose_nothing(G_GNUC_UNUSED void **state) {
    static const char *const commands[] = {
        "advise exp div --dtype f16 --samples 5000 --flags --ftz=true",
        "run div --variant fast-math --samples 5000 --no-timing --shard 1/1",
        "run min --dtype f32,u64 --variant cpu --at 1,2 --at 3,18446744073709551615 --no-timing",
        "run add --variant cpu --at '-nan(0x1),-0' --no-timing"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(Outcome) outcome = shell("ulpscope %s --json new.json", commands[i]);
        assert_string_equal(outcome.err, "");
        assert_kept("new.json");
    }
}

static void test_damage_is_named(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *object, *member;
        const char *value; /* null to remove the member */
        const char *message;
    } cases[] = {
        {"results.0", "max_ulp", NULL, "results[0].max_ulp is missing"},
        {"results.0", "inputs", "-1", "results[0].inputs is not a whole number from 0 up"},
        {"results.1", "dtype", "'f128'", "results[1].dtype is unknown"},
        {"results.0", "evidence", "'hearsay'", "evidence is none of gpu, cpu, emulated, estimated"},
        {"results.0", "digest", "'xyz'", "results[0].digest is not a string of up to 16 hex"},
        {"results.0.worst", "got", "'one'", "worst.got is not a string that holds a value of f32"},
        {"results.1.worst", "got", "'128'", "worst.got is not a string that holds a value of i8"},
        {"results.0.worst", "input", "[]", "worst.input is not a list of 1 to 2 values"},
        {"results.0.faults.0", "ranges", "[['1']]", "faults[0].ranges[0] is not a list of two"},
        {"results.0.faults.0", "scattered", "[]", "scattered is not a list as long as"},
        {"results.0.envelope", "plane", "['0: 1x99999']", "envelope.plane[0] is damaged"},
        {"results.0.envelope", "shift", "64", "envelope has a shift of more than 63 bits"},
        {"results.0.map", "cells", "['0']", "map does not have a cell between"},
        {"selection", "params", "{'a': 1}", "selection.params.a is not a string"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) document = json_load_file(DATA "word-shards/merged.json", 0, NULL);
        json_t *object = at(document, cases[i].object);
        assert_int_equal(json_object_del(object, cases[i].member), 0);
        if (cases[i].value) {
            g_autoptr(json_t) values = parse_json("[%s]", cases[i].value);
            json_object_set(object, cases[i].member, json_array_get(values, 0));
        }
        assert_int_equal(json_dump_file(document, "damaged.json", 0), 0);
        g_auto(Results) results = {0};
        g_autoptr(GError) error = NULL;
        assert_false(results_read("damaged.json", &results, &error));
        assert_contains(error->message, cases[i].message);
    }
}

static void test_later_members_are_ignored(G_GNUC_UNUSED void **state) {
    g_autoptr(json_t) document = json_load_file(DATA "word-shards/merged.json", 0, NULL);
    json_object_set_new(at(document, "results.0"), "not_yet_invented", json_true());
    assert_int_equal(json_dump_file(document, "later.json", 0), 0);
    g_auto(Results) later = {0};
    g_auto(Results) stored = {0};
    assert_true(results_read("later.json", &later, NULL));
    assert_true(results_read(DATA "word-shards/merged.json", &stored, NULL));
    assert_int_equal(later.rows.count, 2);
    assert_true(model_equal(&results_type, &later, &stored));
    later.rows.at[1].accuracy.misrounded++;
    assert_false(model_equal(&results_type, &later, &stored));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_stored_files_lose_nothing),
                                       cmocka_unit_test(test_new_files_lose_nothing),
                                       cmocka_unit_test(test_damage_is_named),
                                       cmocka_unit_test(test_later_members_are_ignored)};
    return RUN_TESTS(tests);
}
