/* The recorded machine as of the record that was applied last: its threads, and what they map. */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/readers/perf_data/file/raw_sample.h"

/* The maps of a process, or of the kernel. */
struct address_space {
    struct maps maps;
    /* Changes with each change of the maps. No two spaces share one, so it can key a cache. */
    uint32_t version;
    /* The version since which maps were only added, so that mapped addresses kept their meaning. */
    uint32_t stable_since;
};

struct thread {
    struct span comm; /* Its data is NULL until a record names the thread. */
    bool is_made_up;  /* No record named it, so it is called by its id. */
};

enum { ADDRESS_CACHE_BITS = 18 };

struct cached_address {
    uint64_t address;
    uint32_t key; /* The location's flags, and stable_since or, outside any map, the version. */
    uint32_t location;
};

struct machine {
    struct locations *locations;
    struct names comms;
    struct id_map tids;
    VECTOR(struct thread) threads;
    struct id_map pids;
    VECTOR(struct address_space) processes;
    struct address_space kernel;
    struct module *kernel_module;
    uint32_t versions;
    struct cached_address *cache;
    uint64_t lost_records;
    uint64_t lost_samples;
};

void machine_init(struct machine *machine, struct locations *locations);
void machine_deinit(struct machine *machine);

/* Applies a record that is no sample, and ignores unknown ones. Returns false if it is damaged. */
bool machine_apply(struct machine *machine, struct record record);

/* Valid until the next call of this or machine_apply. */
const struct address_space *machine_process(struct machine *machine, int32_t pid);

/* A thread's command. The text lasts as long as the machine. */
struct span machine_comm(struct machine *machine, int32_t tid);

/* Fills the slot, unless it holds the address as one that is outside any map. */
void machine_fill_slot(struct machine *machine, struct cached_address *slot,
                       const struct address_space *space, uint64_t address, unsigned flags);

static inline uint32_t machine_key(uint32_t version, unsigned flags) {
    return version << 2 | flags;
}

/* The address's position in the cache. */
static inline size_t machine_slot(uint64_t address, uint32_t key) {
    return (address + key) * HASH_MULTIPLIER >> (64 - ADDRESS_CACHE_BITS);
}

/* The location of an address. FLAGS may hold ADDRESS_RETURNS. */
static inline uint32_t machine_locate(struct machine *machine, const struct address_space *space,
                                      uint64_t address, unsigned flags) {
    uint32_t key = machine_key(space->stable_since, flags);
    struct cached_address *slot = &machine->cache[machine_slot(address, key)];
    if (slot->address != address || slot->key != key)
        machine_fill_slot(machine, slot, space, address, flags);
    return slot->location;
}
