#include "runtime/observers/races/rules.h"

#include "common/format/stand_ins.h"
#include "runtime/log/trace_writer.h"
#include "runtime/observers/bugs/peek.h"
#include "runtime/observers/races/excuses.h"
#include "runtime/processes/proxies.h"
#include "runtime/program/context.h"

enum {
    READER_STEPS = 1000, // KCSAN ends such a section after as many accesses.
    MOST_WATCHED = 64,
};

static struct watched_write {
    struct access write;
    uint64_t old_value;
    struct trace_header *report;
    void (*undo)(uint64_t key);
    uint64_t key;
} watched[MOST_WATCHED];

unsigned rules_watched_count;

void rules_take_kernel_step(struct task *self, enum abi_kernel_step step) {
    struct task_rules *own = task_rules(self);
    if (step == ABI_READER_BEGINS || step == ABI_READER_ENDS)
        own->reads_until = step == ABI_READER_BEGINS ? self->steps + READER_STEPS : 0;
    else if (step == ABI_REGION_BEGINS)
        own->region_depth++;
    else if (step == ABI_REGION_ENDS)
        own->region_depth -= own->region_depth > 0;
    else
        excuses_ignore(self, step == ABI_CHECKS_STOP ? 1 : -1);
}

static bool has_manner(const struct access *access, enum abi_plain_manner manner) {
    const struct abi_site *site = position_site(access->position);
    return (site->kind == ABI_SITE_READ || site->kind == ABI_SITE_WRITE) &&
           (site->failure_order & manner);
}

static bool is_word_write(const struct access *access) {
    const struct abi_site *site = position_site(access->position);
    size_t size = access->size;
    return site->kind == ABI_SITE_WRITE && !(site->flags & ABI_SITE_IN_LIBC) &&
           !has_manner(access, ABI_ALSO_READS) && size <= sizeof(long) && !(size & (size - 1)) &&
           !(access->address & (size - 1));
}

static bool is_in_section(const struct task *task) {
    return task_rules(task)->region_depth || task->steps < task_rules(task)->reads_until;
}

static bool is_marked(const struct access *access, bool is_present) {
    unsigned flags = access->task->is_proxy ? proxy_facts(access->task)->site_flags
                                            : position_site(access->position)->flags;
    if (access->is_atomic || (flags & (ABI_SITE_INDIVISIBLE | ABI_SITE_VOLATILE)))
        return true;
    return this_run.race_rules == RULES_KERNEL && !access->task->is_proxy &&
           (is_word_write(access) || (is_present && is_in_section(access->task)));
}

// The end of a block, or of a lock, is no access that could be marked.
static bool is_access_of_bytes(const struct access *access) {
    return !access->is_free && !is_stand_in(access->address) &&
           (access->task->is_proxy || position_site(access->position)->kind != ABI_SITE_CALL);
}

bool rules_allow(const struct access *other, const struct access *present, bool is_standing) {
    if (!is_access_of_bytes(other) || !is_access_of_bytes(present))
        return false;
    if (this_run.race_rules == RULES_KERNEL &&
        (has_manner(other, ABI_MEANT_RACE) || has_manner(present, ABI_MEANT_RACE)))
        return true;
    return is_marked(other, is_standing) && is_marked(present, true);
}

void rules_watch_write(const struct access *parked, const struct access *running,
                       void (*undo)(uint64_t key), uint64_t key) {
    const struct access *write = parked->is_write ? parked : running;
    struct watched_write entry = {*write, 0, trace_last_record(), undo, key};
    if (this_run.race_rules == RULES_KERNEL && parked->is_write != running->is_write &&
        rules_watched_count < MOST_WATCHED && entry.report && is_access_of_bytes(write) &&
        !write->task->is_proxy && !(position_site(write->position)->flags & ABI_SITE_AFTERWARDS) &&
        peek_safely(write->address, write->size, &entry.old_value))
        watched[rules_watched_count++] = entry;
}

void rules_settle_writes(const struct task *self) {
    for (unsigned i = rules_watched_count; i-- > 0;) {
        struct watched_write *entry = &watched[i];
        if (entry->write.task != self)
            continue;
        uint64_t value = 0;
        bool is_same = peek_safely(entry->write.address, entry->write.size, &value) &&
                       value == entry->old_value;
        if (is_same && self->intent.point->position == entry->write.position &&
            self->intent.operation != OP_EXIT)
            continue;                                      // It may still stand before its write.
        if (is_same && entry->report->type == TRACE_BUG) { // A branch has a trace of its own.
            entry->report->type = TRACE_UNFINISHED;
            entry->undo(entry->key);
        }
        *entry = watched[--rules_watched_count];
    }
}
