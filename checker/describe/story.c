#include "checker/describe/story.h"

#include <inttypes.h>

#include "checker/describe/calls.h"
#include "checker/describe/moments.h"
#include "checker/finding/names.h"
#include "common/base/duration.h"
#include "common/base/text.h"

enum {
    MAX_ENDINGS = 4,       // Threads that wait for ever. The report lists the rest.
    MAX_SWITCH_STACKS = 2, // Where a bug shows only afterwards, these are what leads to its cause.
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
    g_autofree char *operation = name_short(actor->operation);
    const char *object = actor_object(actor);
    bool is_access = actor->size || !actor->address;
    bool is_plain = (strchr(operation, ' ') && !strchr(actor->operation, '(')) ||
                    (is_access && g_strv_contains(words, operation));
    if (!*object)
        return g_strconcat(is_plain ? "its " : "", operation, NULL);
    return g_strdup_printf(is_plain ? "its %s of `%s`" : "%s on `%s`", operation, object);
}

// "in pthread_join", or "for the lock `table->lock`" where the call is only the lock's inside.
static char *name_wait(const struct actor *actor) {
    const char *object = actor_object(actor);
    g_autofree char *deed = name_operation(actor);
    if (!actor->is_own_lock)
        return g_strconcat("in ", deed, NULL);
    return *object ? g_strdup_printf("for the lock `%s`", object) : g_strdup("for a lock");
}

static void name_holder(struct finding *finding, struct step *step, const struct actor *actor) {
    step->holder = finding_keep(finding, actor->holder);
    if (*actor->holder)
        step->remark = finding_format(finding, "which %s holds", actor->holder);
}

static enum step_type word_hand_over(const struct moment *moment, const struct actor *actor,
                                     GString *text) {
    const char *operation = actor->operation;
    g_autofree char *deed = name_operation(actor);
    g_autofree char *wait = name_wait(actor);
    unsigned reason = moment_step(moment)->flags;
    if (reason & DECISION_INTERRUPTS) {
        g_string_printf(text, "is interrupted by a signal%s%s",
                        !*operation                            ? ""
                        : moment->actor->flags & ACTOR_IN_WAIT ? " in "
                                                               : " before ",
                        *operation ? deed : "");
        return STEP_PREEMPTED;
    }
    if (reason & (DECISION_RETURNS | DECISION_SWITCHES_FIBER)) {
        g_string_assign(text, reason & DECISION_RETURNS ? "returns" : "switches to another fiber");
        return reason & DECISION_RETURNS ? STEP_ENDS : STEP_WAITS;
    }
    if (moment_is_forced(moment)) {
        g_string_printf(text, "is preempted%s%s", *operation ? " before " : "",
                        *operation ? deed : "");
        return STEP_PREEMPTED;
    }
    if (g_str_equal(operation, "thread exit") || !*operation) {
        g_string_assign(text, *operation ? "ends" : "gives way");
        return STEP_ENDS;
    }
    if (moment->actor->flags & ACTOR_IN_WAIT)
        g_string_printf(text, "waits %s", wait);
    else if (actor->is_own_lock)
        g_string_printf(text, "spins %s", wait);
    else if (g_str_equal(operation, "loop") || g_str_has_prefix(operation, "atomic "))
        g_string_assign(text, "spins");
    else
        g_string_printf(text, "gives way %s %s", actor->size ? "before" : "in", deed);
    return STEP_WAITS;
}

static enum step_type word_moment(const struct moment *moment, const struct actor *actor,
                                  GString *text) {
    g_autofree char *deed = name_operation(actor);
    g_autofree char *hold = duration_format((double)moment->held_ns / 1e9);
    unsigned flags = moment->actor->flags;
    switch (moment->kind) {
    case MOMENT_FAULT:
        g_string_printf(text, "sees %s fail (an injected fault)", actor->operation);
        return STEP_FAULT;
    case MOMENT_TIMEOUT:
        g_string_printf(text, flags & ACTOR_SLEEPS ? "wakes from %s" : "reaches its timeout in %s",
                        deed);
        return STEP_TIMEOUT;
    case MOMENT_HOLD:
        g_string_printf(text, "is held for %s ", hold);
        if (g_str_equal(actor->operation, "thread start"))
            g_string_append(text, "before it starts");
        else
            g_string_append_printf(text, "%s %s", flags & ACTOR_IN_WAIT ? "as it leaves" : "before",
                                   deed);
        return STEP_HELD;
    default:
        return word_hand_over(moment, actor, text);
    }
}

static void tell_stale(const struct namer *namer, const struct moment *moment,
                       struct finding *finding) {
    g_autoptr(finding_t) parts = finding_new();
    namer_describe_actor(namer, &moment->step, 0, finding, parts);
    namer_describe_actor(namer, &moment->step, 1, finding, parts);
    const struct actor *actor = parts->actors.count ? parts->actors.items : &no_actor;
    const struct actor *missed = finding_actor(parts, ROLE_MISSED, 0);
    const char *object = *actor_object(actor) ? actor_object(actor) : actor_object(missed);
    g_autofree char *name = *object ? g_strdup_printf("`%s`", object) : g_strdup("an atomic");
    g_autofree char *file = g_path_get_basename(actor_frame(missed)->at.file);
    g_autofree char *store = g_strdup_printf("%s's store of %s at %s:%" PRIu64, missed->thread,
                                             missed->value, file, actor_frame(missed)->at.line);
    bool is_spurious = actor->role == ROLE_SPURIOUS;
    g_autofree char *text =
        is_spurious     ? g_strdup_printf("fails its weak compare-exchange of %s", name)
        : actor->writes ? g_strdup_printf("stores to %s", name)
                        : g_strdup_printf("sees the old value %s in %s", actor->value, name);
    add_step(finding, STEP_STALE, actor, text)->remark =
        is_spurious
            ? "although the values are equal"
            : finding_format(finding,
                             actor->writes ? "which %s still overwrites" : "from before %s", store);
}

static void tell_moment(const struct namer *namer, const struct moment *moment,
                        struct finding *finding) {
    if (moment->kind == MOMENT_STALE) {
        tell_stale(namer, moment, finding);
        return;
    }
    g_autoptr(finding_t) parts = finding_new();
    namer_describe_actor(namer, &moment->step, moment->actor_index, finding, parts);
    const struct actor *actor = parts->actors.count ? parts->actors.items : &no_actor;
    g_autoptr(GString) text = g_string_new(NULL);
    enum step_type type = word_moment(moment, actor, text);
    struct step *step = add_step(finding, type, actor, text->str);
    step->held_ns = moment->held_ns;
    if (moment->kind != MOMENT_HAND_OVER)
        return;
    const struct trace_step *body = moment_step(moment);
    g_autofree char *next = namer_thread(namer, body->next, body->next_number);
    g_autofree char *hold = duration_format((double)moment->held_ns / 1e9);
    step->next = finding_keep(finding, next);
    step->is_spurious = body->flags & DECISION_SPURIOUS;
    name_holder(finding, step, actor);
    if (moment->held_ns)
        step->remark = finding_format(finding, "and held for %s", hold);
}

static void tell_deed(struct finding *finding, enum step_type type, const struct actor *actor,
                      const char *remark) {
    g_autofree char *deed = actor_deed(actor);
    struct step *step = add_step(finding, type, actor,
                                 actor->role == ROLE_FREED       ? "frees the block"
                                 : actor->role == ROLE_ALLOCATED ? "allocates the block"
                                 : actor->role == ROLE_SIGNALLED ? "signals while nobody waits"
                                                                 : deed);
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

static bool has_told_place(const struct finding *finding, const struct actor *actor) {
    FOR_EACH_IN (step, finding->story)
        if (step->type == STEP_BUG && step->site == actor->site &&
            step->context == actor->context && g_str_equal(step->holder, actor->holder))
            return true;
    return false;
}

static void tell_ending(struct finding *finding) {
    if (finding->kind == BUG_RACE) {
        tell_race(finding);
        return;
    }
    const struct call *call = calls_find_unexplained(finding);
    if (call) {
        g_autofree char *text = g_strdup_printf("returns %s from %s", call->result, call->text);
        add_step(finding, STEP_BUG, finding_actor(finding, ROLE_FAILING, 0), text)->remark =
            "which no sequential order gives";
        return;
    }
    size_t end = finding->story.count + MAX_ENDINGS;
    FOR_EACH_IN (actor, finding->actors) {
        if (finding->story.count == end || actor->is_idle || has_told_place(finding, actor))
            continue;
        g_autofree char *wait = name_wait(actor);
        if (actor->role == ROLE_ACCESS) {
            tell_deed(finding, STEP_BUG, actor,
                      finding->kind != BUG_USE_AFTER_FREE ? NULL
                      : finding->variable.storage == STORAGE_STACK
                          ? "on the stack of a thread that has ended"
                          : "in the freed block");
        } else if (finding->kind == BUG_MISUSE) {
            if (actor->role == ROLE_FAILING)
                add_step(finding, STEP_BUG, actor, finding_words(finding)->failing);
        } else if (actor->role == ROLE_WAITING && actor->repeats) {
            g_autofree char *text = g_strconcat("waits again and again ", wait, NULL);
            add_step(finding, STEP_BUG, actor, text);
        } else if (actor->role == ROLE_WAITING || (actor->role == ROLE_FAILING && *actor->holder)) {
            g_autofree char *text = g_strconcat(actor->role == ROLE_WAITING ? "waits" : "spins",
                                                " for ever ", wait, NULL);
            name_holder(finding, add_step(finding, STEP_BUG, actor, text), actor);
        } else if (actor->role == ROLE_FAILING) {
            add_step(finding, STEP_BUG, actor, finding_words(finding)->failing);
        }
    }
}

// The half of the bug that happened some time before it came to light, or NULL.
static const struct actor *earlier_actor(const struct finding *finding) {
    const struct actor *earlier = &no_actor;
    if (finding->kind != BUG_RACE)
        earlier = finding_actor(finding,
                                finding->kind == BUG_LEAK ? ROLE_ALLOCATED
                                : finding->kind == BUG_HANG || finding->kind == BUG_DEADLOCK
                                    ? ROLE_SIGNALLED
                                    : ROLE_FREED,
                                0);
    else if (finding->proof == PROOF_ORDERING)
        earlier = finding_actor(finding, ROLE_ACCESS, 0);
    return earlier == &no_actor ? NULL : earlier;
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
static size_t place_earlier(const struct namer *namer, const struct moments *moments,
                            const struct actor *earlier, bool *is_sure) {
    size_t place = moments->list.count, turns = 0;
    for (size_t i = moments->list.count; earlier && i-- > 0;) {
        const struct moment *moment = &moments->list.items[i];
        if (moment->kind == MOMENT_CAUSE) {
            *is_sure = true;
            return i;
        }
        const struct trace_actor *actor = moment->actor;
        g_autofree char *thread = namer_thread(namer, actor->thread, actor->thread_number);
        if (moment->kind == MOMENT_HAND_OVER && g_str_equal(earlier->thread, thread) &&
            turns++ == 0)
            place = i;
    }
    *is_sure = turns <= 1;
    return place;
}

// A step tells only a line. These also become actors, which have stacks.
static void add_stacks(const struct namer *namer, const struct moments *moments,
                       struct finding *finding) {
    unsigned switches = 0;
    FOR_EACH_IN (moment, moments->list)
        switches += moment->is_told && moment_is_forced(moment);
    bool shows_afterwards =
        finding_actor(finding, ROLE_ACCESS, 0) == &no_actor && !*finding_party(finding, 0)->holder;
    FOR_EACH_IN (moment, moments->list) {
        bool is_late_switch =
            moment->is_told && moment_is_forced(moment) && switches-- <= MAX_SWITCH_STACKS;
        if (moment->kind == MOMENT_FAULT || (is_late_switch && shows_afterwards))
            namer_describe_actor(namer, &moment->step, moment->actor_index, finding, finding);
    }
}

void story_add(const struct namer *namer, const struct bug *bug, struct finding *finding) {
    const struct actor *earlier = earlier_actor(finding);
    struct moments moments = moments_list(namer->run, bug, earlier);
    moments_choose(&moments, namer, finding);
    bool is_sure;
    size_t earlier_place = place_earlier(namer, &moments, earlier, &is_sure);

    unsigned untold = 0;
    for (size_t i = 0; i <= moments.list.count; i++) {
        const struct moment *moment = i < moments.list.count ? &moments.list.items[i] : NULL;
        untold += moment ? moment->undescribed : 0;
        if (earlier && i == earlier_place) {
            tell_gap(finding, &untold);
            tell_deed(finding, STEP_CAUSE, earlier,
                      is_sure && !moments.undescribed ? NULL : "in this turn or another");
        }
        if (moment && moment->is_told) {
            tell_gap(finding, &untold);
            tell_moment(namer, moment, finding);
        } else if (moment) {
            untold += moment->kind == MOMENT_HAND_OVER;
        }
    }
    untold += moments.undescribed;
    tell_gap(finding, &untold);
    tell_ending(finding);
    add_stacks(namer, &moments, finding);
    g_free(moments.list.items);
}
