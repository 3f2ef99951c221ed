#include "fuzzer/afl/session.h"

#include <poll.h>
#include <string.h>

#include "common/format/channel.h"
#include "common/format/limit.h"
#include "common/format/plan_codec.h"
#include "fuzzer/afl/fork_server.h"

enum {
    MAX_QUEUE_ENTRIES = 4096,
    MAX_QUEUE_BYTES = 64 << 20,
    SILENCE_LIMIT_MS = 30000,
    LANDMARK_SIZE = 8, // The start of a trailer is its plan's seed, which no input holds by chance.
};

struct afl_session {
    struct afl_process process;
    bool is_running, is_secondary;
    struct fork_server server;
    afl_planner *planner;
    void *context;
    uint64_t queue_entries, queue_bytes;

    GBytes *parent, *parent_input; // The entry that AFL++ is working on.
    struct plan parent_plan, scratch_plan;
    GBytes *planned; // The planner's last entry, until it is run.

    // AFL++ calibrates a new entry by running it again and again. A run is a function of its entry,
    // so the last bitmap answers that for nothing.
    GBytes *last;
    uint8_t last_bitmap[BITMAP_SIZE];
};

struct afl_session *afl_session_start(const struct afl_settings *settings, afl_planner *planner,
                                      void *context, GError **error) {
    struct afl_session *session = g_new0(struct afl_session, 1);
    session->server = FORK_SERVER_DETACHED;
    session->is_secondary = settings->has_peers && !settings->is_main;
    session->planner = planner;
    session->context = context;
    session->is_running = afl_process_start(&session->process, settings, error);
    if (session->is_running)
        return session;
    g_free(session);
    return NULL;
}

static char *end_process(struct afl_session *session) {
    session->is_running = false;
    fork_server_detach(&session->server);
    return afl_process_end(&session->process);
}

void afl_session_free(struct afl_session *session) {
    if (session->is_running)
        g_free(end_process(session));
    GBytes *held[] = {session->parent, session->parent_input, session->planned, session->last};
    for (size_t i = 0; i < G_N_ELEMENTS(held); i++)
        g_bytes_unref(held[i]);
    g_free(session);
}

static void replace(GBytes **slot, GBytes *bytes) {
    g_bytes_unref(*slot);
    *slot = bytes;
}

static bool is_whole(struct afl_session *session, GBytes *entry) {
    bool intact = false;
    g_bytes_unref(plan_unpack(entry, &session->scratch_plan, &intact));
    return intact;
}

// A splice of two entries may not be whole; the last parent that was then stays.
static void choose_parent(struct afl_session *session, GBytes *entry) {
    if (session->parent && (g_bytes_equal(entry, session->parent) || !is_whole(session, entry)))
        return;
    replace(&session->parent, g_bytes_ref(entry));
    replace(&session->parent_input, plan_unpack(entry, &session->parent_plan, NULL));
}

// What is left of a mutant of the parent without the ruins of the trailer: all before the trailer's
// first bytes if they survived, or else all but its length.
static GBytes *salvage_input(const struct afl_session *session, GBytes *mutant) {
    size_t size = 0, parent_size = 0, input_size = g_bytes_get_size(session->parent_input);
    const char *bytes = g_bytes_get_data(mutant, &size);
    const char *trailer =
        (const char *)g_bytes_get_data(session->parent, &parent_size) + input_size;
    size_t trailer_size = parent_size - input_size;
    const char *landmark =
        size && trailer_size ? memmem(bytes, size, trailer, LANDMARK_SIZE) : NULL;
    if (landmark)
        return g_bytes_new(bytes, (size_t)(landmark - bytes));
    return g_bytes_new(bytes, size > trailer_size ? size - trailer_size : MIN(size, input_size));
}

// NULL leaves the entry as it is.
static GBytes *make_entry(struct afl_session *session, enum afl_request_type type, GBytes *entry) {
    if (type == REQUEST_MUTATE) {
        choose_parent(session, entry);
        return session->planner(session->context, &session->parent_plan, session->parent_input,
                                false);
    }
    if (!session->parent || is_whole(session, entry))
        return NULL;
    g_autoptr(GBytes) input = salvage_input(session, entry);
    return session->planner(session->context, &session->parent_plan, input,
                            !g_bytes_equal(input, session->parent_input));
}

// `pipes` gets the descriptors that come with the bridge's request.
static bool receive_header(int socket, struct afl_header *header, int pipes[2]) {
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(2 * sizeof(int))];
    struct iovec part = {header, sizeof *header};
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = space, .msg_controllen = sizeof space};
    if (recvmsg(socket, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof *header)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (rights && rights->cmsg_len == CMSG_LEN(2 * sizeof(int)))
        memcpy(pipes, CMSG_DATA(rights), 2 * sizeof(int));
    return header->size <= AFL_MAX_ENTRY_SIZE;
}

// Bounds the queue by hiding coverage from AFL++: interleavings once it is half full, and all once
// it is full. The search and the corpus still see everything.
static size_t first_visible_byte(const struct afl_session *session) {
    if (session->queue_entries >= MAX_QUEUE_ENTRIES || session->queue_bytes >= MAX_QUEUE_BYTES)
        return BITMAP_SIZE;
    bool is_half_full = session->queue_entries >= MAX_QUEUE_ENTRIES / 2 ||
                        session->queue_bytes >= MAX_QUEUE_BYTES / 2;
    return is_half_full ? BITMAP_EDGES_START : 0;
}

static bool serve_request(struct afl_session *session) {
    int socket = session->process.socket, pipes[2] = {-1, -1};
    struct afl_header header;
    if (!receive_header(socket, &header, pipes))
        return false;
    if (header.type == REQUEST_ATTACH) {
        struct afl_attachment attachment;
        return afl_receive(socket, &attachment, sizeof attachment) &&
               fork_server_attach(&session->server, &attachment, pipes);
    }
    size_t hidden = first_visible_byte(session);
    session->queue_entries = header.queue_entries;
    session->queue_bytes = header.queue_bytes;
    limit_count(LIMIT_AFL_QUEUE, first_visible_byte(session) > hidden);
    void *bytes = g_malloc(header.size);
    g_autoptr(GBytes) entry = g_bytes_new_take(bytes, header.size);
    if (!afl_receive(socket, bytes, header.size))
        return false;

    replace(&session->planned, make_entry(session, header.type, entry));
    size_t size = 0;
    const void *reply = session->planned ? g_bytes_get_data(session->planned, &size) : NULL;
    return afl_send(socket, &(struct afl_header){.size = (uint32_t)size}, reply);
}

static bool repeat_answer(struct afl_session *session) {
    return fork_server_answer(&session->server, session->last_bitmap, first_visible_byte(session));
}

void afl_session_answer(struct afl_session *session, const uint8_t *bitmap) {
    memcpy(session->last_bitmap, bitmap, BITMAP_SIZE);
    repeat_answer(session); // If afl-fuzz has gone, the next call will say so.
}

// Sets `*wanted` unless the last answer will do.
static bool take_entry(struct afl_session *session, GBytes **wanted, bool *is_planned) {
    g_autoptr(GBytes) entry = fork_server_take(&session->server);
    if (!entry)
        return false;
    *is_planned = session->planned && g_bytes_equal(entry, session->planned);
    replace(&session->planned, NULL);
    if (!*is_planned && session->last && g_bytes_equal(entry, session->last))
        return repeat_answer(session);
    replace(&session->last, g_bytes_ref(entry));
    *wanted = g_steal_pointer(&entry);
    return true;
}

GBytes *afl_session_next(struct afl_session *session, bool *is_planned, GError **error) {
    GBytes *entry = NULL;
    bool is_alive = true, is_silent = false;
    afl_process_follow(&session->process);
    while (is_alive && !entry) {
        struct pollfd sources[] = {{session->server.control, POLLIN, 0},
                                   {session->process.socket, POLLIN, 0},
                                   {session->process.output, POLLIN, 0}};
        // A secondary instance may sleep for a second as it starts, if it is ahead of the main one.
        bool may_be_asleep = session->is_secondary && session->server.control < 0;
        int ready = poll(sources, G_N_ELEMENTS(sources), may_be_asleep ? 0 : SILENCE_LIMIT_MS);
        if ((ready < 0 && errno == EINTR) || (ready == 0 && may_be_asleep))
            return NULL;
        is_silent = ready <= 0;
        if (sources[0].revents)
            is_alive = take_entry(session, &entry, is_planned);
        else if (sources[1].revents)
            is_alive = serve_request(session);
        else
            is_alive = !is_silent && afl_process_drain(&session->process);
    }
    if (!is_alive) {
        g_autofree char *cause = end_process(session);
        error_set(error, "%s", is_silent ? "it stopped answering" : cause);
    }
    return entry;
}
