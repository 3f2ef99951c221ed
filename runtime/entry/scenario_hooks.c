// The hooks by which a <conzz.h> harness tells what its scenario's calls do.
#include "common/format/hash.h"
#include "runtime/base/run.h"
#include "runtime/base/shortcut.h"
#include "runtime/choosers/script/moves.h"
#include "runtime/core/events.h"
#include "runtime/core/turn.h"
#include "runtime/core/wait.h"
#include "runtime/log/stop.h"
#include "runtime/log/trace_writer.h"
#include "runtime/observers/bugs/bug.h"
#include "runtime/program/module.h"
#include "runtime/weak/views.h"

// A debugger waits for one of the harness's results to be wrong. That is known only afterwards.
static bool stops_at_end;
static bool has_left_start;

static void write_record(enum trace_type type, const void *body, size_t size) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    trace_write(type, body, size);
    runtime_leave_quietly(self);
}

void __conzz_list_operation(const char *name, const char *file, uint32_t line, uint32_t thread) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    trace_write_text(TRACE_OPERATION, &(struct trace_operation){line, thread},
                     sizeof(struct trace_operation), name, file);
    stops_at_end |= plan_has(PLAN_DEBUGGED) &&
                    this_run.channel->stop_at == hash_bug(BUG_NON_LINEARIZABLE, hash_text(name));
    runtime_leave_quietly(self);
}

// So that runs share the set-up, although each has another input.
uint32_t __conzz_end_set_up(void) {
    struct task *self = runtime_enter();
    if (!self)
        return false;
    if (shortcut.before_thread)
        shortcut.before_thread(self);
    event_set_up_ends();
    moves_give_up(OBSTACLE_SCENARIO);
    runtime_leave_quietly(self);
    return true;
}

void __conzz_begin_scenario(uint32_t is_fixed) {
    struct trace_scenario record = {.stage = SCENARIO_BEGINS, .is_fixed = is_fixed};
    write_record(TRACE_SCENARIO, &record, sizeof record);
}

// Results are judged by real time, so a call sees no store that was stale when it began. The race
// checks learn no order from that.
static void catch_up(const struct task *self) {
    if (this_run.keeps_stores)
        views_sync_all(self);
}

// The point comes first, so that a call can begin after another thread's has returned.
void __conzz_begin_call(const struct scenario_call *call, const char *name) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    self->runs_unseen_code = false;
    // Code that the start has often run, such as a table's growth, is rare beside another call.
    if (call->lane != LANE_START && !has_left_start)
        module_set_edges_apart();
    has_left_start |= call->lane != LANE_START;
    if (!task_is_alone())
        wait_point(self, name, OP_NONE, NULL);
    catch_up(self);
    struct trace_call record = {.call = *call, .thread = self->key, .thread_number = self->label};
    trace_write(TRACE_CALL, &record, sizeof record);
    runtime_leave(self);
}

void __conzz_note_argument(uint32_t lane, int64_t low, int64_t high, int64_t value) {
    struct trace_argument record = {low, high, value, lane};
    write_record(TRACE_ARGUMENT, &record, sizeof record);
}

void __conzz_end_call(uint32_t lane, int64_t result) {
    struct task *self = runtime_enter();
    if (!self)
        return;
    catch_up(self);
    trace_write(TRACE_RETURN, &(struct trace_return){result, lane}, sizeof(struct trace_return));
    runtime_leave_quietly(self);
}

void __conzz_end_scenario(void) {
    struct trace_scenario record = {.stage = SCENARIO_ENDS};
    write_record(TRACE_SCENARIO, &record, sizeof record);
    if (stops_at_end)
        conzz_bug_reached();
}

void __conzz_refuse_scenario(const char *text) {
    if (runtime_enter())
        run_refuse(text);
}
