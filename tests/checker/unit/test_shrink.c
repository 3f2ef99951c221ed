#include "checker/prove/shrink.h"

#include "testing.h"

// The property: 17, 18 and 900 are all there.
static enum trial has_needles(void *context, GArray *items) {
    int *trials_left = context;
    if ((*trials_left)-- <= 0)
        return TRIAL_STOP;
    int found = 0;
    for (guint i = 0; i < items->len; i++) {
        int item = g_array_index(items, int, i);
        found += item == 17 || item == 18 || item == 900;
    }
    return found == 3 ? TRIAL_KEEPS : TRIAL_LOSES;
}

static GArray *haystack(void) {
    GArray *items = g_array_new(false, false, sizeof(int));
    for (int item = 0; item < 1000; item++)
        g_array_append_val(items, item);
    return items;
}

static void three_of_a_thousand_take_few_trials(void **state) {
    (void)state;
    g_autoptr(GArray) items = haystack();
    assert_true(shrink(items, has_needles, &(int){60}));
    assert_int_equal(items->len, 3);
    assert_memory_equal(items->data, ((int[]){17, 18, 900}), 3 * sizeof(int));
}

static void stopping_early_keeps_the_property(void **state) {
    (void)state;
    g_autoptr(GArray) items = haystack();
    assert_false(shrink(items, has_needles, &(int){8}));
    assert_in_range(items->len, 4, 999);
    assert_int_equal(has_needles(&(int){1}, items), TRIAL_KEEPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(three_of_a_thousand_take_few_trials),
                                       cmocka_unit_test(stopping_early_keeps_the_property)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
