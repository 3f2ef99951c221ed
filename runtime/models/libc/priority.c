// A process's own nice value is only remembered. A thread that had lowered it would hold the turn
// while a busy machine gave it little time, and so would slow the whole run.
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/models/libc/interpose.h"

static struct {
    bool is_remembered;
    int value;
} niceness;

static bool is_own(__priority_which_t which, id_t who) {
    return which == PRIO_PROCESS && (!who || who == (id_t)getpid() || task_by_tid((pid_t)who));
}

static int remember(long value) {
    niceness.is_remembered = true;
    return niceness.value = (int)(value < PRIO_MIN   ? PRIO_MIN
                                  : value < PRIO_MAX ? value
                                                     : PRIO_MAX - 1);
}

INTERPOSE(int, getpriority, (__priority_which_t which, id_t who), (which, who)) {
    return niceness.is_remembered && is_own(which, who) ? niceness.value
                                                        : REAL(getpriority)(which, who);
}

INTERPOSE(int, setpriority, (__priority_which_t which, id_t who, int value), (which, who, value)) {
    if (!is_own(which, who))
        return REAL(setpriority)(which, who, value);
    remember(value);
    return 0;
}

INTERPOSE(int, nice, (int change), (change)) {
    return remember((long)change +
                    (niceness.is_remembered ? niceness.value : REAL(getpriority)(PRIO_PROCESS, 0)));
}
