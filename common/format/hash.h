// common/format/hash.h: the one hash behind every key. Keys are stored, so it must never change.
#pragma once

#define XXH_INLINE_ALL
#include <stdint.h>
#include <string.h>
#include <xxhash.h>

static inline uint64_t hash_bytes(const void *bytes, size_t size) { return XXH64(bytes, size, 0); }

static inline uint64_t hash_text(const char *text) { return hash_bytes(text, strlen(text)); }

// Rolls `value` into `hash`; the order matters.
static inline uint64_t hash_roll(uint64_t hash, uint64_t value) {
    return XXH64(&value, sizeof value, hash);
}

// A bug's id, from its enum bug_kind and what tells it from others of that kind. For a race that is
// the unordered hash of its two line keys.
static inline uint64_t hash_bug(unsigned kind, uint64_t identity) {
    return hash_roll(kind, identity);
}

static inline uint64_t hash_unordered(uint64_t one, uint64_t other) {
    return one < other ? hash_roll(one, other) : hash_roll(other, one);
}
