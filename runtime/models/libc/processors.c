// The program sees the plan's CPU count, whatever the machine has and wherever we are pinned.
#include "runtime/models/libc/processors.h"

#include <sched.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "runtime/base/run.h"
#include "runtime/models/libc/interpose.h"

long __sysconf(int name);

static int planned_count(void) { return (int)this_run.cpus; }

EXPORT long sysconf(int name) {
    bool is_count = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
    return is_count && this_run.is_active ? planned_count() : __sysconf(name);
}

EXPORT int get_nprocs(void) { return this_run.is_active ? planned_count() : REAL(get_nprocs)(); }

EXPORT int get_nprocs_conf(void) {
    return this_run.is_active ? planned_count() : REAL(get_nprocs_conf)();
}

// Affinities are only remembered: the CPUs that the program names need not exist.
static struct table affinities; // From a thread to its set of the first 64 CPUs.

static uint64_t all_planned(void) {
    return planned_count() >= 64 ? UINT64_MAX : ((uint64_t)1 << planned_count()) - 1;
}

static uint64_t affinity_of(const struct task *task) {
    for (; task; task = task->parent) {
        const struct table_slot *slot = table_find(&affinities, (uintptr_t)task);
        if (slot)
            return slot->number;
    }
    return all_planned();
}

static int get(const struct task *task, size_t size, cpu_set_t *set) {
    uint64_t cpus = affinity_of(task);
    if (size < sizeof cpus)
        return EINVAL;
    memset(set, 0, size);
    memcpy(set, &cpus, sizeof cpus);
    return 0;
}

static int pin(const struct task *task, size_t size, const cpu_set_t *set) {
    uint64_t cpus = 0;
    memcpy(&cpus, set, size < sizeof cpus ? size : sizeof cpus);
    if (!(cpus & all_planned()))
        return EINVAL;
    if (!task)
        return 0;
    // Its children inherited the old set.
    for (unsigned i = 0; i < tasks.live.count; i++) {
        const struct task *child = tasks.live.items[i];
        uint64_t inherited = child->parent == task ? affinity_of(child) : 0;
        if (inherited)
            table_slot(&affinities, (uintptr_t)child)->number = inherited;
    }
    table_slot(&affinities, (uintptr_t)task)->number = cpus & all_planned();
    return 0;
}

INTERPOSE(int, sched_getaffinity, (pid_t pid, size_t size, cpu_set_t *set), (pid, size, set)) {
    return get(pid ? task_by_tid(pid) : self, size, set) ? fail_with_errno(EINVAL) : 0;
}

INTERPOSE(int, sched_setaffinity, (pid_t pid, size_t size, const cpu_set_t *set),
          (pid, size, set)) {
    return pin(pid ? task_by_tid(pid) : self, size, set) ? fail_with_errno(EINVAL) : 0;
}

INTERPOSE(int, pthread_getaffinity_np, (pthread_t handle, size_t size, cpu_set_t *set),
          (handle, size, set)) {
    return get(task_by_handle(handle), size, set);
}

INTERPOSE(int, pthread_setaffinity_np, (pthread_t handle, size_t size, const cpu_set_t *set),
          (handle, size, set)) {
    return pin(task_by_handle(handle), size, set);
}

void processors_take_attributes(const struct task *child, const pthread_attr_t *attributes) {
    cpu_set_t set; // Full if they name none.
    if (pthread_attr_getaffinity_np(attributes, sizeof set, &set) == 0 &&
        !CPU_ISSET(CPU_SETSIZE - 1, &set))
        pin(child, sizeof set, &set);
}

// Threads are spread over the CPUs that they may use.
unsigned processor_of(const struct task *task) {
    uint64_t cpus = affinity_of(task);
    for (unsigned skip = task->label % (unsigned)__builtin_popcountll(cpus); skip > 0; skip--)
        cpus &= cpus - 1;
    return (unsigned)__builtin_ctzll(cpus);
}

INTERPOSE(int, sched_getcpu, (), ()) { return (int)processor_of(self); }

INTERPOSE(int, getcpu, (unsigned *cpu, unsigned *node), (cpu, node)) {
    if (cpu)
        *cpu = processor_of(self);
    if (node)
        *node = 0;
    return 0;
}
