#include "runtime/processes/requests.h"

#include <string.h>

#include "runtime/core/choose.h"
#include "runtime/core/clock.h"
#include "runtime/core/outside.h"
#include "runtime/core/queue.h"
#include "runtime/processes/proxies.h"
#include "runtime/processes/status.h"

enum { REQUEST_REFRESH = QUESTION_COUNT, REQUEST_RETRY };

// An answer takes microseconds, so this is how soon a death is noticed.
#define LOOK_NS 300000
#define LONGEST_SLEEP_NS (100 * NS_PER_MILLISECOND)

static bool await_answer(const struct roster_member *member) {
    _Atomic uint32_t *is_answered = &roster_head()->is_answered;
    uint64_t slept_ns = 0;
    for (;;) {
        roster_await(is_answered, false, LOOK_NS);
        enum activity activity = *is_answered ? ACTIVITY_GONE : status_of(member->pid).activity;
        slept_ns = activity == ACTIVITY_SLEEPS ? slept_ns + LOOK_NS : 0;
        if (activity == ACTIVITY_GONE || activity == ACTIVITY_STOPPED ||
            slept_ns > LONGEST_SLEEP_NS || this_run.channel->state.stopped)
            return *is_answered;
    }
}

static bool send(struct roster_member *member, unsigned kind, uint64_t thread) {
    proxies_publish();
    roster_body()->request.kind = kind;
    roster_body()->request.thread = thread;
    roster_head()->is_answered = false;
    roster_ring(member, BELL_REQUEST);
    return await_answer(member);
}

bool request_refresh(struct roster_member *member, bool retries) {
    if (send(member, retries ? REQUEST_RETRY : REQUEST_REFRESH, 0)) {
        proxies_update();
        return true;
    }
    roster_expel(member);
    proxies_drop_absent();
    return false;
}

const struct roster_request *request_ask(const struct task *proxy, enum question question,
                                         const void *body, size_t size) {
    struct roster_request *request = &roster_body()->request;
    struct roster_member *member =
        proxy->state == TASK_ENDED ? NULL : roster_find(proxy_facts(proxy)->pid);
    if (!member || !roster_claim())
        return NULL;
    if (size)
        memcpy(request->bytes, body, size);
    bool is_answered = send(member, question, proxy->key);
    roster_release();
    return is_answered && request->size <= sizeof request->bytes ? request : NULL;
}

void request_serve(struct task *newcomer) {
    struct roster_request *request = &roster_body()->request;
    roster_self->bell = BELL_NONE;
    proxies_update();
    if (newcomer && chooser.arrive)
        chooser.arrive(newcomer);
    if (request->kind < QUESTION_COUNT) {
        struct task *task = task_by_key(request->thread);
        request->size = task ? (uint32_t)event_question(request->kind, task, request->bytes,
                                                        sizeof request->bytes)
                             : 0;
    } else {
        outside_collect();
        queue_expire();
        outside_poll(request->kind == REQUEST_RETRY);
        proxies_publish();
    }
    outside.stirs = 0; // Only the holder acts on those.
    roster_head()->is_answered = true;
    roster_wake(&roster_head()->is_answered);
}
