// The program sees the plan's CPU count, whatever the machine has and wherever we are pinned.
#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "runtime/interpose/interpose.h"
#include "runtime/process.h"

long __sysconf(int name);

static int planned_count(void) {
    return process_settings.cpus ? (int)process_settings.cpus : PLAN_DEFAULT_CPUS;
}

// Libraries ask in their constructors, before the runtime is active.
static bool is_planned(void) { return process_is_active || process_settings.cpus; }

EXPORT long sysconf(int name) {
    bool is_count = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
    return is_count && is_planned() ? planned_count() : __sysconf(name);
}

EXPORT int get_nprocs(void) { return is_planned() ? planned_count() : REAL(get_nprocs)(); }

EXPORT int get_nprocs_conf(void) {
    return is_planned() ? planned_count() : REAL(get_nprocs_conf)();
}

static int fill(size_t size, cpu_set_t *set) {
    if (size < CPU_ALLOC_SIZE((size_t)planned_count()))
        return EINVAL;
    CPU_ZERO_S(size, set);
    for (size_t cpu = 0; cpu < (size_t)planned_count(); cpu++)
        CPU_SET_S(cpu, size, set);
    return 0;
}

INTERPOSE(int, sched_getaffinity, (pid_t pid, size_t size, cpu_set_t *set), (pid, size, set)) {
    (void)pid;
    return fill(size, set) ? fail_with_errno(EINVAL) : 0;
}

INTERPOSE(int, pthread_getaffinity_np, (pthread_t handle, size_t size, cpu_set_t *set),
          (handle, size, set)) {
    (void)handle;
    return fill(size, set);
}

INTERPOSE(int, sched_getcpu, (), ()) { return (int)self->number % planned_count(); }

// The CPUs that the program names need not exist.
#define INTERPOSE_PINNING(function, subject)                                                       \
    EXPORT int function(subject whose, size_t size, const cpu_set_t *set) {                        \
        return thread_self && !thread_self->in_runtime ? 0 : REAL(function)(whose, size, set);     \
    }

INTERPOSE_PINNING(sched_setaffinity, pid_t)
INTERPOSE_PINNING(pthread_setaffinity_np, pthread_t)
INTERPOSE_PINNING(pthread_attr_setaffinity_np, pthread_attr_t *)
