/* A chunk's pools, in which events find their threads, stacks, methods and names by key. */
#pragma once

#include "collapse/readers/jfr/chunk.h"
#include "collapse/readers/jfr/record.h"

#define JFR_BAD_POOLS "a chunk's stacks and names are damaged"

struct jfr_entry {
    uint32_t offset;
    uint32_t size;
};

struct jfr_pool {
    struct id_map keys;
    VECTOR(struct jfr_entry) entries;
};

/* Only where each entry is gets noted. It is decoded when it is asked for. */
struct jfr_pools {
    const struct jfr_chunk *chunk;
    struct jfr_pool *by_type;
    size_t count;
    uint32_t string_type;
};

/*
 * Stops early once it has a pool of the type UNTIL, which may be NO_ID. Returns false if the pools
 * are damaged, and needs jfr_pools_deinit either way.
 */
bool jfr_pools_init(struct jfr_pools *pools, const struct jfr_chunk *chunk, uint32_t until);
void jfr_pools_deinit(struct jfr_pools *pools);

/* A cursor at the entry, which has failed if there is none. */
struct jfr_cursor jfr_pools_find(const struct jfr_pools *pools, uint32_t type, uint64_t key);

/* Reads an entry. If there is none it returns false, and the record has no fields. */
bool jfr_pools_get(const struct jfr_pools *pools, uint32_t type, uint64_t key,
                   struct jfr_record *record);

/* The same for the entry that a field of FROM is the key of. TO may be FROM. */
bool jfr_pools_follow(const struct jfr_pools *pools, const struct jfr_record *from,
                      enum jfr_role role, struct jfr_record *to);

/* Appends the text of an entry that is a string, or that wraps one as a symbol does. */
void jfr_pools_add_entry_text(const struct jfr_pools *pools, uint32_t type, uint64_t key,
                              struct buffer *out);

/* The same for a field, which may also hold the string itself. */
void jfr_pools_add_text(const struct jfr_pools *pools, const struct jfr_record *record,
                        enum jfr_role role, struct buffer *out);
