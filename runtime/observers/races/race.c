#include "runtime/observers/races/race.h"

#include "common/format/hash.h"
#include "common/format/stand_ins.h"
#include "runtime/base/mix.h"
#include "runtime/heap/heap.h"
#include "runtime/log/coverage.h"
#include "runtime/log/trace_writer.h"
#include "runtime/observers/bugs/bug.h"
#include "runtime/observers/bugs/crash.h"
#include "runtime/observers/bugs/identity.h"
#include "runtime/observers/races/excuses.h"
#include "runtime/observers/races/implied.h"
#include "runtime/observers/races/lanes.h"
#include "runtime/observers/races/rules.h"
#include "runtime/observers/races/thread_safe.h"
#include "runtime/processes/proxies.h"
#include "runtime/program/context.h"
#include "runtime/program/linkage.h"

// A run lists a candidate in its first few pairs of contexts, and in a sample of the rest that
// differs from run to run. The checker tries one at a time; all tell the search where sharing is.
enum { CONTEXTS_PER_CANDIDATE = 3 };

enum { RECENT_PAIRS = 256 }; // These stay in the processor's cache, as `seen_pairs` does not.

enum { MOST_RETRACTIONS = 256 }; // Each has taken the time and the room of a report.

// What is known of two positions, beyond an enum candidate_order.
enum { PROTECTED = ORDER_SYNC + 1, ADJACENT };

static struct {
    struct table seen_pairs, listed_candidates, reported;
    uint64_t sample_salt, recent_pairs[RECENT_PAIRS];
    unsigned retractions;
} races;

void race_vary_sample(uint64_t salt) { races.sample_salt = salt; }

static bool is_first_time(const struct access *one, const struct access *other, unsigned relation) {
    uint32_t place =
        UNLIKELY(one->task->is_proxy) ? (uint32_t)one->task->intent.point->key : one->position;
    uint64_t key = mix((uint64_t)place << 32 | other->position, relation);
    uint64_t *recent = &races.recent_pairs[key % RECENT_PAIRS];
    if (key == *recent)
        return false;
    *recent = key;
    return table_add(&races.seen_pairs, key);
}

static unsigned flags_of(const struct access *access) {
    return access->task->is_proxy ? proxy_facts(access->task)->site_flags
                                  : position_site(access->position)->flags;
}

static bool is_marked(const struct access *access) {
    return access->is_atomic || (flags_of(access) & (ABI_SITE_INDIVISIBLE | ABI_SITE_VOLATILE));
}

// Code that makes its atomic operations of assembly mixes them with volatile accesses.
static bool are_hand_made_atomics(const struct access *one, const struct access *other) {
    return ((flags_of(one) | flags_of(other)) & ABI_SITE_INDIVISIBLE) && is_marked(one) &&
           is_marked(other);
}

static bool are_handler_and_its_thread(const struct access *one, const struct access *other) {
    return lanes_share_thread(one->task, other->task) &&
           (lane_is_handler(task_lane(one->task)) || lane_is_handler(task_lane(other->task)));
}

// C's rules are for threads. With a handler, or with another process, volatile is the way to share.
// Such pairs are still candidates, since a switch between them may do harm.
static bool are_shared_by_custom(const struct access *parked, const struct access *running) {
    return (parked->task->is_proxy || are_handler_and_its_thread(parked, running)) &&
           is_marked(parked) && is_marked(running);
}

// Its lock does not keep out a handler.
static bool are_kept_apart_by_libc(const struct access *one, const struct access *other) {
    static const bool locks_writers[] = {
#define HIDDEN_STATE(id, name, is_locked) is_locked,
#include "common/format/hidden_states.def"
#undef HIDDEN_STATE
    };
    uintptr_t state = (one->address - STAND_IN_STATES) / STAND_IN_BYTES;
    return state < HIDDEN_STATE_COUNT && locks_writers[state] && one->is_write && other->is_write &&
           !are_handler_and_its_thread(one, other);
}

// `present` is being made now; the other's thread may have gone on.
static bool is_excused(const struct access *other, const struct access *present) {
    return excuses_is_ignored(present->task) || excuses_is_benign(present->address) ||
           excuses_is_benign(other->address) || are_hand_made_atomics(other, present) ||
           are_kept_apart_by_libc(other, present);
}

// Nearly every lock is used after it was set up, and every block after it was allocated.
static bool is_worth_trying(const struct access *earlier, const struct access *later,
                            enum candidate_order order) {
    if (order == ORDER_WEAK)
        return true;
    bool is_use = later->is_atomic && position_site(later->position)->kind == ABI_SITE_CALL;
    return !(is_use && order == ORDER_SYNC) && !implied_is_allocation(earlier->position);
}

static struct identity identity_of(const struct access *one, const struct access *other) {
    return one->task->is_proxy ? identity_of_crossing(one->task, other->position)
                               : identity_of_race(one->position, other->position);
}

struct trace_access race_describe(const struct access *access, const struct segment *segment) {
    struct trace_access described = {.site = position_site_key(access->position),
                                     .context = context_of(access->position)->key,
                                     .thread = access->task->runs_on,
                                     .line_key = identity_of_access(access->position),
                                     .step = segment->step,
                                     .run_step = segment->run_step,
                                     .operation = access->is_write ? OP_WRITE : OP_READ};
    described.line = position_user_frame(access->position).frame->line;
    if (access->is_free)
        described.operation = OP_FREE;
    if (segment->lockset) {
        described.lock_site = position_site_key(segment->lockset->locks[0].position);
        described.lock_context = context_of(segment->lockset->locks[0].position)->key;
    }
    return described;
}

static void list_candidate(const struct access *earlier, const struct segment *earlier_segment,
                           const struct access *later, const struct segment *later_segment,
                           enum candidate_order order) {
    uint64_t sites = mix(position_site_key(earlier->position), position_site_key(later->position));
    uint64_t id = hash_bug(BUG_RACE, identity_of(earlier, later).key);
    uint64_t key = mix(mix(sites, id), order);
    uint64_t times_seen = ++table_slot(&races.listed_candidates, key)->number;
    if (mix(mix(races.sample_salt, key), times_seen) % times_seen >= CONTEXTS_PER_CANDIDATE)
        return;
    struct trace_candidate candidate = {.first = race_describe(earlier, earlier_segment),
                                        .second = race_describe(later, later_segment),
                                        .id = id,
                                        .address = earlier->address,
                                        .order = order,
                                        .follows_signal = crash_is_being_handled()};
    trace_write_text(TRACE_CANDIDATE, &candidate, sizeof candidate,
                     position_file(earlier->position), position_file(later->position));
}

static bool is_unreported(uint64_t identity, enum bug_proof proof) {
    return table_add(&races.reported, mix(identity, proof));
}

// An allocator that we cannot see may have handed such memory from one thread to another.
static bool may_be_reused_unseen(uintptr_t address) {
    if (!heap_rival() || module_is_instrumented(heap_rival()) ||
        linkage_file_at((const void *)address))
        return false;
    for (unsigned i = 0; i < tasks.live.count; i++) {
        const struct carrier *carrier = &tasks.live.items[i]->carrier;
        if (address - carrier->stack_base < carrier->stack_size)
            return false;
    }
    return true;
}

static void report_ordering(const struct access *earlier, const struct lockset *earlier_locks,
                            const struct access *later, struct clock_entry known) {
    struct identity identity = identity_of(earlier, later);
    if (!is_unreported(identity.key, PROOF_ORDERING))
        return;
    const struct task *self = later->task;
    bug_begin(BUG_RACE, PROOF_ORDERING, 0);
    bug_add_access(earlier, false);
    bug_add_access(later, !later->is_free);
    if (known.weak > known.happened && known.culprit)
        bug_add_actor(&(struct actor){.role = ROLE_WEAK_ATOMIC,
                                      .task = tasks.all.items[known.culprit_thread]->player,
                                      .position = known.culprit,
                                      .flags = ACTOR_ATOMIC});
    bug_add_earlier_task(earlier->task, earlier_locks ? earlier_locks->locks : NULL,
                         earlier_locks ? earlier_locks->count : 0);
    bug_add_task(self);
    bug_commit(identity);
}

// KRACE's alias pair: a write, and another thread's read of it.
static void cover_alias(const struct access *earlier, const struct access *later) {
    if (!earlier->is_write || later->is_write)
        return;
    uint64_t pair = mix(position_site_key(earlier->position), position_site_key(later->position));
    coverage_mark(BITMAP_ALIASES_START + pair % BITMAP_ALIASES_SIZE);
}

void race_consider(const struct access *earlier, const struct segment *earlier_segment,
                   const struct access *later, const struct segment *later_segment) {
    struct clock_entry known =
        vector_clock_get(&task_history(later->task)->clock, earlier_segment->task);
    unsigned relation = ORDER_NONE;
    if ((earlier->is_atomic && later->is_atomic) ||
        locksets_exclude(earlier_segment->lockset, later_segment->lockset))
        relation = PROTECTED;
    // An atomic operation whose effect has been seen is over, whatever its memory order.
    else if ((earlier->is_atomic ? known.weak : known.happened) >= earlier_segment->clock)
        relation = ORDER_SYNC;
    else if (known.weak >= earlier_segment->clock)
        relation = ORDER_WEAK;

    if (!is_first_time(earlier, later, relation))
        return;
    cover_alias(earlier, later);
    if (relation == PROTECTED || is_excused(earlier, later))
        return;
    // Two that stand there at the same moment are still a race: the program has misused the type.
    if (relation == ORDER_WEAK && thread_safe_type_makes(earlier->position) &&
        thread_safe_type_makes(later->position))
        relation = ORDER_SYNC;
    // The kernel orders the closing of a number and its next opening.
    if (relation == ORDER_WEAK && is_stand_in(later->address))
        relation = ORDER_NONE;
    // Two fibers on one thread can never stand at their accesses together.
    if (relation == ORDER_NONE && lanes_share_thread(earlier->task, later->task) &&
        !is_stand_in(later->address))
        relation = ORDER_WEAK;
    // A handler always follows its thread, though only a mask can make it.
    if (are_handler_and_its_thread(earlier, later) && !(is_marked(earlier) && is_marked(later)))
        relation = ORDER_NONE;
    // A switch between such a pair may still do harm. And the kernel orders what C11 does not.
    if (!rules_are_c11() && (rules_allow(earlier, later, false) ||
                             (relation == ORDER_WEAK && this_run.race_rules == RULES_KERNEL)))
        relation = ORDER_SYNC;
    if (!is_worth_trying(earlier, later, relation))
        return;
    list_candidate(earlier, earlier_segment, later, later_segment, relation);
    bool is_proof = relation == ORDER_WEAK ||
                    (relation == ORDER_NONE && (this_run.memory & MEMORY_PROVES_UNORDERED) &&
                     !is_stand_in(later->address));
    if (is_proof && plan_has(PLAN_TRACK_CALLS) && !may_be_reused_unseen(later->address))
        report_ordering(earlier, earlier_segment->lockset, later, known);
}

// The same lines may yet race with a write that changes something.
static void unreport(uint64_t identity) {
    struct table_slot *slot = table_find(&races.reported, mix(identity, PROOF_ADJACENT));
    if (slot && races.retractions < MOST_RETRACTIONS) {
        races.retractions++;
        table_remove(&races.reported, slot);
    }
}

bool race_report_adjacent(const struct access *parked, const struct access *running) {
    if (is_excused(parked, running) || excuses_is_ignored(parked->task) ||
        are_shared_by_custom(parked, running) ||
        (!rules_are_c11() && rules_allow(parked, running, true)) ||
        !is_first_time(parked, running, ADJACENT + races.retractions))
        return false;
    struct identity identity = identity_of(parked, running);
    if (!is_unreported(identity.key, PROOF_ADJACENT))
        return true;
    bug_begin(BUG_RACE, PROOF_ADJACENT, 0);
    bug_add_access(parked, true);
    bug_add_access(running, true);
    bug_add_task(parked->task);
    bug_add_task(running->task);
    bug_commit(identity);
    rules_watch_write(parked, running, unreport, identity.key);
    return true;
}
