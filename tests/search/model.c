#include "tests/search/model.h"

#include "common/format/rng.h"
#include "common/format/trace_builder.h"

enum { OBJECT = 0x1000, LOCK = 0x2000 };

struct progress {
    unsigned done[MODEL_MOST_THREADS];
    struct rng rng;
    unsigned share;
    uint64_t used; // Of the current period.
};

static uint64_t kind_of(const struct model *model, unsigned thread) {
    return model->are_twins ? 1 : thread + 1;
}

static unsigned pick(const struct model *model, struct progress *progress) {
    const struct plan *plan = &model->plan;
    bool has_periods = plan->policy == POLICY_PERIODS;
    for (; has_periods && progress->share < plan->share_count; progress->share++) {
        const struct plan_share *period = &plan->shares[progress->share];
        unsigned thread = (unsigned)period->thread - 1;
        if (progress->used++ < period->count && progress->done[thread] < model->writes)
            return thread;
        progress->used = 0;
    }
    unsigned thread = has_periods ? 0 : rng_below(&progress->rng, model->threads);
    while (progress->done[thread] == model->writes)
        thread = (thread + 1) % model->threads;
    return thread;
}

void model_run(struct model *model, struct search *search) {
    static const uint8_t bitmap[BITMAP_SIZE];
    const struct plan *plan = &model->plan;
    g_autoptr(GBytes) input = search_next(search, NULL, &model->plan);
    g_autoptr(GByteArray) trace = g_byte_array_new();
    for (unsigned i = 0; i < model->threads; i++)
        trace_append(trace, TRACE_THREAD,
                     &(struct trace_thread){.key = i + 1, .kind = kind_of(model, i)},
                     sizeof(struct trace_thread));

    struct progress progress = {.rng = {plan->seed}};
    unsigned length = model->threads * model->writes;
    uint64_t standing = 0;
    for (unsigned i = 0; i < length; i++) {
        unsigned thread = pick(model, &progress);
        uint32_t step = ++progress.done[thread];
        uint64_t site = kind_of(model, thread) * MODEL_MOST_EVENTS + step;
        struct trace_event event = {.thread = thread + 1,
                                    .site = site,
                                    .object = OBJECT,
                                    .held = model->is_locked ? LOCK : 0,
                                    .step = step,
                                    .operation = OP_WRITE};
        trace_append(trace, TRACE_EVENT, &event, sizeof event);
        if (standing)
            trace_append(trace, TRACE_PAIR, &(struct trace_pair){site, standing},
                         sizeof(struct trace_pair));
        standing = site;
        model->order[i] = (char)('A' + thread);
        if (plan->policy == POLICY_BRANCHES && progress.share < plan->share_count &&
            plan_branch_is_due(&plan->shares[progress.share], event.thread, step))
            progress.rng.state = plan->shares[progress.share++].count;
    }
    model->order[length] = '\0';
    for (unsigned i = 0; plan->policy == POLICY_PERIODS && i < model->threads; i++)
        trace_append(trace, TRACE_KEY_POINTS,
                     &(struct trace_key_points){.thread = i + 1, .count = model->writes},
                     sizeof(struct trace_key_points));
    search_observe(
        search, &(struct run_request){.plan = plan, .input = input},
        &(struct run){
            .trace = trace->data, .trace_size = trace->len, .bitmap = bitmap, .steps = length});
}
