// The AFL++ custom mutator. It is a thin client: the search lives in the worker that started
// afl-fuzz, so both engines share it and nothing is lost if afl-fuzz dies.
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fuzzer/afl/protocol.h"

#define EXPORT __attribute__((visibility("default")))

struct mutator {
    uint64_t queue_entries, queue_bytes;
    uint8_t mutated[AFL_MAX_ENTRY_SIZE];
};

// Returns the size in the reply, which is 0 if there is none.
static size_t ask(struct mutator *mutator, enum afl_request_type type, const uint8_t *entry,
                  size_t size) {
    struct afl_header header = {
        .type = type,
        .size = (uint32_t)(size < AFL_MAX_ENTRY_SIZE ? size : AFL_MAX_ENTRY_SIZE),
        .queue_entries = mutator->queue_entries,
        .queue_bytes = mutator->queue_bytes,
    };
    if (afl_send(AFL_SOCKET_FD, &header, entry) &&
        afl_receive(AFL_SOCKET_FD, &header, sizeof header) && header.size <= AFL_MAX_ENTRY_SIZE &&
        (type == REQUEST_COUNT || afl_receive(AFL_SOCKET_FD, mutator->mutated, header.size)))
        return header.size;
    raise(SIGTERM); // The campaign is over; let afl-fuzz end in its own way.
    return 0;
}

EXPORT void *afl_custom_init(void *afl, unsigned seed) {
    (void)afl, (void)seed;
    return calloc(1, sizeof(struct mutator));
}

EXPORT void afl_custom_deinit(void *mutator) { free(mutator); }

EXPORT unsigned afl_custom_fuzz_count(struct mutator *mutator, const uint8_t *entry, size_t size) {
    (void)size;
    return (unsigned)ask(mutator, REQUEST_COUNT, entry, 0);
}

EXPORT size_t afl_custom_fuzz(struct mutator *mutator, uint8_t *entry, size_t size,
                              uint8_t **result, uint8_t *other, size_t other_size,
                              size_t max_size) {
    (void)other, (void)other_size;
    *result = mutator->mutated;
    size_t result_size = ask(mutator, REQUEST_MUTATE, entry, size);
    return result_size < max_size ? result_size : max_size;
}

// Returns whether it changed the file.
EXPORT uint8_t afl_custom_queue_new_entry(struct mutator *mutator, const char *path,
                                          const char *parent_path) {
    (void)parent_path;
    struct stat file;
    mutator->queue_entries++;
    if (stat(path, &file) == 0)
        mutator->queue_bytes += (uint64_t)file.st_size;
    return false;
}
