#include "runtime/schedule/progress.h"

#include "runtime/base/mix.h"
#include "runtime/base/table.h"
#include "runtime/schedule/scheduler.h"

enum {
    // Enough for some dozens of waiting threads each to go round their loop twice.
    STEPS_TO_BE_SURE = 512,
    // A cycle longer than this passes for progress. The table then stays in the processor's cache.
    MOST_REMEMBERED = 8000,
};

bool progress_is_watched;

static struct table seen;
static uint64_t first_step;
static uint64_t first_effort, news_effort; // When the watch began, and when it last saw news.

void progress_begin_watch(void) {
    if (progress_is_watched)
        return;
    progress_is_watched = true;
    first_step = scheduler_steps;
    first_effort = news_effort = scheduler_effort();
}

void progress_end_watch(void) {
    if (progress_is_watched)
        table_clear(&seen);
    progress_is_watched = false;
}

void progress_note(uint64_t place, uint64_t detail) {
    if (seen.count == MOST_REMEMBERED)
        table_clear(&seen);
    if (table_add(&seen, mix(place, detail)))
        news_effort = scheduler_effort();
}

enum progress progress_judge(void) {
    if (!progress_is_watched || news_effort - first_effort <= scheduler_effort() - news_effort)
        return PROGRESS_NONE;
    return scheduler_steps - first_step < STEPS_TO_BE_SURE ? PROGRESS_UNSURE : PROGRESS_MADE;
}
