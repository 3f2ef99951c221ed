#include "checker/report/groups.h"

#include "testing.h"

static json_t *race(const char *id, const char *global, int line, int other, const char *effect) {
    return json_pack("{ss ss ss s{ss ss} s{ss} s[{ss si} {ss si}]}", "id", id, "kind", "race",
                     "title", id, "variable", "storage", "global", "name", global, "impact",
                     "effect", effect, "locations", "file", "a.c", "line", line, "file", "a.c",
                     "line", other);
}

static void findings_gather_by_variable_or_line_and_the_worst_lead(void **state) {
    (void)state;
    json_auto_t *groups = json_array();
    json_auto_t *findings =
        json_pack("[oooooo]", race("a", "clock", 1, 2, "unobserved"),
                  race("b", "size", 10, 11, "output"), race("c", "clock", 3, 4, "fatal"),
                  race("d", "lone", 20, 21, "unobserved"), race("e", "count", 11, 12, "unobserved"),
                  json_pack("{ss ss ss}", "id", "f", "kind", "deadlock", "title", "f"));
    groups_arrange(findings, groups);

    json_auto_t *expected =
        json_pack("[{ss s[s]} {ss s[ss]} {ss s[ss]} {ss s[s]}]", "title", "f", "findings", "f",
                  "title", "2 findings on `clock`", "findings", "c", "a", "title",
                  "b, and 1 related", "findings", "b", "e", "title", "d", "findings", "d");
    assert_true(json_equal(groups, expected));
    FOR_EACH (finding, findings) {
        assert_int_equal(*field_text(finding, "id"), "fcabed"[finding_index]);
    }
}

static void a_line_does_not_join_two_variables_with_findings_of_their_own(void **state) {
    (void)state;
    json_auto_t *groups = json_array();
    json_auto_t *findings =
        json_pack("[oooo]", race("a", "now", 1, 2, "output"), race("b", "now", 1, 3, "output"),
                  race("c", "item", 3, 4, "output"), race("d", "item", 4, 5, "output"));
    groups_arrange(findings, groups);
    assert_int_equal(json_array_size(groups), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_gather_by_variable_or_line_and_the_worst_lead),
        cmocka_unit_test(a_line_does_not_join_two_variables_with_findings_of_their_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
