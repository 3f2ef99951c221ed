#include "checker/report/threads.h"

#include <inttypes.h>

#include "checker/report/stacks.h"
#include "common/base/text.h"

enum { MAX_THREADS_NAMED = 4 };

// Actors that differ only in their thread, or in the thread that they created.
typedef LIST_OF(const struct actor *) crowd;

static bool is_lock_of(const struct actor *lock, const char *thread) {
    return lock->role == ROLE_HOLDS_LOCK && g_str_equal(lock->thread, thread);
}

static bool holds_any(const struct finding *finding, const char *thread) {
    FOR_EACH_IN (lock, finding->actors)
        if (thread ? is_lock_of(lock, thread) : lock->role == ROLE_HOLDS_LOCK)
            return true;
    return false;
}

// Its actor among the parties to the bug, or NULL.
static const struct actor *party_of(const struct finding *finding, const char *thread) {
    FOR_EACH_IN (actor, finding->actors)
        if (actor_is_main(actor) && g_str_equal(actor->thread, thread))
            return actor;
    return NULL;
}

static bool are_alike(const struct finding *finding, const struct actor *one,
                      const struct actor *other) {
    if (one->role == ROLE_CREATED)
        return g_str_equal(one->thread, other->thread) && stacks_are_equal(one, other);
    return one->role != ROLE_ACCESS && actor_is_main(one) && one->is_idle == other->is_idle &&
           g_str_equal(one->other, other->other) && g_str_equal(one->operation, other->operation) &&
           g_str_equal(actor_object(one), actor_object(other)) &&
           (!*one->other || one->address == other->address) && !holds_any(finding, one->thread) &&
           !holds_any(finding, other->thread) && stacks_are_equal(one, other);
}

// "T1", "T1 and T2", or "T1, T2, T3 and 6 more".
static char *name_crowd(const crowd *members, bool of_others) {
    size_t count = members->count;
    size_t named = count > MAX_THREADS_NAMED ? MAX_THREADS_NAMED - 1 : count;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < named; i++) {
        const struct actor *actor = members->items[i];
        g_string_append(text, i == 0 ? "" : i + 1 == count ? " and " : ", ");
        g_string_append(text, of_others ? actor->other : actor->thread);
        if (!of_others && i == 0 && *actor->thread_name)
            g_string_append_printf(text, " \"%s\"", actor->thread_name);
    }
    if (named < count)
        g_string_append_printf(text, " and %zu more", count - named);
    return g_string_free(text, false);
}

static char *name_object(const struct actor *actor) {
    const char *name = actor_object(actor);
    bool is_lock = actor->role == ROLE_HOLDS_LOCK || *actor->holder || actor->is_queued;
    if (*name)
        return g_strdup_printf("%s`%s`", actor->is_own_lock ? "the lock " : "", name);
    return g_strdup_printf("the %s at 0x%" PRIx64, is_lock ? "lock" : "object", actor->address);
}

static char *describe_lock(const struct sheet *sheet, const struct actor *lock) {
    g_autofree char *name = name_object(lock);
    g_autofree char *place = frame_text(actor_frame(lock), sheet->finding->source_root);
    return g_strdup_printf("%s%s, taken at %s", name, lock->writes ? "" : " for reading", place);
}

static void show_lock(struct sheet *sheet, const struct actor *lock) {
    g_autofree char *text = describe_lock(sheet, lock);
    sheet_say(sheet, "    holds %s", text);
}

// Locks that read alike, such as the bits that one helper has set, get one line.
static void show_locks(struct sheet *sheet, const char *thread) {
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH_IN (lock, sheet->finding->actors)
        if (is_lock_of(lock, thread) && g_hash_table_add(shown, describe_lock(sheet, lock)))
            show_lock(sheet, lock);
}

// Of an access that is over, only libc's locks are remembered. The program's own may be in play.
static bool is_known_to_hold_none(const struct finding *finding, const struct actor *access) {
    bool is_over =
        finding->proof == PROOF_ORDERING && access == finding_actor(finding, ROLE_ACCESS, 0);
    return !holds_any(finding, is_over ? NULL : access->thread);
}

static void append_access(GString *heading, const struct sheet *sheet, const struct actor *actor) {
    g_autofree char *deed = actor_deed(actor);
    g_autofree char *operation = sheet_name(sheet, actor->operation);
    const char *value = actor->value;
    uint64_t size = actor->size;
    if (!size) {
        g_string_append_printf(heading, "%s in %s", deed, operation);
        return;
    }
    g_string_append_printf(heading, "%s (%" PRIu64 " byte%s", deed, size, plural(size, "s"));
    if (*operation && !g_str_has_prefix(operation, "atomic") &&
        !g_str_equal(operation, actor_verb(actor)))
        g_string_append_printf(heading, "; %s", operation);
    if (*value)
        g_string_append_printf(heading, actor->writes ? ", was %s" : ", sees %s", value);
    g_string_append_c(heading, ')');
}

static void append_awaited(GString *heading, const struct actor *actor) {
    const char *other = actor->other;
    if (!actor->address || strstr(actor->operation, "join")) {
        g_string_append_printf(heading, "%s%s", *other ? " for " : "", other);
        return;
    }
    g_autofree char *object = name_object(actor);
    if (*other || *actor_object(actor))
        g_string_append_printf(heading, " for %s", object);
    if (*other)
        g_string_append_printf(
            heading, actor->is_queued ? ", behind %s, which waits to write" : ", which %s holds",
            other);
}

static void append_failing(GString *heading, const struct finding *finding,
                           const struct actor *actor, size_t count) {
    enum bug_kind kind = finding->kind;
    g_string_append(heading, count > 1 ? "each " : "");
    if (kind == BUG_MISUSE || finding->note == NOTE_TIMED_OUT) {
        g_string_append(heading, kind == BUG_MISUSE ? finding_words(finding)->failing : "runs");
        if (*actor_object(actor))
            g_string_append_printf(heading, ": `%s`", actor_object(actor));
        return;
    }
    g_string_append(heading, *actor->holder ? "spins" : bug_kind_words(kind)->failing);
    if (*actor->holder)
        append_awaited(heading, actor);
    if (kind == BUG_CRASH && *finding->signal)
        g_string_append_printf(heading, " with %s", finding->signal);
    if (kind == BUG_CRASH && actor->address)
        g_string_append_printf(heading, " at address 0x%" PRIx64, actor->address);
}

static char *heading_of(const struct sheet *sheet, const crowd *members) {
    const struct actor *actor = members->items[0];
    const char *object = actor_object(actor);
    bool is_creation = actor->role == ROLE_CREATED;
    g_autofree char *threads =
        name_crowd(&(crowd){members->items, is_creation ? 1 : members->count}, false);
    g_autofree char *others = name_crowd(members, true);
    g_autofree char *operation = sheet_name(sheet, actor->operation);
    GString *heading = g_string_append_c(g_string_new(threads), ' ');
    switch (actor->role) {
    case ROLE_ACCESS:
        append_access(heading, sheet, actor);
        break;
    case ROLE_WAITING:
        g_string_append_printf(
            heading, "%s%s%s in %s", sheet->finding->note == NOTE_LOCK_ORDER ? "ask" : "wait",
            members->count > 1 ? "" : "s", actor->repeats ? " again and again" : "", operation);
        append_awaited(heading, actor);
        break;
    case ROLE_SIGNALLED:
        g_string_append_printf(heading, "signalled%s%s%s before %s began to wait",
                               *object ? " `" : "", object, *object ? "`" : "", others);
        break;
    case ROLE_FAILING:
        append_failing(heading, sheet->finding, actor, members->count);
        break;
    case ROLE_WEAK_ATOMIC:
        g_string_append_printf(heading, "relies on this %s%s%s%s, whose memory order is too weak",
                               operation, *object ? " of `" : "", object, *object ? "`" : "");
        break;
    case ROLE_CREATED:
        g_string_append_printf(heading, "created %s", others);
        break;
    case ROLE_FAULT:
        g_string_append_printf(heading, "saw %s fail (an injected fault)", operation);
        break;
    case ROLE_SWITCHED:
        g_string_append(heading, "was preempted here");
        break;
    default:
        g_string_append(heading,
                        actor->role == ROLE_FREED ? "freed the block" : "allocated the block");
    }
    return g_string_free(heading, false);
}

static size_t frames_for(const struct sheet *sheet, const struct actor *actor) {
    const struct finding *finding = sheet->finding;
    const struct detail *detail = sheet->detail;
    if (actor_is_origin(actor) && (finding->kind != BUG_LEAK || actor->role != ROLE_ALLOCATED))
        return detail->origin_frames;
    if (actor->role == ROLE_FAULT)
        return detail->frames;
    return actor->is_idle || actor->role == ROLE_SWITCHED ? detail->side_frames : detail->frames;
}

static void show_in_one_line(struct sheet *sheet, const char *heading, const struct actor *actor) {
    g_autofree char *place = frame_text(actor_frame(actor), sheet->finding->source_root);
    g_autofree char *function = sheet_name(sheet, actor_frame(actor)->at.function);
    sheet_say(sheet, "  %s%s%s at %s", heading, *function ? ", in " : "", function, place);
}

static void show_crowd(struct sheet *sheet, const crowd *members, size_t frames) {
    const struct finding *finding = sheet->finding;
    const struct actor *actor = members->items[0];
    g_autofree char *heading = heading_of(sheet, members);
    if (frames == 0) {
        show_in_one_line(sheet, heading, actor);
        return;
    }
    sheet_say(sheet, "  %s", heading);
    sheet_show_stack(sheet, actor, frames);
    // In a cycle of orders one thread may have several parts, and each is followed by its lock.
    if (finding->note == NOTE_LOCK_ORDER &&
        actor + 1 < finding->actors.items + finding->actors.count)
        show_lock(sheet, actor + 1);
    else if (actor->role == ROLE_ACCESS || actor->role == ROLE_WAITING ||
             actor->role == ROLE_FAILING)
        show_locks(sheet, actor->thread);
    if (finding->kind == BUG_MISUSE && *actor->holder) {
        sheet_say(sheet, "  %s", actor->holder);
        show_locks(sheet, actor->holder);
    }
    if (actor->role == ROLE_ACCESS && finding->kind == BUG_RACE &&
        is_known_to_hold_none(finding, actor))
        sheet_say(sheet, "    holds no lock");
}

static void show_ended_holders(struct sheet *sheet, enum actor_role role) {
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_IN (actor, sheet->finding->actors) {
        if (actor->role != role || !actor->has_holder_ended ||
            !g_hash_table_add(shown, (char *)actor->holder))
            continue;
        sheet_new_paragraph(sheet);
        sheet_say(sheet, "  %s has ended", actor->holder);
        show_locks(sheet, actor->holder);
    }
}

static bool is_worth_showing(const struct sheet *sheet, const struct actor *actor) {
    if (sheet->detail->is_full)
        return true;
    if (actor->role == ROLE_SWITCHED)
        return sheet->detail->side_frames > 0;
    const struct actor *created =
        actor->role == ROLE_CREATED ? party_of(sheet->finding, actor->other) : NULL;
    return !created || !created->is_idle;
}

void threads_show(struct sheet *sheet, enum actor_role role) {
    const struct finding *finding = sheet->finding;
    g_autofree bool *is_done = g_new0(bool, finding->actors.count + 1);
    size_t shown[2] = {0}, left_out = 0; // By whether they are idle.
    bool was_one_line = false;
    for (size_t first = 0; first < finding->actors.count; first++) {
        const struct actor *actor = &finding->actors.items[first];
        if (is_done[first] || actor->role != role || !is_worth_showing(sheet, actor))
            continue;
        crowd members = {0};
        for (size_t i = first; i < finding->actors.count; i++) {
            const struct actor *other = &finding->actors.items[i];
            if (i > first && (other->role != role || !is_worth_showing(sheet, other) ||
                              !are_alike(finding, actor, other)))
                continue;
            is_done[i] = true;
            LIST_ADD(members, other);
        }
        size_t frames = frames_for(sheet, actor);
        if (shown[actor->is_idle] >= sheet->detail->threads) {
            left_out += members.count;
        } else {
            if (shown[actor->is_idle]++ == 0 || (role != ROLE_CREATED && (frames || !was_one_line)))
                sheet_new_paragraph(sheet);
            show_crowd(sheet, &members, frames);
            was_one_line = frames == 0;
        }
        g_free(members.items);
    }
    left_out += role == ROLE_WAITING ? finding->threads_left_out : 0;
    if (left_out && role != ROLE_CREATED)
        sheet_say(sheet, "  ... and %zu more thread%s", left_out, plural(left_out, "s"));
    show_ended_holders(sheet, role);
}
