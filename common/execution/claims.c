#include "common/execution/claims.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/format/hash.h"

enum {
    // Ends the search: on a machine so crowded, the thread stays unbound.
    MAX_CLAIMS_ON_A_CORE = 8,
    RETRY_US = 500, // About one short run, for which a resource is held.
};
enum { CLAIM_TAKEN = -1, CLAIM_IMPOSSIBLE = -2 };

static struct {
    unsigned users;
    int claim; // Negative while the thread is not bound.
    cpu_set_t allowed;
} core = {.claim = CLAIM_TAKEN};

// Returns the descriptor that holds the claim, or why there is none.
static int claim(const char *kind, uint64_t number) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "conzz-%s-%" PRIx64,
                          kind, number);
    int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (holder < 0)
        return CLAIM_IMPOSSIBLE;
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length;
    if (bind(holder, (struct sockaddr *)&address, (socklen_t)size) == 0)
        return holder;
    int result = errno == EADDRINUSE ? CLAIM_TAKEN : CLAIM_IMPOSSIBLE;
    close(holder);
    return result;
}

static void unbind(void) {
    if (core.claim >= 0) {
        sched_setaffinity(0, sizeof core.allowed, &core.allowed);
        close(core.claim);
    }
    core.claim = CLAIM_TAKEN;
    core.users = 0;
}

// A forked worker needs a core of its own.
static void unbind_after_fork(void) { pthread_atfork(NULL, NULL, unbind); }

void core_claim(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, unbind_after_fork);
    if (core.users++ > 0 || sched_getaffinity(0, sizeof core.allowed, &core.allowed) != 0)
        return;

    // The kernel has put us on a core that is likely to be idle, so the search starts there.
    int current = sched_getcpu();
    for (size_t attempt = 0; attempt < (size_t)MAX_CLAIMS_ON_A_CORE * CPU_SETSIZE; attempt++) {
        size_t cpu = ((size_t)MAX(current, 0) + attempt) % CPU_SETSIZE,
               rank = attempt / CPU_SETSIZE;
        if (!CPU_ISSET(cpu, &core.allowed))
            continue;
        core.claim = claim("core", rank * CPU_SETSIZE + cpu);
        if (core.claim >= 0) {
            cpu_set_t only;
            CPU_ZERO(&only);
            CPU_SET(cpu, &only);
            sched_setaffinity(0, sizeof only, &only);
        }
        if (core.claim != CLAIM_TAKEN)
            return;
    }
}

void core_release(void) {
    if (core.users > 0 && --core.users == 0)
        unbind();
}

static int await_claim(const char *kind, uint64_t key, bool (*should_stop)(void)) {
    int holder;
    while ((holder = claim(kind, key)) == CLAIM_TAKEN && !should_stop())
        g_usleep(RETRY_US);
    return holder;
}

static void close_claim(void *holder) {
    if (*(int *)holder >= 0)
        close(*(int *)holder);
}

static int compare_keys(const void *one, const void *other) {
    uint64_t left = *(const uint64_t *)one, right = *(const uint64_t *)other;
    return (left > right) - (left < right);
}

GArray *resources_claim(char *const *names, bool (*should_stop)(void)) {
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (; *names; names++) {
        uint64_t key = hash_roll(hash_text(*names), getuid());
        g_array_append_val(keys, key);
    }
    g_array_sort(keys, compare_keys); // One order for all, so that no two wait for each other.

    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_set_clear_func(claims, close_claim);
    for (guint i = 0; i < keys->len; i++) {
        uint64_t key = g_array_index(keys, uint64_t, i);
        if (i > 0 && key == g_array_index(keys, uint64_t, i - 1))
            continue;
        // Whoever is next in line keeps the holder from taking the resource straight back.
        int next_in_line = await_claim("next", key, should_stop);
        int holder = await_claim("resource", key, should_stop);
        close_claim(&next_in_line);
        if (holder == CLAIM_TAKEN)
            return NULL;
        g_array_append_val(claims, holder);
    }
    return g_steal_pointer(&claims);
}
