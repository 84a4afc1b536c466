/* The recorded machine as of the record that was applied last: its threads, and what they map. */
#pragma once

#include "collapse/perfdata/sample.h"
#include "collapse/symbols/locations.h"

/* The maps of a process, or of the kernel. */
struct address_space {
    struct maps maps;
    uint32_t version; /* No two states of any spaces share one, so it can key a cache. */
};

struct thread {
    const char *comm; /* NULL until a record names it. */
    int32_t pid;
    uint32_t root; /* Its root frame's location plus one, or 0 if that is not worked out. */
};

enum { ADDRESS_CACHE_BITS = 17 };

struct cached_address {
    uint64_t address;
    uint32_t key; /* The space's version, and the location's flags. */
    uint32_t location;
};

struct machine {
    struct locations *locations;
    struct namer namer;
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

void machine_init(struct machine *machine, struct locations *locations,
                  const struct naming_options *naming);
void machine_deinit(struct machine *machine);

/* Applies a record that is no sample, and ignores unknown ones. Returns false if it is damaged. */
bool machine_apply(struct machine *machine, struct record record);

/* Valid until the next call of this or machine_apply. */
const struct address_space *machine_process(struct machine *machine, int32_t pid);

/* The location of a thread's root frame. */
uint32_t machine_root(struct machine *machine, int32_t pid, int32_t tid);

uint32_t machine_locate_uncached(struct machine *machine, const struct address_space *space,
                                 uint64_t address, unsigned flags);

static inline struct cached_address *machine_slot(struct machine *machine, uint64_t address,
                                                  uint32_t key) {
    return &machine->cache[(address + key) * HASH_MULTIPLIER >> (64 - ADDRESS_CACHE_BITS)];
}

/* Makes a machine_locate that follows soon quicker. */
static inline void machine_prefetch(struct machine *machine, const struct address_space *space,
                                    uint64_t address, unsigned flags) {
    __builtin_prefetch(machine_slot(machine, address, space->version << 2 | flags));
}

/* The location of an address. FLAGS may hold LOCATION_RETURNS. */
static inline uint32_t machine_locate(struct machine *machine, const struct address_space *space,
                                      uint64_t address, unsigned flags) {
    uint32_t key = space->version << 2 | flags;
    struct cached_address *cached = machine_slot(machine, address, key);
    if (cached->address != address || cached->key != key)
        *cached = (struct cached_address){address, key,
                                          machine_locate_uncached(machine, space, address, flags)};
    return cached->location;
}
