#include "collapse/locations/address_cache.h"

#include <stdlib.h>

/* How many slots are fetched ahead; see the node.data row of `make bench`. */
enum { SLOTS_AHEAD = 32 };

/*
 * Adding to the shared locations waits for memory that other threads have written. So a new address
 * first gets a provisional id, its position in a list with this mark, and many are then added at
 * once.
 */
#define PROVISIONAL UINT32_C(0x80000000)

struct new_address {
    struct address address;
    struct cached_address *slot;
    uint32_t location; /* Once it is settled. */
};

/* Most recordings have few addresses, and a small cache is quicker to make and to read. */
enum { SMALL_BITS = 13, LARGE_BITS = 17, MISSES_TO_GROW = 4096 };

static void make_slots(struct address_cache *cache, unsigned bits) {
    free(cache->slots);
    cache->slots = xcalloc((size_t)1 << bits, sizeof *cache->slots);
    cache->shift = 64 - bits;
}

void address_cache_init(struct address_cache *cache, struct shared_locations *shared) {
    *cache = (struct address_cache){.shared = shared};
    make_slots(cache, SMALL_BITS);
}

void address_cache_deinit(struct address_cache *cache) {
    free(cache->slots);
    free(cache->queue.items);
    free(cache->new.items);
    free(cache->waiting.items);
}

struct address shared_locations_get(struct shared_locations *shared, uint32_t location) {
    pthread_mutex_lock(&shared->addresses_lock);
    struct address address = shared->locations->addresses.items[location];
    pthread_mutex_unlock(&shared->addresses_lock);
    return address;
}

uint32_t shared_locations_add(struct shared_locations *shared, struct address address) {
    pthread_mutex_lock(&shared->addresses_lock);
    uint32_t location = locations_add_address(shared->locations, address);
    pthread_mutex_unlock(&shared->addresses_lock);
    return location;
}

/* Returns false if the space's jitdump has no code at the address. */
static bool find_jit_code(const struct address_space *space, uint64_t address,
                          struct address *found, uint32_t *valid_until) {
    const struct jit_dump *dump = &space->jit_dump->jit_dump;
    uint32_t load = jit_dump_find(dump, address, space->jit_loads, valid_until);
    if (load == NO_ID)
        return false;
    found->offset = jit_dump_offset(dump, load, address);
    found->shown = address;
    found->module = space->jit_dump->id;
    return true;
}

/* The addresses that just one line of a JIT map describes become one location. */
static void merge_jit_code(struct address_cache *cache, struct module *module,
                           struct address *found) {
    if (module != cache->open_map) {
        pthread_mutex_lock(&cache->shared->modules_lock);
        module_open(cache->open_map = module, &cache->shared->locations->modules);
        pthread_mutex_unlock(&cache->shared->modules_lock);
    }
    struct jit_match match = jit_map_match(&module->jit_map, found->offset, 0);
    if (match.is_alone)
        *found =
            (struct address){.offset = match.line, .module = module->id, .flags = ADDRESS_JIT_LINE};
}

static void fill_slot(struct address_cache *cache, struct cached_address *slot,
                      const struct address_space *space, uint64_t tag, unsigned flags) {
    /* address_tag is an XOR, so it turns the tag back into the address. */
    uint64_t address = address_tag(tag, space->stable_since, flags);
    /* An address in no mapping is known only for one version, as any new map may take it. */
    uint64_t unmapped_tag = address_tag(address, space->version, flags);
    if (slot->tag == unmapped_tag && slot->valid_until)
        return;
    cache->misses++;
    *slot = (struct cached_address){.tag = tag, .valid_until = UINT32_MAX};
    struct address found = {.flags = flags};
    if (!space->jit_dump || !find_jit_code(space, address, &found, &slot->valid_until)) {
        const struct mapping *mapping = maps_find(&space->maps, address);
        /* The kernel's record covers only its main text, and its symbols may know more. */
        const struct mapping beyond = {.module = space->kernel};
        if (space->kernel)
            flags |= ADDRESS_KERNEL | (mapping ? 0 : ADDRESS_UNMAPPED);
        if (!mapping)
            slot->tag = unmapped_tag;
        found = locations_address_in(cache->shared->locations,
                                     mapping || !space->kernel ? mapping : &beyond, address, flags);
        if (cache->merges_jit_code && mapping && mapping->module->kind == MODULE_JIT)
            merge_jit_code(cache, mapping->module, &found);
    }
    slot->location = PROVISIONAL + (uint32_t)cache->new.count;
    *VECTOR_PUSH(cache->new) = (struct new_address){.address = found, .slot = slot};
}

/* Gives each new address its location. */
static void settle(struct address_cache *cache) {
    struct locations *locations = cache->shared->locations;
    struct new_address *new = cache->new.items;
    size_t count = cache->new.count;
    if (!count)
        return;
    pthread_mutex_lock(&cache->shared->addresses_lock);
    for (size_t i = 0; i < count; i++)
        index_prefetch(&locations->index, address_hash(&new[i].address));
    for (size_t i = 0; i < count; i++)
        locations_prefetch_address(locations, &new[i].address);
    for (size_t i = 0; i < count; i++)
        new[i].location = locations_add_address(locations, new[i].address);
    pthread_mutex_unlock(&cache->shared->addresses_lock);
    for (size_t i = 0; i < count; i++)
        if (new[i].slot->location == PROVISIONAL + i)
            new[i].slot->location = new[i].location;
}

uint32_t address_cache_add_offset(struct address_cache *cache, uint64_t tag,
                                  struct address address) {
    uint32_t location = shared_locations_add(cache->shared, address);
    cache->misses++;
    *address_cache_slot(cache, tag) = (struct cached_address){tag, location, UINT32_MAX};
    return location;
}

uint32_t address_cache_add(struct address_cache *cache, const struct address_space *space,
                           uint64_t tag, unsigned flags) {
    uint64_t address = address_tag(tag, space->stable_since, flags);
    const struct mapping *found =
        space->kernel || space->jit_dump ? NULL : maps_find(&space->maps, address);
    if (found && found->module->kind == MODULE_FILE) {
        struct cached_mapping *mapping = address_cache_mapping(cache, space, address);
        *mapping = (struct cached_mapping){found->start, found->end - found->start, found->bias,
                                           found->module->id, space->stable_since};
        return address_cache_locate_in_file(cache, mapping, address, flags);
    }
    struct cached_address *slot = address_cache_slot(cache, tag);
    fill_slot(cache, slot, space, tag, flags);
    settle(cache);
    cache->new.count = 0;
    return slot->location;
}

void address_cache_look_up_queue(struct address_cache *cache, uint32_t *results) {
    const struct queued_address *queue = cache->queue.items;
    size_t count = cache->queue.count, waiting_count = 0;
    if (cache->misses > MISSES_TO_GROW && cache->shift == 64 - SMALL_BITS)
        make_slots(cache, LARGE_BITS);
    uint32_t *waiting = VECTOR_RESERVE(cache->waiting, count);
    for (size_t i = 0; i < count; i++) {
        if (i + SLOTS_AHEAD < count)
            prefetch(address_cache_slot(cache, queue[i + SLOTS_AHEAD].tag));
        struct cached_address *slot = address_cache_slot(cache, queue[i].tag);
        if (!cached_address_holds(slot, queue[i].space, queue[i].tag))
            fill_slot(cache, slot, queue[i].space, queue[i].tag, queue[i].flags);
        uint32_t id = slot->location, position = queue[i].position;
        results[position] = id;
        waiting[waiting_count] = position;
        waiting_count += id >= PROVISIONAL;
    }
    settle(cache);
    for (size_t i = 0; i < waiting_count; i++)
        results[waiting[i]] = cache->new.items[results[waiting[i]] - PROVISIONAL].location;
    cache->queue.count = cache->new.count = 0;
}
