// Debian's Concurrency Kit locks in inline assembly, which ThreadSanitizer takes for no lock.
// EXPECT: clean
// NEEDS: libc
#define CK_USE_CC_BUILTINS 0
#include <assert.h>
#include <ck_spinlock.h>
#include <pthread.h>

static ck_spinlock_fas_t swapped = CK_SPINLOCK_FAS_INITIALIZER;
static ck_spinlock_ticket_t ticket = CK_SPINLOCK_TICKET_INITIALIZER;
static int first, second;

static void *work(void *unused) {
    ck_spinlock_fas_lock(&swapped);
    first++;
    ck_spinlock_fas_unlock(&swapped);
    ck_spinlock_ticket_lock(&ticket);
    second++;
    ck_spinlock_ticket_unlock(&ticket);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    pthread_join(thread, NULL);
    assert(first == 2 && second == 2);
}
