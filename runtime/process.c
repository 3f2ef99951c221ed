#include "runtime/process.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

#include "common/format/hash.h"
#include "runtime/base/arena.h"
#include "runtime/base/raw_syscall.h"
#include "runtime/check/shadow.h"
#include "runtime/coverage/context.h"
#include "runtime/fault.h"
#include "runtime/fork_server.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/stacks.h"
#include "runtime/interpose/interpose.h"
#include "runtime/report/sanitizer.h"
#include "runtime/report/trace_writer.h"
#include "runtime/schedule/breakpoint.h"
#include "runtime/schedule/policy/policy.h"
#include "runtime/schedule/polling.h"
#include "runtime/schedule/scheduler.h"
#include "runtime/shortcut/warm_start.h"
#include "runtime/signals.h"

extern void *__libc_stack_end;
extern const char *__tsan_default_suppressions(void) __attribute__((weak));

struct channel *process_channel;
struct process_settings process_settings;
char process_path[PATH_MAX] SPARSE;
bool process_is_active;
bool process_has_sanitizer;

static uint64_t process_key;
static long finished_pid;
static struct trace_end reported; // The executor adds up a run's records.
static uint64_t planned_seed;
static uint32_t planned_policy;

void process_start(void) {
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    if (!getenv(CHANNEL_VARIABLE))
        return;
    int saved_errno = errno;
    process_has_sanitizer = sanitizer_owns_heap();
    RAW_SYSCALL(SYS_readlink, "/proc/self/exe", process_path, sizeof process_path - 1);
    interpose_resolve_all();
    arena_init();
    heap_init();
    stacks_init();
    shadow_init();
    contexts_init();
    scheduler_init();
    enum fork_request purpose = FORK_RUN;
    process_channel = fork_server_attach(&purpose);
    if (purpose != FORK_RUN && !process_has_instrumented_module())
        fork_server_decline("a wrapper around the instrumented program");
    if (purpose == FORK_WARM)
        warm_start_begin();
    if (purpose == FORK_IN_PLACE)
        in_place_serve();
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
    return process_channel && dl_iterate_phdr(needs_runtime, NULL);
}

static uint32_t at_most(uint32_t count, uint32_t limit) { return count < limit ? count : limit; }

void process_take_plan(void) {
    const struct plan *plan = &process_channel->plan;
    planned_seed = plan->seed;
    planned_policy = plan->policy < POLICY_COUNT ? plan->policy : POLICY_RUN_ON;
    process_settings = (struct process_settings){
        .max_stall_ns = plan->max_stall_ns,
        .focus = plan->focus,
        .memory_limit = plan->flags & PLAN_DEBUGGED ? 0 : process_channel->heap_limit,
        .policy = planned_policy == POLICY_REPLAY ? POLICY_REPLAY : POLICY_RUN_ON,
        .flags = plan->flags,
        .depth = plan->depth,
        .length = plan->length,
        .cpus = plan->cpus > 1 ? plan->cpus : PLAN_DEFAULT_CPUS,
    };
    for (uint32_t i = 0; i < at_most(plan->promoted_count, PLAN_MAX_PROMOTED); i++)
        module_mark_site(plan->promoted[i], SITE_PROMOTED);
    breakpoints_arm(plan->breakpoints, at_most(plan->breakpoint_count, PLAN_MAX_BREAKPOINTS));
    faults_arm(plan->faults, at_most(plan->fault_count, PLAN_MAX_FAULTS));
}

// Only a breakpoint counts the entries to a function.
static void forget_entries(const struct thread *thread) {
    for (uint32_t i = 0; thread->points.slots && i <= thread->points.mask; i++) {
        struct point *point = thread->points.slots[i].pointer;
        if (point && point->position && point->position == context_of(point->position)->base)
            point->visits = 0;
    }
}

void process_end_set_up(void) {
    static bool has_ended;
    if (has_ended)
        return;
    has_ended = true;
    process_settings.seed = planned_seed;
    process_settings.policy = planned_policy;
    policy_begin(&process_channel->plan);
    polling_begin(planned_seed);
    choice_begin();
    struct thread *first = threads_all.items[0];
    forget_entries(first);
    if (policy->arrive)
        policy->arrive(first);
}

static void announce(void) {
    struct trace_process record = {.key = process_key, .pid = (uint32_t)RAW_SYSCALL(SYS_getpid)};
    trace_write_text(TRACE_PROCESS, &record, sizeof record, process_path, NULL);
}

// An executed program is named by how many instrumented ones the run started before it. Its own
// name is left out, so that a witness fits a program that was rebuilt under another.
static uint64_t name_process(void) {
    return hash_roll(1, atomic_fetch_add(&process_channel->state.programs_started, 1));
}

// Runs after the program's own exit handlers and static destructors.
static void before_exit(void) {
    struct thread *self = runtime_enter();
    if (!self)
        return;
    scheduler_before_exit(self);
    runtime_leave_quietly(self);
}

void process_activate(void) {
    process_start();
    if (process_is_active || !process_channel)
        return;
    int saved_errno = errno;
    process_take_plan();
    process_key = name_process();
    announce();

    struct thread *self = arena_allocate(sizeof *self);
    thread_register(self, NULL, process_key);
    thread_bind(self);
    if (self->tid == RAW_SYSCALL(SYS_getpid)) {
        self->stack_size = (size_t)8 << 20;
        self->stack_base = (uintptr_t)__libc_stack_end - self->stack_size;
    }
    scheduler_begin(self);
    process_is_active = true;
    signals_activate(self);
    sanitizer_connect();
    (void)atexit(before_exit);
    if (__tsan_default_suppressions) {
        const char *text = __tsan_default_suppressions();
        trace_write_text(TRACE_SUPPRESSION, NULL, 0, text ? text : "", NULL);
    }
    errno = saved_errno;
    runtime_leave_quietly(self);
}

void process_forked(struct thread *self, uint32_t ordinal) {
    process_key = hash_roll(~self->key, ordinal);
    announce();
    threads_forked(self, process_key);
    scheduler_forked(self);
    reported = (struct trace_end){0};
}

void process_finish(void) {
    long pid = RAW_SYSCALL(SYS_getpid);
    if (!process_is_active || finished_pid == pid)
        return;
    finished_pid = pid;
    module_flush_edges();
    if (policy->finish)
        policy->finish();
    struct trace_end record = scheduler_totals();
    record.process = process_key;
    record.accesses = shadow_access_count;
    struct trace_end totals = record;
    record.steps -= reported.steps;
    record.decisions_used -= reported.decisions_used;
    record.outside_waits -= reported.outside_waits;
    record.accesses -= reported.accesses;
    reported = totals;
    trace_write(TRACE_END, &record, sizeof record);
}

void process_go_on(void) { finished_pid = 0; }

// Instrumented modules depend on this library, so their destructors have run by now.
__attribute__((destructor)) static void finish_when_unloaded(void) {
    struct thread *self = runtime_enter();
    process_finish();
    if (self)
        runtime_leave_quietly(self);
}

static _Noreturn void stop(void) {
    if (process_channel)
        atomic_store(&process_channel->state.stopped, 1);
    for (;;)
        RAW_SYSCALL(SYS_exit_group, EXIT_FAILURE);
}

void process_stop(void) {
    process_finish();
    stop();
}

// The process waits to be killed, because a parent that saw it exit might fail for that.
void process_stop_over_memory(void) {
    if (!process_channel || plan_has(PLAN_DEBUGGED))
        process_refuse("the runtime has run out of memory\n  fuzz a smaller test");
    if (in_place_is_active)
        in_place_abandon("too much memory");
    warm_start_decline("a set-up that passes the limit on memory");
    uint64_t all_signals = UINT64_MAX;
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, &all_signals, NULL, sizeof all_signals);
    atomic_store(&process_channel->state.stopped, FORK_STOPPED_OVER_MEMORY);
    for (;;)
        RAW_SYSCALL(SYS_pause);
}

void process_refuse(const char *text) {
    if (process_channel)
        trace_write_text(TRACE_REFUSAL, NULL, 0, text, NULL);
    else
        RAW_SYSCALL(SYS_write, 2, text, strlen(text));
    stop();
}
