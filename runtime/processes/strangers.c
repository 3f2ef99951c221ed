#include "runtime/processes/strangers.h"

#include "runtime/base/mix.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/core/clock.h"
#include "runtime/processes/roster.h"
#include "runtime/processes/status.h"

enum { MOST_PROCESSES = 256 };

// Loading a program takes far less. The second is for a script that starts one after another.
#define LONGEST_COMPUTATION_NS (200 * NS_PER_MILLISECOND)
#define LONGEST_SETTLING_NS (2000 * NS_PER_MILLISECOND)
#define FIRST_PAUSE_NS 50000
// Where we cannot see what it sleeps in, that may be a call which the keeper is to let through.
#define LONGEST_HIDDEN_SLEEP_NS (50 * NS_PER_MILLISECOND)

struct look {
    uint64_t hash; // 0 with no stranger.
    int running;   // One that has yet to settle, or 0.
    int lively[ROSTER_LIVELY];
    unsigned lively_count;
    bool is_whole;
};

// Those that are too busy to wait for stay so, with all that they start.
static bool is_known_lively(int pid) {
    for (unsigned i = 0; i < ROSTER_LIVELY; i++)
        if (roster_head()->lively[i] == pid)
            return true;
    return false;
}

static void add_lively(struct look *look, int pid) {
    if (look->lively_count < ROSTER_LIVELY)
        look->lively[look->lively_count++] = pid;
}

static bool sleeps_in_secret(int pid, struct status status) {
    return status.activity == ACTIVITY_SLEEPS && status.threads == 1 && status_is_secret(pid) &&
           !status_awaits_peer(pid);
}

// Returns whether its children are to be looked at.
static bool look_at(struct look *look, int pid, int too_busy) {
    if (roster_find(pid))
        return true;
    struct status status = status_of(pid);
    if (status.activity == ACTIVITY_GONE)
        return false;
    look->hash += mix((uint64_t)pid, 1);
    if (pid != too_busy && !is_known_lively(pid) &&
        (status.activity == ACTIVITY_RUNS || sleeps_in_secret(pid, status)))
        look->running = pid;
    else if (status.activity == ACTIVITY_RUNS ||
             (status.activity == ACTIVITY_SLEEPS &&
              (status.threads > 1 || status.handles_alarms || !status_awaits_peer(pid))))
        add_lively(look, pid);
    return status.activity != ACTIVITY_RUNS;
}

static struct look look_around(int too_busy) {
    static int pids[MOST_PROCESSES];
    const struct roster_head *head = roster_head();
    struct look look = {0};
    unsigned count = 0;
    look.is_whole =
        head->server && status_list_children(head->server, pids, &count, MOST_PROCESSES);
    if (head->client && count < MOST_PROCESSES)
        pids[count++] = head->client;
    for (unsigned i = 0; i < count && !look.running; i++)
        if (look_at(&look, pids[i], too_busy))
            look.is_whole &= status_list_children(pids[i], pids, &count, MOST_PROCESSES);
    return look;
}

// Returns false if it is too busy to wait for.
static bool await_rest(int pid, uint64_t deadline_ns) {
    _Atomic uint32_t *knocks = &roster_head()->knocks;
    uint64_t first_cpu_ns = UINT64_MAX, last_ran_ns = clock_real_ns();
    for (uint64_t pause_ns = FIRST_PAUSE_NS;; pause_ns += pause_ns / 8) {
        uint32_t knocks_before = *knocks;
        if (roster_find(pid))
            return true;
        roster_await(knocks, knocks_before, pause_ns);
        struct status status = roster_find(pid) ? (struct status){0} : status_of(pid);
        if (status.activity == ACTIVITY_RUNS)
            last_ran_ns = clock_real_ns();
        else if (!sleeps_in_secret(pid, status))
            return true;
        else if (clock_real_ns() - last_ran_ns > LONGEST_HIDDEN_SLEEP_NS)
            return false;
        first_cpu_ns = status.cpu_ns < first_cpu_ns ? status.cpu_ns : first_cpu_ns;
        if (status.cpu_ns - first_cpu_ns >= LONGEST_COMPUTATION_NS || clock_real_ns() > deadline_ns)
            return false;
    }
}

void strangers_await_thread(int tid) {
    uint64_t deadline_ns = clock_real_ns() + LONGEST_COMPUTATION_NS;
    while (tid && !roster_find(tid) && status_thread_runs(tid) && clock_real_ns() < deadline_ns)
        roster_await(&roster_head()->knocks, roster_head()->knocks, FIRST_PAUSE_NS);
}

// With one that is lively, the others need not stand still.
static uint64_t verdict_of(const struct look *look) {
    return look->lively_count ? mix((uint64_t)look->lively[0], 2) : look->hash;
}

// One stranger may wake another that has been looked at, so two looks in a row must agree.
bool strangers_settle(void) {
    struct roster_head *head = roster_head();
    uint64_t deadline_ns = clock_real_ns() + LONGEST_SETTLING_NS, before = 0;
    struct look look;
    for (int too_busy = 0;; before = look.running ? 0 : verdict_of(&look)) {
        look = look_around(too_busy);
        if ((!look.running && verdict_of(&look) == before) || clock_real_ns() > deadline_ns)
            break;
        if (look.running && !await_rest(look.running, deadline_ns))
            too_busy = look.running;
    }
    if (look.running)
        add_lively(&look, look.running);
    for (unsigned i = 0; i < ROSTER_LIVELY; i++)
        head->lively[i] = i < look.lively_count ? look.lively[i] : 0;
    head->is_calm = look.is_whole && !look.lively_count;
    head->has_met_strangers |= look.hash != 0;
    bool has_changed = head->strangers != look.hash;
    head->strangers = look.hash;
    return has_changed;
}

bool strangers_exist(void) { return roster_head()->strangers != 0; }

bool strangers_stay_lively(void) {
    int pid = roster_head()->lively[0];
    if (!pid || roster_find(pid))
        return false;
    enum activity activity = status_of(pid).activity;
    return activity == ACTIVITY_RUNS || (activity == ACTIVITY_SLEEPS && !status_awaits_peer(pid));
}
