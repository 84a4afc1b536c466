/* One thread's quick way from an address in a process to its location. */
#pragma once

#include <pthread.h>

#include "collapse/locations/locations.h"

/* The locations of an input, for several threads at once. Set the first member and zero the rest.
 */
struct shared_locations {
    struct locations *locations;
    pthread_mutex_t addresses_lock;
    pthread_mutex_t modules_lock; /* For adding a module, and for opening or reading one. */
};

/* The files that a process has mapped since its last exec, as a list that forks share. */
struct mapped_file {
    const struct mapped_file *earlier;
    uint64_t key; /* A hash of the modules from here on. */
    uint32_t module;
};

/* What a process, or the kernel, had mapped at one moment. */
struct address_space {
    struct maps maps;
    const struct mapped_file *files;
    /* In the kernel's space: the module of addresses that no mapping holds. Otherwise NULL. */
    struct module *kernel;
    struct module *jit_dump; /* NULL if the process wrote none. Its code hides any mapping. */
    uint32_t jit_loads;      /* How many of the dump's loads have happened. */
    /* Changes with each change of the above. No two spaces share one, so it can key a cache. */
    uint32_t version;
    /* The version since which nothing was mapped over, so that mapped addresses kept their meaning.
     */
    uint32_t stable_since;
};

struct cached_address {
    uint64_t tag;
    uint32_t location;
    uint32_t valid_until; /* It holds while the space's jit_loads is below this. */
};

/* A file's mapping that was used lately. It holds for spaces with the same stable_since. */
struct cached_mapping {
    uint64_t start;
    uint64_t size;
    uint64_t bias;
    uint32_t module;
    uint32_t stable_since;
};

enum { CACHED_MAPPINGS = 512, MAPPING_REGION = 256 << 10 };

/* A look-up that is put off. Most wait for their slot to come from memory, and many can wait at
 * once. */
struct queued_address {
    uint64_t tag;
    const struct address_space *space;
    uint32_t flags;
    uint32_t position; /* Where the result goes. */
};

/*
 * It must see the states of each address space in order of time, so empty its queue before any
 * look-up that is not queued.
 */
struct address_cache {
    struct shared_locations *shared;
    struct cached_address *slots;
    unsigned shift; /* Leaves of a hash as many bits as the slots need. */
    size_t misses;
    struct cached_mapping mappings[CACHED_MAPPINGS];
    VECTOR(struct queued_address) queue;
    VECTOR(struct new_address) new; /* These two are empty between calls. */
    id_list waiting;
    /* The user may set this once the JIT maps are complete, if only functions matter. */
    bool merges_jit_code;
    struct module *open_map; /* The last one that was needed. */
};

void address_cache_init(struct address_cache *cache, struct shared_locations *shared);
void address_cache_deinit(struct address_cache *cache);

/*
 * An address, mixed with its flags and a version of its space. Within one version the tags of
 * different addresses differ. Across versions they are equal by a chance of one in 2^64.
 */
static inline uint64_t address_tag(uint64_t address, uint32_t version, unsigned flags) {
    return address ^ ((uint64_t)version << 8 | flags) * HASH_MULTIPLIER;
}

static inline struct cached_address *address_cache_slot(const struct address_cache *cache,
                                                        uint64_t tag) {
    return &cache->slots[tag * HASH_MULTIPLIER >> cache->shift];
}

static inline bool cached_address_holds(const struct cached_address *slot,
                                        const struct address_space *space, uint64_t tag) {
    return slot->tag == tag && space->jit_loads < slot->valid_until;
}

static inline struct cached_mapping *address_cache_mapping(struct address_cache *cache,
                                                           const struct address_space *space,
                                                           uint64_t address) {
    return &cache->mappings[(address / MAPPING_REGION + space->stable_since) % CACHED_MAPPINGS];
}

/* The slow halves of the two functions below. */
uint32_t address_cache_add_offset(struct address_cache *cache, uint64_t tag,
                                  struct address address);
uint32_t address_cache_add(struct address_cache *cache, const struct address_space *space,
                           uint64_t tag, unsigned flags);

/*
 * Each run of a program has other addresses for the same code, so these slots go by the offset in
 * the file. Otherwise a build's every process would take the lock for each of its addresses.
 */
static inline uint32_t address_cache_locate_in_file(struct address_cache *cache,
                                                    const struct cached_mapping *mapping,
                                                    uint64_t address, unsigned flags) {
    uint64_t offset = address - mapping->bias;
    uint64_t tag = address_tag(offset, mapping->module, flags | ADDRESS_CACHED_BY_OFFSET);
    const struct cached_address *slot = address_cache_slot(cache, tag);
    if (slot->tag == tag && slot->valid_until)
        return slot->location;
    return address_cache_add_offset(
        cache, tag,
        (struct address){
            .offset = offset, .shown = offset, .module = mapping->module, .flags = flags});
}

static inline uint32_t address_cache_locate(struct address_cache *cache,
                                            const struct address_space *space, uint64_t address,
                                            unsigned flags) {
    const struct cached_mapping *mapping = address_cache_mapping(cache, space, address);
    if (mapping->stable_since == space->stable_since && address - mapping->start < mapping->size &&
        !space->jit_dump)
        return address_cache_locate_in_file(cache, mapping, address, flags);
    uint64_t tag = address_tag(address, space->stable_since, flags);
    const struct cached_address *slot = address_cache_slot(cache, tag);
    return cached_address_holds(slot, space, tag) ? slot->location
                                                  : address_cache_add(cache, space, tag, flags);
}

/* An item for the queue. SPACE must stay as it is until the queue is emptied. */
static inline struct queued_address queued_address_of(const struct address_space *space,
                                                      uint64_t address, unsigned flags,
                                                      size_t position) {
    return (struct queued_address){.tag = address_tag(address, space->stable_since, flags),
                                   .space = space,
                                   .flags = flags,
                                   .position = (uint32_t)position};
}

/* Stores the location of each queued address at its position in RESULTS. */
void address_cache_look_up_queue(struct address_cache *cache, uint32_t *results);

/* The address that a location stands for, and the location of an address, under the lock. */
struct address shared_locations_get(struct shared_locations *shared, uint32_t location);
uint32_t shared_locations_add(struct shared_locations *shared, struct address address);
