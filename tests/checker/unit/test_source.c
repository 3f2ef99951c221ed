#include "checker/describe/source.h"

#include <string.h>

#include "testing.h"

// '@' marks the column that the compiler gives for the access.
static void expect_sized(const char *marked, uint64_t size, bool of_argument,
                         const char *expression) {
    g_autoptr(GString) line = g_string_new(marked);
    g_string_replace(line, "@", "", 1);
    g_autofree char *found =
        source_expression(line->str, strcspn(marked, "@") + 1, size, of_argument);
    assert_string_equal(found ? found : "(none)", expression ? expression : "(none)");
}

static void expect(const char *marked, bool of_argument, const char *expression) {
    expect_sized(marked, sizeof(void *), of_argument, expression);
}

static void reads(void **state) {
    (void)state;
    expect("if (q->@head)", false, "q->head");
    expect("n = @queue->head;", false, "queue");
    expect("f(h->rows[i + 1].@cost, 2)", false, "h->rows[i + 1].cost");
    expect("sum += s.@table[k[0]][j];", false, "s.table[k[0]][j]");
    expect("return @*p->next + 1;", false, "*p->next");
    expect("@__asm__ __volatile__(\"lock; incl %0\"", true, NULL);
    expect("x = ((struct job *)arg)->@size;", false, "((struct job *)arg)->size");
}

static void elements(void **state) {
    (void)state;
    expect_sized("y = @info->marks[i];", 4, false, "info->marks[i]");
    expect_sized("y = @info->marks[i];", 8, false, "info");
    expect_sized("y = @scale*marks[i];", 4, false, "scale");
    expect_sized("y = @rows[i].cells[j] + 1;", 8, false, "rows[i].cells[j]");
    expect_sized("y = a->@rows[i].cells[j];", 8, false, "a->rows[i]");
}

static void writes(void **state) {
    (void)state;
    expect("    q->head @= NULL;", false, "q->head");
    expect("if (ok) total[i] @<<= 2;", false, "total[i]");
    expect("*out @= 1;", false, "*out");
    expect("pool->made@++;", false, "pool->made");
    expect("if (@--entry->users == 0)", false, "entry->users");
}

static void calls(void **state) {
    (void)state;
    expect("state->items.@push_back(3);", false, "state->items");
    expect("@pthread_mutex_lock(&pool->lock);", true, "pool->lock");
    expect("@memcpy(to, from, 8);", false, NULL);
    expect("@memset(to + 1, 0, 8);", true, NULL);
    expect("@delete node->left;", true, "node->left");
}

static void a_line_that_has_changed_gives_nothing(void **state) {
    (void)state;
    expect("short@", false, NULL);
    expect("mid@dle = 1;", false, NULL);
    expect("@= 1;", false, NULL);
    expect("@}", false, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads), cmocka_unit_test(elements),
                                       cmocka_unit_test(writes), cmocka_unit_test(calls),
                                       cmocka_unit_test(a_line_that_has_changed_gives_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
