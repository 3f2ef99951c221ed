#include "runtime/entry/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "common/format/hash.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/base/run.h"
#include "runtime/base/shortcut.h"
#include "runtime/choosers/choosers.h"
#include "runtime/choosers/overtime.h"
#include "runtime/choosers/policy/policy.h"
#include "runtime/choosers/replay.h"
#include "runtime/choosers/script/script.h"
#include "runtime/core/clock.h"
#include "runtime/core/events.h"
#include "runtime/core/scheduler.h"
#include "runtime/core/turn.h"
#include "runtime/entry/anchor.h"
#include "runtime/entry/fork_server.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/stacks.h"
#include "runtime/log/limit.h"
#include "runtime/log/trace_writer.h"
#include "runtime/memory/arena.h"
#include "runtime/models/heap/allocator.h"
#include "runtime/models/heap/heap_hooks.h"
#include "runtime/models/heap/sanitizer.h"
#include "runtime/models/libc/fault.h"
#include "runtime/models/libc/file_times.h"
#include "runtime/models/libc/loader.h"
#include "runtime/models/libc/peers.h"
#include "runtime/models/signal/signal.h"
#include "runtime/models/sync/allocator_locks.h"
#include "runtime/models/sync/layout.h"
#include "runtime/models/sync/thread.h"
#include "runtime/observers/bugs/leaks.h"
#include "runtime/observers/bugs/own_heap.h"
#include "runtime/observers/bugs/own_locks.h"
#include "runtime/observers/races/crossings.h"
#include "runtime/observers/races/shadow.h"
#include "runtime/processes/membership.h"
#include "runtime/processes/roster.h"
#include "runtime/program/context.h"
#include "runtime/program/real.h"

extern void *__libc_stack_end;
extern const char *__tsan_default_suppressions(void) __attribute__((weak));

static struct {
    uint64_t key;
    long finished_pid;
    struct trace_end reported; // The executor adds up a run's records.
} process;

static bool is_client(void) { return getenv(CLIENT_VARIABLE) != NULL; }

// The client's shell is the first to come here.
static void tell_of_client(void) {
    _Atomic int32_t *client = &roster_head()->client;
    if (atomic_compare_exchange_strong(client, &(int32_t){0}, (int32_t)RAW_SYSCALL(SYS_getpid)))
        roster_wake((_Atomic uint32_t *)client);
}

void process_start(void) {
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    if (!getenv(CHANNEL_VARIABLE))
        return;
    int saved_errno = errno;
    const char *debugging = getenv("CONZZ_DEBUG");
    this_run.checks_all = debugging && strstr(debugging, "checks");
    this_run.logs_choices = debugging && strstr(debugging, "choices");
    this_run.has_sanitizer = sanitizer_owns_heap();
    RAW_SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", run_program_path, PATH_MAX - 1);
    real_resolve_all();
    layouts_learn();
    loader_learn();
    arena_init();
    heap_init();
    if (this_run.has_sanitizer) {
        sanitizer_give_way();
    } else {
        allocator_choose();
        heap_hooks_init();
    }
    if (heap_rival())
        allocator_locks_quieten(heap_rival());
    stacks_init();
    shadow_init();
    contexts_init();
    scheduler_init();
    enum fork_request purpose = FORK_RUN;
    this_run.channel = fork_server_attach(&purpose);
    if (this_run.channel && this_run.channel->has_client && is_client())
        tell_of_client();
    if (purpose != FORK_RUN && !process_has_instrumented_module())
        fork_server_decline("a wrapper around the instrumented program");
    if (purpose != FORK_RUN && !shortcut_begin)
        fork_server_decline("a build of conzz without shortcuts");
    if (purpose != FORK_RUN)
        shortcut_begin(purpose);
    errno = saved_errno;
}

__attribute__((constructor)) static void start_when_loaded(void) { process_start(); }

static int needs_runtime(struct dl_phdr_info *object, __attribute__((unused)) size_t size,
                         __attribute__((unused)) void *unused) {
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *first =
            (const Elf64_Dyn *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        const char *strings = NULL;
        for (const Elf64_Dyn *entry = first; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_STRTAB && entry->d_un.d_ptr >= object->dlpi_addr)
                strings = (const char *)entry->d_un.d_ptr;
        for (const Elf64_Dyn *entry = first; strings && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_NEEDED && !strcmp(strings + entry->d_un.d_val, "libconzz.so.1"))
                return true;
    }
    return false;
}

bool process_has_instrumented_module(void) {
    return this_run.channel && dl_iterate_phdr(needs_runtime, NULL);
}

void process_take_plan(void) {
    const struct plan *plan = &this_run.channel->plan;
    this_run.max_stall_ns = plan->max_stall_ns;
    this_run.memory_limit = plan->flags & PLAN_DEBUGGED ? 0 : this_run.channel->heap_limit;
    this_run.race_rules = plan->race_rules;
    this_run.lists_comparisons = this_run.channel->lists_comparisons;
    const struct plan *first = anchor_begin(plan);
    this_run.flags = first->flags;
    this_run.cpus = plan->cpus > 1 ? plan->cpus : PLAN_DEFAULT_CPUS;
    choosers_take_plan(first);
    faults_arm(plan->faults, at_most(plan->fault_count, PLAN_MAX_FAULTS));
}

static void announce(void) {
    struct trace_process record = {.key = process.key, .pid = (uint32_t)RAW_SYSCALL(SYS_getpid)};
    trace_write_text(TRACE_PROCESS, &record, sizeof record, run_program_path, NULL);
}

// An executed program is named by how many instrumented ones the run started before it. Its own
// name is left out, so that a witness fits a program that was rebuilt under another.
static uint64_t name_process(void) {
    return hash_roll(1, atomic_fetch_add(&this_run.channel->state.programs_started, 1));
}

// Runs after the program's own exit handlers and static destructors.
static void before_exit(int status, __attribute__((unused)) void *unused) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    if (status == 0)
        threads_check_joined(self);
    scheduler_before_exit(self);
    if (status == 0 && plan_has(PLAN_FIND_LEAKS))
        leaks_find(self);
    runtime_leave_quietly(self);
}

void process_activate(void) {
    process_start();
    if (this_run.is_active || !this_run.channel || this_run.channel->plan.flags & PLAN_UNSCHEDULED)
        return;
    int saved_errno = errno;
    process_take_plan();
    if (is_client() && plan_has(PLAN_FIRST_MODELS))
        return;
    // A process that is to serve warm runs has no script above it, whatever its group says.
    bool has_elders =
        !shortcut.before_thread && (roster_head()->epoch || peers_started_by_script());
    if (has_elders)
        membership_knock();
    if (!roster_self || !roster_head()->has_state)
        clock_catch_up();
    file_times_begin();
    peers_begin();
    process.key = name_process();
    announce();

    struct task *self = arena_keep(sizeof *self);
    task_register(self, NULL, process.key);
    carrier_bind(self);
    if (self->carrier.tid == RAW_SYSCALL(SYS_getpid)) {
        self->carrier.stack_size = (size_t)8 << 20;
        self->carrier.stack_base = (uintptr_t)__libc_stack_end - self->carrier.stack_size;
    }
    scheduler_begin(self);
    this_run.is_active = true;
    signals_activate(self);
    sanitizer_connect();
    (void)on_exit(before_exit, NULL);
    if (__tsan_default_suppressions) {
        const char *text = __tsan_default_suppressions();
        trace_write_text(TRACE_SUPPRESSION, NULL, 0, text ? text : "", NULL);
    }
    if (has_elders) {
        crossings_begin();
        membership_enter(self);
    }
    errno = saved_errno;
    runtime_leave_quietly(self);
}

uint64_t process_forked(const struct task *self, uint32_t ordinal) {
    process.key = hash_roll(~self->key, ordinal);
    announce();
    process.reported = (struct trace_end){0};
    return process.key;
}

void process_finish(void) {
    long pid = RAW_SYSCALL(SYS_getpid);
    if (!this_run.is_active || process.finished_pid == pid)
        return;
    process.finished_pid = pid;
    clock_publish();
    module_flush_edges();
    if (tasks.all.count > 1 && heap_rival() && !own_heap_is_known())
        limit_reached(LIMIT_OWN_ALLOCATOR);
    own_locks_finish();
    script_finish();
    if (steering.policy->finish)
        steering.policy->finish();
    struct trace_end record = scheduler_totals();
    record.process = process.key;
    record.accesses = shadow_access_count;
    record.decisions_used = replay_decisions_used();
    record.hold_events = overtime_events | (this_run.has_seen_era ? HOLD_SAW_ERA : 0) |
                         (this_run.has_seen_weak ? HOLD_SAW_WEAK : 0) |
                         (this_run.has_seen_stale ? HOLD_SAW_STALE : 0);
    record.heap_bytes = (uint32_t)heap_use().in_blocks;
    struct trace_end totals = record;
    record.steps -= process.reported.steps;
    record.decisions_used -= process.reported.decisions_used;
    record.outside_waits -= process.reported.outside_waits;
    record.accesses -= process.reported.accesses;
    process.reported = totals;
    trace_write(TRACE_END, &record, sizeof record);
}

void process_go_on(void) { process.finished_pid = 0; }

// Instrumented modules depend on this library, so their destructors have run by now.
__attribute__((destructor)) static void finish_when_unloaded(void) {
    struct task *self = runtime_enter();
    event_process_ends();
    if (self)
        runtime_leave_quietly(self);
}
