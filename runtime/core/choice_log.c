#include "runtime/core/choice_log.h"

#include <string.h>

#include "runtime/base/text.h"
#include "runtime/core/scheduler.h"
#include "runtime/log/trace_writer.h"
#include "runtime/program/context.h"

enum { LINE_BYTES = 512 };

static void add_number(struct text *text, const char *before, uint64_t number) {
    text_add(text, before);
    text_add_number(text, number);
}

static struct text begin_line(char bytes[LINE_BYTES]) {
    struct text text = text_in(bytes, LINE_BYTES);
    add_number(&text, "step ", scheduler.steps);
    return text;
}

void choice_log_handover(const struct task *self, const struct task *next,
                         const struct decision *decision) {
    char bytes[LINE_BYTES];
    struct text text = begin_line(bytes);
    uint32_t position = self->intent.point->position;
    add_number(&text, ": T", self->number);
    add_number(&text, " to T", next->number);
    if (*position_file(position)) {
        text_add(&text, " at ");
        text_add(&text, basename(position_file(position)));
        add_number(&text, ":", position_user_frame(position).frame->line);
    }
    add_number(&text, ", visit ", decision->visit);
    if (decision->clock_ns)
        add_number(&text, ", clock ", decision->clock_ns);
    text_add(&text, decision->flags & DECISION_FORCED ? ", forced" : "");
    text_add(&text, decision->flags & DECISION_SPURIOUS ? ", spurious" : "");
    text_add(&text, decision->flags & DECISION_TIMED_OUT ? ", timed out" : "");
    trace_write_text(TRACE_LOG, NULL, 0, bytes, NULL);
}

void choice_log_value(const struct choice *choice, unsigned option_count) {
    char bytes[LINE_BYTES];
    struct text text = begin_line(bytes);
    const struct task *task = task_by_key(choice->value);
    text_add(&text, ": ");
    text_add(&text, choice_name(choice->kind));
    add_number(&text, task ? " T" : " ", task ? task->number : choice->value);
    add_number(&text, ", one of ", option_count);
    trace_write_text(TRACE_LOG, NULL, 0, bytes, NULL);
}
