#include "checker/report/groups.h"

#include "testing.h"

// Its id is the letter that is its title.
static struct finding *named(const char *title, enum bug_kind kind) {
    struct finding *finding = finding_new();
    finding->id = (uint64_t)*title;
    finding->title = title;
    finding->kind = kind;
    return finding;
}

static void add_race(finding_list *list, const char *title, const char *global, uint64_t line,
                     uint64_t other, enum effect effect) {
    struct finding *race = named(title, BUG_RACE);
    race->variable.storage = STORAGE_GLOBAL;
    race->variable.name = global;
    race->impact.effect = effect;
    LIST_ADD(race->locations, (struct location){"a.c", "f", line, 1});
    LIST_ADD(race->locations, (struct location){"a.c", "f", other, 1});
    finding_list_take(list, race);
}

static void findings_gather_by_variable_or_line_and_the_worst_lead(void **state) {
    (void)state;
    finding_list findings = {0};
    add_race(&findings, "a", "clock", 1, 2, EFFECT_UNOBSERVED);
    add_race(&findings, "b", "size", 10, 11, EFFECT_OUTPUT);
    add_race(&findings, "c", "clock", 3, 4, EFFECT_FATAL);
    add_race(&findings, "d", "lone", 20, 21, EFFECT_UNOBSERVED);
    add_race(&findings, "e", "count", 11, 12, EFFECT_UNOBSERVED);
    finding_list_take(&findings, named("f", BUG_DEADLOCK));
    group_list groups = groups_arrange(&findings);

    g_autoptr(GString) shown = g_string_new(NULL);
    FOR_EACH_IN (group, groups) {
        g_string_append_printf(shown, "[%s: ", group->title);
        FOR_EACH_IN (finding, group->findings)
            g_string_append(shown, finding->title);
        g_string_append(shown, "]");
    }
    assert_string_equal(shown->str,
                        "[f: f][2 findings on `clock`: ca][b, and 1 related: be][d: d]");
    for (size_t i = 0; i < findings.count; i++)
        assert_int_equal(findings.items[i].id, "fcabed"[i]);
    groups_clear(&groups);
    finding_list_clear(&findings);
}

static void a_line_does_not_join_two_variables_with_findings_of_their_own(void **state) {
    (void)state;
    finding_list findings = {0};
    add_race(&findings, "a", "now", 1, 2, EFFECT_OUTPUT);
    add_race(&findings, "b", "now", 1, 3, EFFECT_OUTPUT);
    add_race(&findings, "c", "item", 3, 4, EFFECT_OUTPUT);
    add_race(&findings, "d", "item", 4, 5, EFFECT_OUTPUT);
    group_list groups = groups_arrange(&findings);
    assert_int_equal(groups.count, 2);
    groups_clear(&groups);
    finding_list_clear(&findings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(findings_gather_by_variable_or_line_and_the_worst_lead),
        cmocka_unit_test(a_line_does_not_join_two_variables_with_findings_of_their_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
