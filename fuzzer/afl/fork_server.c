#include "fuzzer/afl/fork_server.h"

#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "common/format/channel.h"

// The handshake's bits.
#define OFFERS_OPTIONS 0x80000001U
#define OFFERS_MAP_SIZE (0x40000000U | ((BITMAP_SIZE - 1U) << 1))
#define OFFERS_SHARED_ENTRIES 0x01000000U

static bool read_word(int pipe, uint32_t *word) {
    return TEMP_FAILURE_RETRY(read(pipe, word, sizeof *word)) == sizeof *word;
}

static bool write_words(int pipe, const uint32_t *words, size_t size) {
    return TEMP_FAILURE_RETRY(write(pipe, words, size)) == (ssize_t)size;
}

// Marks the segment for removal at once, so that not even kill -9 can leak it.
static void *attach_segment(int id, size_t size) {
    struct shmid_ds segment;
    if (shmctl(id, IPC_STAT, &segment) != 0 || segment.shm_segsz < size)
        return NULL;
    void *memory = shmat(id, NULL, 0);
    shmctl(id, IPC_RMID, NULL);
    return (intptr_t)memory == -1 ? NULL : memory;
}

bool fork_server_attach(struct fork_server *server, const struct afl_attachment *attachment,
                        const int pipes[2]) {
    fork_server_detach(server);
    *server = (struct fork_server){
        .control = pipes[0],
        .status = pipes[1],
        .bridge_pid = attachment->bridge_pid,
        .map = attach_segment(attachment->map_id, BITMAP_SIZE),
        .entry = attach_segment(attachment->entry_id, sizeof(uint32_t) + AFL_MAX_ENTRY_SIZE),
    };
    uint32_t offer = OFFERS_OPTIONS | OFFERS_MAP_SIZE | OFFERS_SHARED_ENTRIES, reply = 0;
    return server->map && server->entry && write_words(server->status, &offer, sizeof offer) &&
           read_word(server->control, &reply) && reply & OFFERS_SHARED_ENTRIES;
}

void fork_server_detach(struct fork_server *server) {
    if (server->control >= 0)
        close(server->control);
    if (server->status >= 0)
        close(server->status);
    if (server->map)
        shmdt(server->map);
    if (server->entry)
        shmdt(server->entry);
    *server = FORK_SERVER_DETACHED;
}

GBytes *fork_server_take(struct fork_server *server) {
    uint32_t had_timed_out, size;
    if (!read_word(server->control, &had_timed_out))
        return NULL;
    memcpy(&size, server->entry, sizeof size);
    return g_bytes_new(server->entry + sizeof size, MIN(size, AFL_MAX_ENTRY_SIZE));
}

bool fork_server_answer(struct fork_server *server, const uint8_t *bitmap, size_t start) {
    memcpy(server->map + start, bitmap + start, BITMAP_SIZE - start);
    server->map[BITMAP_SIZE - 1] = 1; // AFL++ aborts on an empty map.
    // The child's id and its exit status go together, which saves a switch between processes.
    const uint32_t words[] = {(uint32_t)server->bridge_pid, 0};
    return write_words(server->status, words, sizeof words);
}
