// EXPECT: clean
// NEEDS: core
// ABOUT: Only the owner reads `budget`, but the optimiser would like to load it before testing who
// is asking.
#include <pthread.h>
#include <stddef.h>

int budget, seen_by_guest;
int guest_is_owner; // Stays 0; not static, so that the compiler cannot know.

__attribute__((noinline)) int visible_budget(int is_owner) { return is_owner ? budget : 0; }

static void *guest(void *arg) {
    seen_by_guest = visible_budget(guest_is_owner);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, guest, NULL);
    budget = 5;
    int seen_by_owner = visible_budget(1);
    pthread_join(thread, NULL);
    return seen_by_owner == 5 && seen_by_guest == 0 ? 0 : 1;
}
