#include "checker/describe/moments.h"

#include "common/format/hash.h"

// A short story is told whole, but for polling. A longer one keeps its faults and, of the threads
// that take part in the bug, the last hand-over and the latest forced switches.
enum { MAX_TOLD_IN_FULL = 10, MAX_TOLD_IN_PART = 6, MAX_TIMEOUTS_TOLD = 2 };

static void *as_key(uint64_t number) { return GSIZE_TO_POINTER(number); }

struct listing {
    GArray *moments;
    GHashTable *waiting; // A thread that could run to the index of the moment that counts its hold.
    unsigned undescribed;
};

static void add_moment(struct listing *listing, struct moment moment) {
    moment.undescribed = listing->undescribed;
    listing->undescribed = 0;
    g_array_append_val(listing->moments, moment);
}

static void add_hold(struct listing *listing, struct moment moment) {
    void *thread = as_key(moment.actor->thread), *index;
    if (!g_hash_table_lookup_extended(listing->waiting, thread, NULL, &index)) {
        index = as_key(listing->moments->len);
        g_hash_table_insert(listing->waiting, thread, index);
        moment.kind = MOMENT_HOLD;
        add_moment(listing, moment);
    }
    g_array_index(listing->moments, struct moment, GPOINTER_TO_SIZE(index)).held_ns +=
        moment.actor->value;
}

static void add_step(struct listing *listing, const struct trace_record *record) {
    const struct trace_step *step = record->body;
    struct moment moment = {.step = *record}, timeout = {0};
    bool has_hold = false;
    struct trace_record part;
    for (struct trace_reader reader = trace_read(record->tail, record->tail_size);
         trace_next(&reader, &part);) {
        if (part.type != TRACE_ACTOR)
            continue;
        moment.actor = part.body;
        moment.kind = step->next ? MOMENT_HAND_OVER : MOMENT_FAULT;
        if (moment.actor->role == ROLE_STALE || moment.actor->role == ROLE_SPURIOUS) {
            moment.kind = MOMENT_STALE;
            add_moment(listing, moment);
            return;
        }
        if (moment.actor->role == ROLE_HELD) {
            add_hold(listing, moment);
            has_hold = true;
        } else if (moment.actor->role == ROLE_TIMED_OUT) {
            timeout = moment;
        } else if (moment.actor->thread != step->next) {
            listing->undescribed -= step->next && listing->undescribed;
            if (moment_is_forced(&moment))
                g_hash_table_insert(listing->waiting, as_key(moment.actor->thread),
                                    as_key(listing->moments->len));
            add_moment(listing, moment);
        }
        moment.actor_index++;
    }
    timeout.kind = MOMENT_TIMEOUT;
    timeout.is_during_hold = has_hold;
    if (timeout.actor)
        add_moment(listing, timeout);
    g_hash_table_remove(listing->waiting, as_key(step->next));
}

static bool is_event_of(const struct trace_event *event, const struct actor *actor) {
    return event->site == actor->site && event->context == actor->context &&
           (!actor->address || event->object == actor->address);
}

struct moments moments_list(const struct run *run, const struct bug *bug,
                            const struct actor *earlier) {
    g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
    struct listing listing = {g_array_new(false, false, sizeof(struct moment)), waiting, 0};
    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record) && record.body != bug->record.body;) {
        const struct decision *decision = record.body;
        if (record.type == TRACE_DECISION) {
            listing.undescribed += decision->next != decision->thread;
            g_hash_table_remove(waiting, as_key(decision->next));
        } else if (record.type == TRACE_STEP) {
            add_step(&listing, &record);
        } else if (record.type == TRACE_EVENT && earlier && is_event_of(record.body, earlier)) {
            add_moment(&listing, (struct moment){.kind = MOMENT_CAUSE});
        }
    }
    struct moments moments = {.list.count = listing.moments->len,
                              .undescribed = listing.undescribed};
    moments.list.items = (struct moment *)(void *)g_array_free(listing.moments, false);
    return moments;
}

struct choosing {
    GHashTable *parties; // Keys of the threads that the story is about.
    GHashTable *visits;  // A thread's place to how often it gave up the turn there unforced.
    GHashTable *seen;    // Going backwards: the threads and places that have had a moment.
    unsigned hand_overs, forced, told, timeouts_told;
    bool has_no_culprit; // A failure's actors are only those of its faults.
};

static void *place_of(const struct moment *moment) {
    return as_key(hash_roll(hash_roll(moment->actor->thread, moment->actor->site), moment->kind));
}

static bool is_notable(const struct moment *moment) {
    return moment->kind == MOMENT_HAND_OVER &&
           (moment_step(moment)->flags &
            (DECISION_FORCED | DECISION_SPURIOUS | DECISION_INTERRUPTS));
}

static bool takes_part(const struct namer *namer, const struct finding *finding,
                       const struct trace_actor *subject) {
    g_autofree char *thread = namer_thread(namer, subject->thread, subject->thread_number);
    FOR_EACH_IN (actor, finding->actors)
        if (g_str_equal(actor->thread, thread) && !actor_is_origin(actor) && !actor->is_idle)
            return true;
    return finding->kind == BUG_FAILURE && subject->thread_number == 0;
}

static void survey(struct choosing *choosing, const struct moments *moments,
                   const struct namer *namer, const struct finding *finding) {
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (moment, moments->list) {
        if (!moment->actor)
            continue;
        choosing->hand_overs += moment->kind == MOMENT_HAND_OVER;
        choosing->forced += is_notable(moment);
        size_t visits = GPOINTER_TO_SIZE(g_hash_table_lookup(choosing->visits, place_of(moment)));
        g_hash_table_insert(choosing->visits, place_of(moment),
                            as_key(visits + !is_notable(moment)));
        void *thread = as_key(moment->actor->thread);
        if (g_hash_table_add(judged, thread) && takes_part(namer, finding, moment->actor))
            g_hash_table_add(choosing->parties, thread);
    }
    // Few forced switches have survived shrinking, so the bug needs them.
    FOR_EACH_IN (moment, moments->list)
        if (moment->actor && is_notable(moment) &&
            (choosing->forced <= MAX_TOLD_IN_PART || choosing->has_no_culprit))
            g_hash_table_add(choosing->parties, as_key(moment->actor->thread));
}

static bool is_party(const struct choosing *choosing, const struct moment *moment) {
    return g_hash_table_contains(choosing->parties, as_key(moment->actor->thread));
}

static bool recurs(const struct choosing *choosing, const struct moment *moment) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(choosing->visits, place_of(moment))) > 1;
}

static bool tells_hand_over(struct choosing *choosing, const struct moment *moment) {
    bool is_last = g_hash_table_add(choosing->seen, as_key(moment->actor->thread));
    bool is_short = choosing->hand_overs <= MAX_TOLD_IN_FULL;
    if (is_notable(moment))
        return is_short || choosing->forced <= MAX_TOLD_IN_PART ||
               (is_party(choosing, moment) && choosing->told++ < MAX_TOLD_IN_PART);
    bool is_last_here = g_hash_table_add(choosing->seen, place_of(moment));
    if (!is_party(choosing, moment))
        return is_short && !recurs(choosing, moment) && !(moment->actor->flags & ACTOR_SLEEPS);
    return is_short ? is_last_here : is_last && choosing->told++ < MAX_TOLD_IN_PART;
}

// A sleep's end matters only when it is what a thread was held for.
static bool tells_timeout(struct choosing *choosing, const struct moment *moment) {
    bool is_wait = !(moment->actor->flags & ACTOR_SLEEPS);
    bool matters = is_party(choosing, moment)
                       ? is_wait || moment->is_during_hold
                       : is_wait && !recurs(choosing, moment) &&
                             (moment->is_during_hold || choosing->hand_overs <= MAX_TOLD_IN_FULL);
    return matters && g_hash_table_add(choosing->seen, place_of(moment)) &&
           choosing->timeouts_told++ < MAX_TIMEOUTS_TOLD;
}

// The longest hold of a thread that takes part is told, or else the longest of all.
static void tell_longest_hold(const struct choosing *choosing, struct moments *moments) {
    struct moment *longest = NULL;
    FOR_EACH_IN (moment, moments->list) {
        if (!moment->held_ns)
            continue;
        int lead = longest ? is_party(choosing, moment) - is_party(choosing, longest) : 1;
        if (lead > 0 || (lead == 0 && moment->held_ns > longest->held_ns))
            longest = moment;
    }
    if (longest)
        longest->is_told = true;
}

void moments_choose(struct moments *moments, const struct namer *namer,
                    const struct finding *finding) {
    g_autoptr(GHashTable) parties = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) visits = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct choosing choosing = {.parties = parties,
                                .visits = visits,
                                .seen = seen,
                                .has_no_culprit = finding->kind == BUG_FAILURE};
    survey(&choosing, moments, namer, finding);
    for (size_t i = moments->list.count; i-- > 0;) {
        struct moment *moment = &moments->list.items[i];
        moment->is_told =
            moment->kind == MOMENT_FAULT || moment->kind == MOMENT_STALE ||
            (moment->kind == MOMENT_HAND_OVER && tells_hand_over(&choosing, moment)) ||
            (moment->kind == MOMENT_TIMEOUT && tells_timeout(&choosing, moment));
    }
    tell_longest_hold(&choosing, moments);
}
