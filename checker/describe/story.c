#include "checker/describe/story.h"

#include "common/base/text.h"

// A story should fit on a screen. A longer one keeps its faults and, of the threads that take part
// in the bug, the last hand-over and the latest forced switches.
enum { MAX_TOLD_IN_FULL = 12, MAX_TOLD_IN_PART = 6 };

// A hand-over, a fault, or the earlier half of the bug.
struct moment {
    struct trace_record record;
    uint64_t thread;
    uint32_t thread_number;
    bool is_told;
};

// The actor may be another finding's. The result is valid until the next step is added.
static struct step *add_step(struct finding *finding, enum step_type type,
                             const struct actor *actor, const char *text) {
    const struct location *at = &actor_frame(actor)->at;
    struct step step = no_step;
    step.type = type;
    step.thread = finding_keep(finding, actor->thread);
    step.text = finding_keep(finding, text);
    step.site = actor->site;
    step.context = actor->context;
    if (*at->file)
        step.at = (struct location){finding_keep(finding, at->file),
                                    finding_keep(finding, at->function), at->line, at->column};
    LIST_ADD(finding->story, step);
    return &finding->story.items[finding->story.count - 1];
}

// "its write of `count`", "pthread_mutex_lock on `lock`". The runtime gives a called function its
// name, and everything else a few plain words.
static char *name_operation(const struct actor *actor) {
    static const char *const words[] = {"read", "write", "call", "loop", "fence", NULL};
    const char *operation = actor->operation;
    const char *object = actor_object(actor);
    bool is_access = actor->size || !actor->address;
    bool is_plain = (strchr(operation, ' ') && !strchr(operation, '(')) ||
                    (is_access && g_strv_contains(words, operation));
    if (!*object)
        return g_strconcat(is_plain ? "its " : "", operation, NULL);
    return g_strdup_printf(is_plain ? "its %s of `%s`" : "%s on `%s`", operation, object);
}

static enum step_type word_hand_over(const struct trace_step *body, const struct actor *actor,
                                     GString *text) {
    const char *operation = actor->operation;
    g_autofree char *deed = name_operation(actor);
    if (!body->next) {
        g_string_printf(text, "sees %s fail (an injected fault)", operation);
        return STEP_FAULT;
    }
    if (body->flags & DECISION_FORCED) {
        g_string_printf(text, "is preempted%s%s", *operation ? " before " : "",
                        *operation ? deed : "");
        return STEP_PREEMPTED;
    }
    if (g_str_equal(operation, "thread exit") || !*operation) {
        g_string_assign(text, *operation ? "ends" : "gives way");
        return STEP_ENDS;
    }
    if (g_str_equal(operation, "loop") || g_str_has_prefix(operation, "atomic "))
        g_string_assign(text, "spins");
    else
        g_string_printf(text, "waits in %s", deed);
    return STEP_WAITS;
}

static void tell_hand_over(const struct namer *namer, const struct trace_record *record,
                           struct finding *finding) {
    const struct trace_step *body = record->body;
    g_autoptr(finding_t) parts = finding_new();
    namer_describe(namer, record, parts);
    const struct actor *actor = parts->actors.count ? parts->actors.items : &no_actor;
    g_autoptr(GString) text = g_string_new(NULL);
    enum step_type type = word_hand_over(body, actor, text);
    struct step *step = add_step(finding, type, actor, text->str);
    g_autofree char *next = namer_thread(namer, body->next, body->next_number);
    step->next = finding_keep(finding, body->next ? next : NULL);
    step->is_spurious = body->flags & DECISION_SPURIOUS;
}

static void tell_deed(struct finding *finding, enum step_type type, const struct actor *actor,
                      const char *remark) {
    g_autofree char *deed = actor_deed(actor);
    struct step *step =
        add_step(finding, type, actor, actor->role == ROLE_FREED ? "frees the block" : deed);
    step->remark = finding_keep(finding, remark);
}

static void tell_race(struct finding *finding) {
    const struct actor *first = finding_actor(finding, ROLE_ACCESS, 0);
    g_autofree char *remark =
        g_strdup_printf(finding->proof == PROOF_ADJACENT ? "while %s is about to %s it"
                                                         : "with nothing to order it after %s's %s",
                        first->thread, actor_verb(first));
    tell_deed(finding, STEP_BUG, finding_actor(finding, ROLE_ACCESS, 1), remark);
}

static void tell_ending(struct finding *finding) {
    if (finding->kind == BUG_RACE) {
        tell_race(finding);
        return;
    }
    FOR_EACH_IN (actor, finding->actors) {
        if (actor->role == ROLE_ACCESS) {
            tell_deed(finding, STEP_BUG, actor,
                      finding->kind == BUG_USE_AFTER_FREE ? "in the freed block" : NULL);
        } else if (actor->role == ROLE_FAILING) {
            add_step(finding, STEP_BUG, actor, bug_kind_words(finding->kind)->failing);
        } else if (actor->role == ROLE_WAITING) {
            g_autofree char *deed = name_operation(actor);
            g_autofree char *text = g_strconcat("waits for ever in ", deed, NULL);
            add_step(finding, STEP_BUG, actor, text);
        }
    }
}

// The half of the bug that happened some time before it came to light, or NULL.
static const struct actor *earlier_actor(const struct finding *finding) {
    const struct actor *earlier = &no_actor;
    if (finding->kind != BUG_RACE)
        earlier = finding_actor(finding, ROLE_FREED, 0);
    else if (finding->proof == PROOF_ORDERING)
        earlier = finding_actor(finding, ROLE_ACCESS, 0);
    return earlier == &no_actor ? NULL : earlier;
}

static bool is_event_of(const struct trace_event *event, const struct actor *actor) {
    return event->site == actor->site && event->context == actor->context &&
           (!actor->address || event->object == actor->address);
}

// The runtime describes only so many hand-overs; `*undescribed` counts those after the last.
static GArray *list_moments(const struct run *run, const struct bug *bug,
                            const struct actor *earlier, unsigned *undescribed) {
    GArray *moments = g_array_new(false, false, sizeof(struct moment));
    struct trace_record record, part;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record) && record.body != bug->record.body;) {
        struct moment moment = {.record = record};
        const struct decision *decision = record.body;
        if (record.type == TRACE_DECISION && decision->next != decision->thread)
            ++*undescribed;
        if (record.type == TRACE_STEP) {
            *undescribed = 0;
            struct trace_reader parts = trace_read(record.tail, record.tail_size);
            if (!trace_next(&parts, &part) || part.type != TRACE_ACTOR)
                continue;
            moment.thread = ((const struct trace_actor *)part.body)->thread;
            moment.thread_number = ((const struct trace_actor *)part.body)->thread_number;
        } else if (record.type != TRACE_EVENT || !earlier || !is_event_of(record.body, earlier)) {
            continue;
        }
        g_array_append_val(moments, moment);
    }
    return moments;
}

static bool takes_part(const struct finding *finding, const char *thread) {
    FOR_EACH_IN (actor, finding->actors) {
        if (g_str_equal(actor->thread, thread) && !actor_is_origin(actor))
            return true;
    }
    return false;
}

static void choose_moments(const struct namer *namer, const struct finding *finding,
                           GArray *moments) {
    g_autoptr(GHashTable) threads_seen = g_hash_table_new(NULL, NULL);
    unsigned steps = 0, forced = 0, told = 0;
    for (guint i = 0; i < moments->len; i++) {
        const struct trace_record *record = &g_array_index(moments, struct moment, i).record;
        steps += record->type == TRACE_STEP;
        forced += record->type == TRACE_STEP &&
                  (((const struct trace_step *)record->body)->flags & DECISION_FORCED);
    }
    for (guint i = moments->len; i-- > 0;) {
        struct moment *moment = &g_array_index(moments, struct moment, i);
        const struct trace_step *step = moment->record.body;
        if (moment->record.type != TRACE_STEP)
            continue;
        g_autofree char *thread = namer_thread(namer, moment->thread, moment->thread_number);
        bool is_last = g_hash_table_add(threads_seen, GSIZE_TO_POINTER(moment->thread));
        bool is_forced = step->flags & (DECISION_FORCED | DECISION_SPURIOUS);
        bool is_party = finding->kind == BUG_FAILURE ? is_forced : takes_part(finding, thread);
        moment->is_told = steps <= MAX_TOLD_IN_FULL || !step->next ||
                          (is_forced && forced <= MAX_TOLD_IN_PART) ||
                          (is_party && (is_last || is_forced) && told++ < MAX_TOLD_IN_PART);
    }
}

static void tell_gap(struct finding *finding, unsigned *count) {
    if (!*count)
        return;
    g_autofree char *text = g_strdup_printf("%u other switch%s", *count, plural(*count, "es"));
    add_step(finding, STEP_GAP, &no_actor, text);
    *count = 0;
}

// An access that was no scheduling point has no event. It lies in its thread's last turn, or in
// an earlier one if there was any. Returns the moment that ends that turn, or the length.
static guint place_earlier(const struct namer *namer, const GArray *moments,
                           const struct actor *earlier, bool *is_sure) {
    guint place = moments->len, turns = 0;
    for (guint i = moments->len; earlier && i-- > 0;) {
        const struct moment *moment = &g_array_index(moments, struct moment, i);
        if (moment->record.type == TRACE_EVENT) {
            *is_sure = true;
            return i;
        }
        g_autofree char *thread = namer_thread(namer, moment->thread, moment->thread_number);
        if (g_str_equal(earlier->thread, thread) && turns++ == 0)
            place = i;
    }
    *is_sure = turns <= 1;
    return place;
}

void story_add(const struct namer *namer, const struct bug *bug, struct finding *finding) {
    const struct actor *earlier = earlier_actor(finding);
    unsigned undescribed = 0, untold = 0;
    g_autoptr(GArray) moments = list_moments(namer->run, bug, earlier, &undescribed);
    choose_moments(namer, finding, moments);
    bool is_sure;
    guint earlier_place = place_earlier(namer, moments, earlier, &is_sure);

    for (guint i = 0; i <= moments->len; i++) {
        if (earlier && i == earlier_place) {
            tell_gap(finding, &untold);
            tell_deed(finding, STEP_CAUSE, earlier,
                      is_sure && !undescribed ? NULL : "in this turn or another");
        }
        const struct moment *moment =
            i < moments->len ? &g_array_index(moments, struct moment, i) : NULL;
        if (moment && moment->is_told) {
            tell_gap(finding, &untold);
            tell_hand_over(namer, &moment->record, finding);
        } else if (moment) {
            untold += moment->record.type == TRACE_STEP;
        }
    }
    untold += undescribed;
    tell_gap(finding, &untold);
    tell_ending(finding);
}
