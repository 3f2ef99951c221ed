// Three renames each check that they make no cycle, a step at a time, and together make one.
#include "harness.h"

enum { FOLDERS = 10, ROOT = 0 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int parents[FOLDERS] = {0, 0, 1, 2, 0, 4, 5, 0, 7, 8};

static bool is_inside(int folder, int ancestor) {
    for (int depth = 0; folder != ROOT && folder != ancestor; depth++) {
        assert(depth < FOLDERS);
        LOCKED(&lock)
        folder = parents[folder];
    }
    return folder == ancestor;
}

static void move(int number) {
    int folder = 1 + 3 * number, target = 3 + 3 * ((number + 1) % 3);
    for (int look = 0; look < 4 * number; look++)
        is_inside(target, FOLDERS);
    if (!is_inside(target, folder))
        LOCKED(&lock)
    parents[folder] = target;
}

int main(void) {
    start(move, 3);
    join_all();
    is_inside(1, FOLDERS);
}
