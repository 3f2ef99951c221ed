#include "checker/finding/codec.h"

#include <glob.h>

#include "testing.h"

static json_t *read_and_write(const json_t *json) {
    g_autoptr(finding_t) finding = finding_from_json(json);
    return finding_to_json(finding);
}

static void assert_all_survive(const char *pattern) {
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        json_auto_t *stored = json_file_read(files.gl_pathv[i], NULL);
        json_auto_t *again = read_and_write(stored);
        if (!json_equal(stored, again))
            fail_msg("%s became\n%s", files.gl_pathv[i], json_dumps(again, JSON_INDENT(2)));
    }
    globfree(&files);
}

static void what_the_release_stored_survives(void **state) {
    (void)state;
    assert_all_survive("../release/*/*/findings/*/finding.json");
}

static void every_field_survives(void **state) {
    (void)state;
    assert_all_survive("unit/every_field.json");
}

// Puts each wrong value in place of each value within `json` in turn.
static void damage_each_value(json_t *whole, json_t *json) {
    json_auto_t *wrongs = json_pack("[n i s [n] {sn}]", -1, "?", "x");
    const char *name;
    json_t *value;
    FOR_EACH (item, json)
        damage_each_value(whole, item);
    json_object_foreach (json, name, value) {
        json_auto_t *kept = json_incref(value);
        FOR_EACH (wrong, wrongs) {
            json_object_set(json, name, wrong);
            json_auto_t *once = read_and_write(whole);
            assert_true(json_is_string(json_object_get(once, "kind")));
            assert_true(json_is_array(json_object_get(once, "locations")));
        }
        json_object_set(json, name, kept);
        damage_each_value(whole, kept);
    }
}

static void a_damaged_finding_still_opens(void **state) {
    (void)state;
    json_auto_t *json = json_file_read("unit/every_field.json", NULL);
    assert_non_null(json);
    damage_each_value(json, json);
}

static void a_finding_of_a_later_kind_is_taken_for_a_crash(void **state) {
    (void)state;
    json_auto_t *json = json_pack("{ss}", "kind", "not yet known");
    g_autoptr(finding_t) finding = finding_from_json(json);
    assert_int_equal(finding->kind, BUG_CRASH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_the_release_stored_survives), cmocka_unit_test(every_field_survives),
        cmocka_unit_test(a_damaged_finding_still_opens),
        cmocka_unit_test(a_finding_of_a_later_kind_is_taken_for_a_crash)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
