/* A hash index over items that its owner keeps in an array and names by their position. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/base/alloc.h"

#define XXH_INLINE_ALL
#ifdef __clang_analyzer__
#undef XXH_INLINE_ALL
#endif
#include <xxhash.h>

#define NO_ID UINT32_MAX

/* 2^64 over the golden ratio. A product with it mixes a word into its high bits. */
#define HASH_MULTIPLIER UINT64_C(0x9E3779B97F4A7C15)

static inline uint32_t hash_bytes(const void *data, size_t size) {
    return (uint32_t)XXH3_64bits(data, size);
}

struct index_slot {
    uint32_t hash;
    uint32_t entry; /* An id plus one, or 0 in a free slot. */
};

/* All zeros is an empty index. */
struct index {
    struct index_slot *slots;
    size_t size; /* A power of two. */
    size_t count;
};

void index_deinit(struct index *index);

/* Makes room for COUNT items in all. */
void index_reserve(struct index *index, size_t count);

/* Records an item that is not yet in the index. */
void index_add(struct index *index, uint32_t hash, uint32_t id);

static inline void index_prefetch(const struct index *index, uint32_t hash) {
    if (index->size)
        prefetch(&index->slots[hash & (index->size - 1)]);
}

/*
 * The id that is most likely stored under HASH, or else 0. It has no branch to mispredict, and is
 * for fetching an item ahead. The index must not be empty.
 */
static inline uint32_t index_guess(const struct index *index, uint32_t hash) {
    struct index_slot first = index->slots[hash & (index->size - 1)];
    struct index_slot second = index->slots[(hash + 1) & (index->size - 1)];
    uint32_t entry = MAX(first.entry * (first.hash == hash), second.entry * (second.hash == hash));
    return entry - (entry != 0);
}

/*
 * Yields the ids stored under HASH, one a call, and then NO_ID. The caller compares each item with
 * its key. *STEP starts at 0.
 */
static inline uint32_t index_next(const struct index *index, uint32_t hash, size_t *step) {
    while (index->size) {
        struct index_slot slot = index->slots[(hash + (*step)++) & (index->size - 1)];
        if (slot.hash == hash || !slot.entry)
            return slot.entry - 1;
    }
    return NO_ID;
}
