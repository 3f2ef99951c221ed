#include "checker/describe/lineage.h"

#include "checker/describe/complaint.h"

enum match { MATCH_NONE, MATCH_FUNCTION, MATCH_LINE };

bool finding_had_id_of(const json_t *finding, const json_t *older) {
    return *field_text(older, "id") && field_is(finding, "innermost_id", field_text(older, "id"));
}

static enum match match_frame(const json_t *frame, const json_t *older, bool only_main) {
    enum match best = MATCH_NONE;
    FOR_EACH (actor, json_object_get(older, "actors")) {
        if (only_main && !actor_is_main(actor))
            continue;
        FOR_EACH (other, json_object_get(actor, "stack")) {
            if (!field_is(other, "function", field_text(frame, "function")))
                continue;
            if (field_number(other, "line") == field_number(frame, "line"))
                return MATCH_LINE;
            best = MATCH_FUNCTION;
        }
    }
    return best;
}

// Whether the lines of `blamed`'s file seem to have shifted, going by its other functions and by
// where the threads were made.
static bool has_file_moved(const json_t *finding, const json_t *older, const json_t *blamed) {
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        FOR_EACH (frame, json_object_get(actor, "stack")) {
            bool is_elsewhere = !field_is(frame, "function", field_text(blamed, "function")) ||
                                actor_has_role(actor, ROLE_CREATED);
            if (is_elsewhere && field_is(frame, "file", field_text(blamed, "file")) &&
                match_frame(frame, older, false) == MATCH_FUNCTION)
                return true;
        }
    }
    return false;
}

// Another line of the same function is another bug, unless an edit has moved it there. The older
// stack of a crash in a signal handler goes from the handler to the caller of what faulted.
static bool has_culprit(const json_t *finding, const json_t *older, const json_t *actor) {
    const json_t *blamed = actor_frame(actor), *stack = json_object_get(actor, "stack");
    enum match match = match_frame(blamed, older, true);
    if (match != MATCH_NONE)
        return match == MATCH_LINE || has_file_moved(finding, older, blamed);
    bool is_inside = finding_kind(finding) == BUG_CRASH && blamed == actor_innermost_frame(actor);
    FOR_EACH (frame, stack) {
        if (is_inside && frame == blamed)
            return match_frame(json_array_get(stack, frame_index + 1), older, true) == MATCH_LINE;
    }
    return false;
}

static bool is_same_global(const json_t *finding, const json_t *older) {
    const json_t *one = json_object_get(finding, "variable");
    const json_t *other = json_object_get(older, "variable");
    return field_is(one, "storage", field_text(other, "storage")) &&
           field_is(one, "name", field_text(other, "name"));
}

bool finding_descends_from(const json_t *finding, const json_t *older) {
    if (!json_object_get(finding, "innermost_id") || json_object_get(older, "innermost_id") ||
        !field_is(older, "kind", field_text(finding, "kind")))
        return false;
    if (finding_kind(finding) == BUG_FAILURE)
        return complaint_may_be_in(finding, field_text(older, "output"));
    bool has_helpers = false;
    FOR_EACH (actor, json_object_get(finding, "actors")) {
        if (!actor_is_main(actor) || !actor_frame(actor))
            continue;
        if (!has_culprit(finding, older, actor))
            return false;
        has_helpers |= actor_frame(actor) != actor_innermost_frame(actor);
    }
    // Otherwise the id differs by what a helper was pointed at.
    return has_helpers || finding_kind(finding) == BUG_CRASH || is_same_global(finding, older);
}
