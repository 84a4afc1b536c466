/*
 * Puts back the caller that a walk of frame pointers skips when the leaf has no frame record. See
 * caller_search.h for how it is found.
 */
#pragma once

#include "collapse/locations/address_cache.h"
#include "collapse/symbols/code/caller_search.h"

struct frameless_leaf {
    struct code_function *function;
    bool is_at_entry;
};

/* For all threads. Set the first member and zero the rest. */
struct skipped_callers {
    struct shared_locations *shared;
    pthread_mutex_t lock;
    VECTOR(struct opened_code) files; /* By module. */
    struct caller_search search;
    id_list kinds; /* As a cache's leaves. */
    struct id_map leaf_keys;
    VECTOR(struct frameless_leaf) leaves;
    struct id_map questions;
    id_list answers;
    struct id_map call_lists;
    id_list one_of_locations; /* By list of calls. */
};

void skipped_callers_deinit(struct skipped_callers *callers);

/* What one thread remembers, so that most samples need no lock. Set the first member. */
struct caller_cache {
    struct skipped_callers *callers;
    id_list leaves; /* By location: a number for its frameless leaf, or why it has none. */
    struct cached_caller *slots;
    VECTOR(uint8_t) outlines; /* By return address: the flags below. */
};

void caller_cache_deinit(struct caller_cache *cache);

static inline void caller_cache_prefetch(const struct caller_cache *cache, uint32_t leaf) {
    if (leaf < cache->leaves.count)
        prefetch(&cache->leaves.items[leaf]);
}

/* Each flag has a second one above it, for leaves in the module of the return address. */
enum { OUTLINE_STAYS = 1, OUTLINE_ASKED = 4 };

/* The slow half of what follows. */
bool caller_cache_settle_module(struct caller_cache *cache, uint32_t above, bool is_leaf_there);

/*
 * Whether a caller that was skipped under the return address ABOVE may be in another module, and so
 * matter to an outline. With the leaf in ABOVE's module, only a call straight to the PLT counts.
 */
static inline bool caller_cache_may_add_module(struct caller_cache *cache, uint32_t above,
                                               bool is_leaf_there) {
    if (above < cache->outlines.count &&
        cache->outlines.items[above] >> is_leaf_there & OUTLINE_STAYS)
        return false;
    return caller_cache_settle_module(cache, above, is_leaf_there);
}

/* Answers other than a location. */
#define NO_CALLER_SKIPPED NO_ID /* Or nothing shows that one was. */
#define CALLER_UNKNOWN (NO_ID - 1)

/* The location that belongs between LEAF and ABOVE, the next in its chain or NO_ID. */
uint32_t caller_cache_find(struct caller_cache *cache, const struct mapped_file *files,
                           uint32_t leaf, uint32_t above);
