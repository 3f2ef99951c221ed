#include "fuzzer/afl/instance.h"

#include <poll.h>
#include <string.h>

#include "common/format/channel.h"
#include "common/format/limit.h"
#include "common/format/plan_codec.h"
#include "fuzzer/afl/fork_server.h"

enum {
    // Each entry is a file in the output folder, and afl-fuzz never drops one. Twice the corpus,
    // since half may go to interleavings.
    MAX_QUEUE_ENTRIES = 4096,
    MAX_QUEUE_BYTES = 64 << 20,
    SILENCE_LIMIT_MS = 30000, // It answers in microseconds; this leaves room for a slow disk.
    // Before AFL++ chooses again. Its own count, some hundreds, would keep a slow program on one.
    PLANS_FOR_EACH_ENTRY = 64,
};

struct afl_instance {
    struct afl_process process;
    bool is_running, is_secondary, has_inputs;
    struct fork_server server;
    afl_planner *planner;
    void *context;
    uint64_t queue_entries, queue_bytes;

    GQueue offers; // Of GBytes.
    struct plan parent;
    GBytes *planned; // The mutator's last entry, until it is run.

    // AFL++ calibrates a new entry by running it again and again. A run is a function of its entry,
    // so the last bitmap answers that for nothing.
    GBytes *last;
    uint8_t last_bitmap[BITMAP_SIZE];
};

struct afl_instance *afl_instance_start(const struct afl_settings *settings, afl_planner *planner,
                                        void *context, GError **error) {
    struct afl_instance *instance = g_new0(struct afl_instance, 1);
    instance->server = FORK_SERVER_DETACHED;
    instance->is_secondary = settings->has_peers && !settings->is_main;
    instance->has_inputs = settings->inputs != NULL;
    instance->planner = planner;
    instance->context = context;
    instance->is_running = afl_process_start(&instance->process, settings, error);
    if (instance->is_running)
        return instance;
    g_free(instance);
    return NULL;
}

static char *end_process(struct afl_instance *instance) {
    instance->is_running = false;
    fork_server_detach(&instance->server);
    return afl_process_end(&instance->process);
}

void afl_instance_free(struct afl_instance *instance) {
    if (instance->is_running)
        g_free(end_process(instance));
    g_queue_clear_full(&instance->offers, (GDestroyNotify)g_bytes_unref);
    g_bytes_unref(instance->planned);
    g_bytes_unref(instance->last);
    g_free(instance);
}

static void replace(GBytes **slot, GBytes *bytes) {
    g_bytes_unref(*slot);
    *slot = bytes;
}

void afl_instance_offer(struct afl_instance *instance, GBytes *input) {
    size_t size = g_bytes_get_size(input);
    if (size > 0 && size <= AFL_MAX_INPUT_SIZE && instance->offers.length < MAX_QUEUE_ENTRIES)
        g_queue_push_tail(&instance->offers, g_bytes_ref(input));
}

static GBytes *make_entry(struct afl_instance *instance, GBytes *chosen) {
    if (instance->has_inputs)
        return instance->offers.length ? g_queue_pop_head(&instance->offers) : g_bytes_ref(chosen);
    g_bytes_unref(plan_unpack(chosen, &instance->parent, NULL));
    return instance->planner(instance->context, &instance->parent);
}

// Bounds the queue by hiding coverage from AFL++: interleavings once it is half full, and all once
// it is full. The search and the corpus still see everything.
static size_t first_visible_byte(const struct afl_instance *instance) {
    if (instance->queue_entries >= MAX_QUEUE_ENTRIES || instance->queue_bytes >= MAX_QUEUE_BYTES)
        return BITMAP_SIZE;
    bool is_half_full = instance->queue_entries >= MAX_QUEUE_ENTRIES / 2 ||
                        instance->queue_bytes >= MAX_QUEUE_BYTES / 2;
    return is_half_full || instance->has_inputs ? BITMAP_EDGES_START : 0;
}

static bool serve_request(struct afl_instance *instance) {
    int socket = instance->process.socket, pipes[2] = {-1, -1};
    struct afl_header header;
    if (socket_receive(socket, &header, sizeof header, pipes, 2) < 0 ||
        header.size > AFL_MAX_ENTRY_SIZE)
        return false;
    if (header.type == REQUEST_ATTACH) {
        struct afl_attachment attachment;
        return afl_receive(socket, &attachment, sizeof attachment) &&
               fork_server_attach(&instance->server, &attachment, pipes);
    }
    size_t hidden = first_visible_byte(instance);
    instance->queue_entries = header.queue_entries;
    instance->queue_bytes = header.queue_bytes;
    limit_count(LIMIT_AFL_QUEUE, first_visible_byte(instance) > hidden);
    void *bytes = g_malloc(header.size);
    g_autoptr(GBytes) entry = g_bytes_new_take(bytes, header.size);
    if (!afl_receive(socket, bytes, header.size))
        return false;

    if (header.type == REQUEST_COUNT) {
        header.size = instance->has_inputs ? instance->offers.length : PLANS_FOR_EACH_ENTRY;
        return socket_send(socket, &(struct iovec){&header, sizeof header}, 1, NULL, 0);
    }
    replace(&instance->planned, make_entry(instance, entry));
    size_t size = 0;
    const void *reply = g_bytes_get_data(instance->planned, &size);
    return afl_send(socket, &(struct afl_header){.size = (uint32_t)size}, reply);
}

static bool repeat_answer(struct afl_instance *instance) {
    return fork_server_answer(&instance->server, instance->last_bitmap,
                              first_visible_byte(instance));
}

void afl_instance_answer(struct afl_instance *instance, const struct run *run) {
    memcpy(instance->last_bitmap, run->bitmap, BITMAP_SIZE);
    if (run->edge_counts)
        memcpy(instance->last_bitmap + BITMAP_EDGES_START, run->edge_counts, BITMAP_EDGES_SIZE);
    repeat_answer(instance); // If afl-fuzz has gone, the next call will say so.
}

// Sets `*wanted` unless the last answer will do.
static bool take_entry(struct afl_instance *instance, GBytes **wanted, bool *is_planned) {
    g_autoptr(GBytes) entry = fork_server_take(&instance->server);
    if (!entry)
        return false;
    *is_planned = instance->planned && g_bytes_equal(entry, instance->planned);
    replace(&instance->planned, NULL);
    if (!*is_planned && instance->last && g_bytes_equal(entry, instance->last))
        return repeat_answer(instance);
    replace(&instance->last, g_bytes_ref(entry));
    *wanted = g_steal_pointer(&entry);
    return true;
}

GBytes *afl_instance_next(struct afl_instance *instance, bool *is_planned, GError **error) {
    GBytes *entry = NULL;
    bool is_alive = true, is_silent = false;
    afl_process_follow(&instance->process);
    while (is_alive && !entry) {
        struct pollfd sources[] = {{instance->server.control, POLLIN, 0},
                                   {instance->process.socket, POLLIN, 0},
                                   {instance->process.output, POLLIN, 0}};
        // A secondary instance may sleep for a second as it starts, if it is ahead of the main one.
        bool may_be_asleep = instance->is_secondary && instance->server.control < 0;
        int ready = poll(sources, G_N_ELEMENTS(sources), may_be_asleep ? 0 : SILENCE_LIMIT_MS);
        if ((ready < 0 && errno == EINTR) || (ready == 0 && may_be_asleep))
            return NULL;
        is_silent = ready <= 0;
        if (sources[0].revents)
            is_alive = take_entry(instance, &entry, is_planned);
        else if (sources[1].revents)
            is_alive = serve_request(instance);
        else
            is_alive = !is_silent && afl_process_drain(&instance->process);
    }
    if (!is_alive) {
        g_autofree char *cause = end_process(instance);
        error_set(error, "%s", is_silent ? "it stopped answering" : cause);
    }
    return entry;
}
