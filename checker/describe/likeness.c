#include "checker/describe/likeness.h"

#include "checker/describe/complaint.h"

static bool is_same_function(const struct location *one, const struct location *other) {
    return g_str_equal(one->function, other->function);
}

static bool functions_are_among(const struct finding *some, const struct finding *others) {
    FOR_EACH_IN (location, some->locations) {
        bool is_among = false;
        FOR_EACH_IN (other, others->locations)
            is_among |= is_same_function(location, other);
        if (!is_among)
            return false;
    }
    return true;
}

// Which of the frames is at fault depends on which of them were known to be helpers.
static bool is_allocated_by(const struct finding *finding, const struct finding *other) {
    const struct actor *own = finding_actor(finding, ROLE_ALLOCATED, 0);
    const struct actor *others = finding_actor(other, ROLE_ALLOCATED, 0);
    if (!others->stack.count)
        return !own->stack.count;
    FOR_EACH_IN (frame, own->stack)
        if (is_same_function(&frame->at, &actor_frame(others)->at))
            return true;
    return false;
}

// Offsets and sizes shift when a fix adds a member, so storage is compared by name alone.
static bool is_same_storage(const struct finding *one, const struct finding *other) {
    return one->variable.storage == other->variable.storage &&
           g_str_equal(one->variable.name, other->variable.name);
}

static bool is_same_variable(const struct finding *one, const struct finding *other) {
    return is_same_storage(one, other) &&
           g_str_equal(one->variable.member, other->variable.member) && is_allocated_by(one, other);
}

bool finding_is_same_bug(const struct finding *one, const struct finding *other) {
    if (one->id == other->id)
        return true;
    return one->kind == other->kind && functions_are_among(one, other) &&
           functions_are_among(other, one) &&
           (one->kind == BUG_DEADLOCK || is_same_variable(one, other));
}

enum match { MATCH_NONE, MATCH_FUNCTION, MATCH_LINE };

static enum match match_frame(const struct frame *frame, const struct finding *older,
                              bool only_main) {
    enum match best = MATCH_NONE;
    FOR_EACH_IN (actor, older->actors) {
        if (only_main && !actor_is_main(actor))
            continue;
        FOR_EACH_IN (other, actor->stack) {
            if (!is_same_function(&other->at, &frame->at))
                continue;
            if (other->at.line == frame->at.line)
                return MATCH_LINE;
            best = MATCH_FUNCTION;
        }
    }
    return best;
}

// Whether the lines of `blamed`'s file seem to have shifted, going by its other functions and by
// where the threads were made.
static bool has_file_moved(const struct finding *finding, const struct finding *older,
                           const struct frame *blamed) {
    FOR_EACH_IN (actor, finding->actors) {
        FOR_EACH_IN (frame, actor->stack) {
            bool is_elsewhere =
                !is_same_function(&frame->at, &blamed->at) || actor->role == ROLE_CREATED;
            if (is_elsewhere && g_str_equal(frame->at.file, blamed->at.file) &&
                match_frame(frame, older, false) == MATCH_FUNCTION)
                return true;
        }
    }
    return false;
}

// Another line of the same function is another bug, unless an edit has moved it there. The older
// stack of a crash in a signal handler goes from the handler to the caller of what faulted.
static bool has_culprit(const struct finding *finding, const struct finding *older,
                        const struct actor *actor) {
    const struct frame *blamed = actor_frame(actor);
    enum match match = match_frame(blamed, older, true);
    if (match != MATCH_NONE)
        return match == MATCH_LINE || has_file_moved(finding, older, blamed);
    const struct frame *caller = actor_frame_at(actor, (size_t)(blamed - actor->stack.items) + 1);
    return finding->kind == BUG_CRASH && blamed == actor_innermost_frame(actor) &&
           match_frame(caller, older, true) == MATCH_LINE;
}

bool finding_descends_from(const struct finding *finding, const struct finding *older) {
    if (!finding->innermost_id || older->innermost_id || older->kind != finding->kind)
        return false;
    if (finding->kind == BUG_FAILURE)
        return complaint_may_be_in(finding, older->output);
    bool has_helpers = false;
    FOR_EACH_IN (actor, finding->actors) {
        if (!actor_is_main(actor) || !actor->stack.count)
            continue;
        if (!has_culprit(finding, older, actor))
            return false;
        has_helpers |= actor_frame(actor) != actor_innermost_frame(actor);
    }
    // Otherwise the id differs by what a helper was pointed at.
    return has_helpers || finding->kind == BUG_CRASH || is_same_storage(finding, older);
}
