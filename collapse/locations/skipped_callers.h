/*
 * Puts back the caller that a walk of frame pointers skips when the leaf has no frame record. See
 * caller_search.h for how it is found.
 */
#pragma once

#include "collapse/locations/address_cache.h"
#include "collapse/symbols/code/caller_search.h"

/* For all threads. Set the first member and zero the rest. */
struct skipped_callers {
    struct shared_locations *shared;
    pthread_mutex_t lock;
    VECTOR(struct opened_code) files; /* By module. */
    struct caller_search search;
    id_list kinds; /* As a cache's leaves. */
    struct id_map leaf_keys;
    VECTOR(struct frameless_leaf) leaves;
    VECTOR(struct place) places;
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
    VECTOR(uint8_t) outlines; /* By return address: what it can add to an outline. */
};

void caller_cache_deinit(struct caller_cache *cache);

#define CALLER_UNKNOWN NO_ID

/* One sample's innermost user frames. Set the first four members. */
struct caller_query {
    const struct mapped_file *files;
    uint32_t sample; /* For the user. */
    uint32_t leaf;
    uint32_t above;  /* The next location in the chain, or NO_ID. */
    uint32_t caller; /* The location that belongs between the two, or CALLER_UNKNOWN. */
    uint32_t kind;
};

typedef VECTOR(struct caller_query) caller_queries;

/*
 * Answers the queries, and removes those where nothing shows that a caller was skipped. Most of the
 * time goes in waiting for memory, and many queries can wait at once.
 */
void caller_cache_answer(struct caller_cache *cache, caller_queries *queries);

/*
 * Keeps the queries whose caller may be in another module than `above`, and so add to an outline.
 * With the leaf in that module too, only a call straight to the PLT counts. MODULES is by location.
 */
void caller_cache_keep_for_outlines(struct caller_cache *cache, caller_queries *queries,
                                    const uint32_t *modules);
