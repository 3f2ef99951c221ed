#include "fuzzer/search/observation.h"

#include "common/plan_codec.h"
#include "common/trace_reader.h"
#include "fuzzer/search/key_set.h"

enum { VISITS_ALL_LISTED = 8 };

#define FOR_EACH_LIST(observation, list)                                                           \
    GPtrArray **lists[] = {&(observation)->events,          &(observation)->contexts,              \
                           &(observation)->pairs,           &(observation)->candidates,            \
                           &(observation)->shared_accesses, &(observation)->fault_points,          \
                           &(observation)->new_pairs};                                             \
    for (GPtrArray ***list = lists; (list) < lists + G_N_ELEMENTS(lists); (list)++)

void observation_init(struct observation *observation) {
    *observation = (struct observation){
        .threads = g_array_new(false, false, sizeof(struct thread_life)),
        .successions = g_array_new(false, false, sizeof(struct succession)),
        .last_on_object = key_set_new(),
        .thread_indexes = key_set_new(),
    };
    FOR_EACH_LIST(observation, list) { **list = g_ptr_array_new(); }
}

void observation_clear(struct observation *observation) {
    g_array_unref(observation->threads);
    g_array_unref(observation->successions);
    g_hash_table_unref(observation->last_on_object);
    g_hash_table_unref(observation->thread_indexes);
    g_clear_pointer(&observation->packed, g_bytes_unref);
    FOR_EACH_LIST(observation, list) { g_ptr_array_unref(**list); }
}

bool operations_conflict(enum operation one, enum operation other) {
    static const bool competes[OP_COUNT] = {
        [OP_READ] = true, [OP_WRITE] = true,  [OP_LOCK] = true, [OP_LOCK_SHARED] = true,
        [OP_WAIT] = true, [OP_SIGNAL] = true, [OP_FREE] = true};
    return competes[one] && competes[other] &&
           (one != other || (one != OP_READ && one != OP_LOCK_SHARED && one != OP_SIGNAL));
}

uint64_t event_action(const struct trace_event *event) {
    return event->site ^ (event->context * 0x9e3779b97f4a7c15ULL);
}

unsigned event_weight(const struct trace_event *event) {
    return event->visit <= VISITS_ALL_LISTED ? 1 : MIN(event->visit, 1U << 20) / 2;
}

static struct thread_life *find_thread(const struct observation *observation, uint64_t key) {
    size_t position = GPOINTER_TO_SIZE(key_map_get(observation->thread_indexes, key));
    return position ? &g_array_index(observation->threads, struct thread_life, position - 1) : NULL;
}

const struct thread_life *observation_thread(const struct observation *observation, uint64_t key) {
    return find_thread(observation, key);
}

static void read_thread(struct observation *observation, const struct trace_thread *thread) {
    struct thread_life life = {.key = thread->key,
                               .parent = thread->parent,
                               .kind = thread->kind,
                               .born_at = observation->events->len,
                               .joined_at = UINT_MAX};
    g_array_append_val(observation->threads, life);
    g_hash_table_insert(observation->thread_indexes, as_key(thread->key),
                        GSIZE_TO_POINTER(observation->threads->len));
}

static void read_event(struct observation *observation, const struct trace_event *event) {
    struct thread_life *joined =
        event->operation == OP_JOIN ? find_thread(observation, event->object) : NULL;
    if (joined) {
        joined->joined_at = observation->events->len;
        joined->joiner = event->thread;
    }
    if (event->is_alone)
        return;
    g_ptr_array_add(observation->events, (void *)event);
    if (!operations_conflict(event->operation, OP_WRITE))
        return;
    // A read is kept apart from the last change, which later reads follow too.
    bool is_read = event->operation == OP_READ;
    for (unsigned of_read = 0; of_read <= !is_read; of_read++) {
        const struct trace_event *before =
            key_map_get(observation->last_on_object, event->object * 2 + of_read);
        if (before && before->thread != event->thread &&
            operations_conflict(before->operation, event->operation))
            g_array_append_val(observation->successions, ((struct succession){before, event}));
    }
    if (!is_read)
        g_hash_table_remove(observation->last_on_object, as_key(event->object * 2 + 1));
    g_hash_table_insert(observation->last_on_object, as_key(event->object * 2 + is_read),
                        (void *)event);
}

static GPtrArray *list_for(const struct observation *observation, enum trace_type type) {
    switch (type) {
    case TRACE_CONTEXT:
        return observation->contexts;
    case TRACE_PAIR:
        return observation->pairs;
    case TRACE_CANDIDATE:
        return observation->candidates;
    case TRACE_ACCESS:
        return observation->shared_accesses;
    case TRACE_FAULT_POINT:
        return observation->fault_points;
    default:
        return NULL;
    }
}

void observation_read(struct observation *observation, const struct run_request *request,
                      const struct run *run) {
    observation->request = request;
    observation->run = run;
    g_array_set_size(observation->threads, 0);
    g_array_set_size(observation->successions, 0);
    g_hash_table_remove_all(observation->last_on_object);
    g_hash_table_remove_all(observation->thread_indexes);
    g_clear_pointer(&observation->packed, g_bytes_unref);
    observation->accesses = 0;
    FOR_EACH_LIST(observation, list) { g_ptr_array_set_size(**list, 0); }

    struct trace_record record;
    for (struct trace_reader reader = trace_read(run->trace, run->trace_size);
         trace_next(&reader, &record);) {
        GPtrArray *list = list_for(observation, record.type);
        if (list)
            g_ptr_array_add(list, (void *)record.body);
        else if (record.type == TRACE_EVENT)
            read_event(observation, record.body);
        else if (record.type == TRACE_THREAD)
            read_thread(observation, record.body);
        else if (record.type == TRACE_END)
            observation->accesses += ((const struct trace_end *)record.body)->accesses;
    }
}

GBytes *observation_pack(struct observation *observation) {
    if (!observation->packed)
        observation->packed = plan_pack(observation->request->plan, observation->request->input);
    return g_bytes_ref(observation->packed);
}
