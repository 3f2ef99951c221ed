#include "checker/describe/story.h"

#include "common/base/text.h"

// A longer story keeps its faults and, of the threads that take part in the bug, the last hand-over
// and the latest forced switches.
enum { MAX_TOLD_IN_FULL = 12, MAX_TOLD_IN_PART = 6 };

// A hand-over, a fault, or the earlier half of the bug.
struct moment {
    struct trace_record record;
    uint64_t thread;
    uint32_t thread_number;
    bool is_told;
};

static json_t *add_step(json_t *story, const char *type, const json_t *actor) {
    json_t *step = json_object();
    field_set_text(step, "type", type);
    field_copy(step, actor, "thread");
    field_copy(step, actor, "site");
    field_copy(step, actor, "context");
    if (*field_text(actor_frame(actor), "file"))
        json_object_set_new(step, "location", actor_location(actor));
    json_array_append_new(story, step);
    return step;
}

// "its write of `count`", "pthread_mutex_lock on `lock`". The runtime gives a called function its
// name, and everything else a few plain words.
static char *name_operation(const json_t *actor) {
    static const char *const words[] = {"read", "write", "call", "loop", "fence", NULL};
    const char *operation = field_text(actor, "operation");
    const char *subject = actor_subject(actor);
    bool is_access = field_number(actor, "size") || !field_key(actor, "address");
    bool is_plain = (strchr(operation, ' ') && !strchr(operation, '(')) ||
                    (is_access && g_strv_contains(words, operation));
    if (!*subject)
        return g_strconcat(is_plain ? "its " : "", operation, NULL);
    return g_strdup_printf(is_plain ? "its %s of `%s`" : "%s on `%s`", operation, subject);
}

static void tell_hand_over(const struct scene *scene, const struct trace_record *record,
                           json_t *story) {
    const struct trace_step *body = record->body;
    json_auto_t *parts = json_object();
    scene_describe(scene, record, parts);
    const json_t *actor = json_array_get(json_object_get(parts, "actors"), 0);
    const char *operation = field_text(actor, "operation");
    g_autofree char *deed = name_operation(actor);
    g_autofree char *next = scene_thread(scene, body->next, body->next_number);

    json_t *step;
    if (!body->next) {
        step = add_step(story, "fault", actor);
        field_set_format(step, "text", "sees %s fail (an injected fault)", operation);
    } else if (body->flags & DECISION_FORCED) {
        step = add_step(story, "preempted", actor);
        field_set_format(step, "text", "is preempted%s%s", *operation ? " before " : "",
                         *operation ? deed : "");
    } else if (g_str_equal(operation, "thread exit") || !*operation) {
        step = add_step(story, "ends", actor);
        field_set_text(step, "text", *operation ? "ends" : "gives way");
    } else if (g_str_equal(operation, "loop") || g_str_has_prefix(operation, "atomic ")) {
        step = add_step(story, "waits", actor);
        field_set_text(step, "text", "spins");
    } else {
        step = add_step(story, "waits", actor);
        field_set_format(step, "text", "waits in %s", deed);
    }
    field_set_text(step, "next", body->next ? next : NULL);
    field_set_flag(step, "spurious", body->flags & DECISION_SPURIOUS);
}

static void tell_deed(json_t *story, const char *type, const json_t *actor, const char *remark) {
    json_t *step = add_step(story, type, actor);
    g_autofree char *deed = actor_deed(actor);
    field_set_text(step, "text", actor_has_role(actor, ROLE_FREED) ? "frees the block" : deed);
    field_set_text(step, "remark", remark);
}

static void tell_race(json_t *story, const json_t *finding) {
    const json_t *first = finding_actor(finding, ROLE_ACCESS, 0);

    g_autofree char *remark = g_strdup_printf(field_is(finding, "proof", "adjacent")
                                                  ? "while %s is about to %s it"
                                                  : "with nothing to order it after %s's %s",
                                              field_text(first, "thread"), actor_verb(first));
    tell_deed(story, "bug", finding_actor(finding, ROLE_ACCESS, 1), remark);
}

static void tell_ending(json_t *story, const json_t *finding) {
    if (finding_kind(finding) == BUG_RACE) {
        tell_race(story, finding);
        return;
    }
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        if (actor_has_role(actor, ROLE_ACCESS)) {
            tell_deed(story, "bug", actor, "in the freed block");
        } else if (actor_has_role(actor, ROLE_FAILING)) {
            field_set_text(add_step(story, "bug", actor), "text",
                           bug_kind_words(finding_kind(finding))->failing);
        } else if (actor_has_role(actor, ROLE_WAITING)) {
            g_autofree char *deed = name_operation(actor);
            field_set_format(add_step(story, "bug", actor), "text", "waits for ever in %s", deed);
        }
    }
}

// The half of the bug that happened some time before it came to light, or NULL.
static const json_t *earlier_actor(const json_t *finding) {
    if (finding_kind(finding) != BUG_RACE)
        return finding_actor(finding, ROLE_FREED, 0);
    return field_is(finding, "proof", "ordering") ? finding_actor(finding, ROLE_ACCESS, 0) : NULL;
}

static bool is_event_of(const struct trace_event *event, const json_t *actor) {
    return event->site == field_key(actor, "site") &&
           event->context == field_key(actor, "context") &&
           (!field_key(actor, "address") || event->object == field_key(actor, "address"));
}

// The runtime describes only so many hand-overs; `*undescribed` counts those after the last.
static GArray *list_moments(const struct run *run, const struct bug *bug, const json_t *earlier,
                            unsigned *undescribed) {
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

static bool takes_part(const json_t *finding, const char *thread) {
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        if (field_is(actor, "thread", thread) && !actor_has_role(actor, ROLE_CREATED) &&
            !actor_has_role(actor, ROLE_ALLOCATED))
            return true;
    }
    return false;
}

static void choose_moments(const struct scene *scene, const json_t *finding, GArray *moments) {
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
        g_autofree char *thread = scene_thread(scene, moment->thread, moment->thread_number);
        bool is_last = g_hash_table_add(threads_seen, GSIZE_TO_POINTER(moment->thread));
        bool is_forced = step->flags & (DECISION_FORCED | DECISION_SPURIOUS);
        bool is_party =
            finding_kind(finding) == BUG_FAILURE ? is_forced : takes_part(finding, thread);
        moment->is_told = steps <= MAX_TOLD_IN_FULL || !step->next ||
                          (is_forced && forced <= MAX_TOLD_IN_PART) ||
                          (is_party && (is_last || is_forced) && told++ < MAX_TOLD_IN_PART);
    }
}

static void tell_gap(json_t *story, unsigned *count) {
    if (!*count)
        return;
    json_t *step = add_step(story, "gap", NULL);
    field_set_format(step, "text", "%u other switch%s", *count, plural(*count, "es"));
    *count = 0;
}

// An access that was no scheduling point has no event. It lies in its thread's last turn, or in
// an earlier one if there was any. Returns the moment that ends that turn, or the length.
static guint place_earlier(const struct scene *scene, const GArray *moments, const json_t *earlier,
                           bool *is_sure) {
    guint place = moments->len, turns = 0;
    for (guint i = moments->len; earlier && i-- > 0;) {
        const struct moment *moment = &g_array_index(moments, struct moment, i);
        if (moment->record.type == TRACE_EVENT) {
            *is_sure = true;
            return i;
        }
        g_autofree char *thread = scene_thread(scene, moment->thread, moment->thread_number);
        if (field_is(earlier, "thread", thread) && turns++ == 0)
            place = i;
    }
    *is_sure = turns <= 1;
    return place;
}

void story_add(const struct scene *scene, const struct bug *bug, json_t *finding) {
    const json_t *earlier = earlier_actor(finding);
    unsigned undescribed = 0, untold = 0;
    g_autoptr(GArray) moments = list_moments(scene->run, bug, earlier, &undescribed);
    choose_moments(scene, finding, moments);
    bool is_sure;
    guint earlier_place = place_earlier(scene, moments, earlier, &is_sure);

    json_t *story = field_array(finding, "story");
    for (guint i = 0; i <= moments->len; i++) {
        if (earlier && i == earlier_place) {
            tell_gap(story, &untold);
            tell_deed(story, "cause", earlier,
                      is_sure && !undescribed ? NULL : "in this turn or another");
        }
        const struct moment *moment =
            i < moments->len ? &g_array_index(moments, struct moment, i) : NULL;
        if (moment && moment->is_told) {
            tell_gap(story, &untold);
            tell_hand_over(scene, &moment->record, story);
        } else if (moment) {
            untold += moment->record.type == TRACE_STEP;
        }
    }
    untold += undescribed;
    tell_gap(story, &untold);
    tell_ending(story, finding);
}
