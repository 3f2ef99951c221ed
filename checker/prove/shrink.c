#include "checker/prove/shrink.h"

// Tries without each chunk in turn, the earliest first.
static bool remove_chunks(GArray *items, guint chunk, shrink_trial *trial, void *context) {
    for (guint start = 0; start < items->len;) {
        guint length = MIN(chunk, items->len - start);
        g_autoptr(GArray) rest = g_array_remove_range(g_array_copy(items), start, length);
        enum trial result = trial(context, rest);
        if (result == TRIAL_STOP)
            return false;
        if (result == TRIAL_KEEPS)
            g_array_remove_range(items, start, length);
        else
            start += length;
    }
    return true;
}

bool shrink(GArray *items, shrink_trial *trial, void *context) {
    for (guint chunk = items->len; items->len > 0;) {
        guint before = items->len;
        if (!remove_chunks(items, chunk, trial, context))
            return false;
        if (chunk == 1 && items->len == before)
            break;
        chunk = (MIN(chunk, items->len) + 1) / 2;
    }
    return true;
}
