/*
 * What the stacks of one input are made of. A location is a frame that the input spelled out, or an
 * address whose frames must be looked up in a module's symbols, or are given with it.
 *
 * Stacks are merged on location ids. Addresses are looked up only when the input has been read,
 * because JIT maps and build ids are complete by then, and because each distinct address then costs
 * one look-up, however many samples have it.
 *
 * Addresses have the ids 0, 1, 2 and so on. Frames have ids that are negative as int32_t. The two
 * lists are separate, so one thread may add addresses while another adds frames.
 */
#pragma once

#include "collapse/locations/maps.h"
#include "collapse/locations/raw_frame.h"

enum address_flag {
    ADDRESS_KERNEL = 1 << 0,
    ADDRESS_RETURNS = 1 << 1,  /* A return address: the call stands just before it. */
    ADDRESS_UNMAPPED = 1 << 2, /* Outside the module's recorded range, so it may not be its own. */
    ADDRESS_REUSED = 1 << 3,   /* A JIT map has several functions that may have been there. */
    ADDRESS_FUNCTION_ONLY =
        1 << 4,                /* The thread was somewhere in its function, but not just there. */
    ADDRESS_GIVEN = 1 << 5,    /* It stands for a given_location. */
    ADDRESS_JIT_LINE = 1 << 6, /* The low half of its offset is a line of its JIT map. */
    ADDRESS_CACHED_BY_OFFSET = 1 << 7, /* Only in the tags of address_cache.h. */
};

struct address {
    uint64_t offset; /* In the module. */
    union {
        uint64_t shown; /* The address that --addrs prints. */
        uint64_t given; /* Under ADDRESS_GIVEN, an id in the table of given locations. */
    };
    uint32_t module;
    uint32_t flags;
};

static inline uint32_t address_hash(const struct address *address) {
    return hash_bytes(address, sizeof *address);
}

enum given_flag {
    GIVEN_LOOK_UP = 1 << 0, /* The holder's file is to add inlined calls or lines. */
    GIVEN_RETURNS = 1 << 1,
    GIVEN_SYMBOL_OFFSET = 1 << 2,
};

/* What an input says is at one address: any inlined calls, and the function that holds them. */
struct given_location {
    uint64_t address; /* In the file or in memory. Only GIVEN_LOOK_UP needs it and the offset. */
    uint64_t symbol_offset;
    uint32_t flags;
    uint32_t count;
    uint32_t frames[]; /* Leaf first. */
};

static inline uint32_t given_holder(const struct given_location *given) {
    return given->frames[given->count - 1];
}

/* Interns HEAD and its FRAMES in TABLE, as one run of bytes that is built in SCRATCH. */
uint32_t given_intern(struct names *table, struct buffer *scratch,
                      const struct given_location *head, const uint32_t *frames);

/* A stretch of an id_list. */
struct id_range {
    uint32_t first;
    uint32_t count;
};

/* A location that is one of several calls in a function, and nothing tells which. */
struct one_of {
    uint32_t location;
    struct id_range calls;
};

/* A function that passes the test is dropped from a stack, with all that it calls. */
struct stack_end {
    /* SYMBOL is as the input or its file spells it, and NAME as it is shown. NULL drops nothing. */
    bool (*test)(void *context, struct span symbol, struct span name);
    void *context;
    bool spares_root; /* No stack ends before it has passed a location with nothing to drop. */
};

struct locations {
    struct raw_frames frames;

    struct modules modules;
    struct module *nowhere; /* The module of addresses that are in no mapping. */
    VECTOR(struct address) addresses;
    struct index index;
    struct code_units *code_units; /* NULL unless frames are to have their place. */
    /* If set, no DWARF is read, and the frames of other symbols have only the unit of a place. */
    const struct names *placed_symbols;
    bool only_modules; /* The stacks are outlines (see outline.h), so no symbol is looked up. */

    VECTOR(struct one_of) one_ofs;
    id_list calls; /* Their locations. */

    struct names given;
    struct raw_frames given_frames; /* The look-up reads these while it adds to `frames`. */

    /* After locations_resolve: the frames of each address, leaf first, as a range of `resolved`. */
    VECTOR(struct id_range) frames_of_address;
    id_list resolved;
};

/* OPTIONS is borrowed. */
void locations_init(struct locations *locations, const struct symbol_options *options,
                    struct frame_detail detail);
void locations_deinit(struct locations *locations);

/* False under --no-inline, when a reader leaves out the inlined calls that its input lists. */
static inline bool locations_keep_inlined(const struct locations *locations) {
    return locations->modules.options->inlines;
}

/* The location of a frame that is in the table already. It is never NO_ID. */
static inline uint32_t location_of_frame(uint32_t frame) {
    return NO_ID - 1 - frame;
}

static inline uint32_t frame_of_location(uint32_t location) {
    return NO_ID - 1 - location;
}

static inline bool location_is_address(uint32_t location) {
    return (int32_t)location >= 0;
}

/* Fetches the known address that adding ADDRESS would compare it with. */
static inline void locations_prefetch_address(const struct locations *locations,
                                              const struct address *address) {
    uint32_t id = index_next(&locations->index, address_hash(address), &(size_t){0});
    if (id != NO_ID)
        prefetch(&locations->addresses.items[id]);
}

static inline uint32_t locations_add_frame(struct locations *locations, struct raw_frame frame) {
    return location_of_frame(raw_frames_intern(&locations->frames, &frame));
}

uint32_t locations_add_address(struct locations *locations, struct address address);

/* A new location that is one of the COUNT locations of CALLS, which are all in FUNCTION. */
uint32_t locations_add_one_of(struct locations *locations, struct address function,
                              const uint32_t *calls, size_t count);

/* The location for HEAD, whose FRAMES are ids of `given_frames`. */
uint32_t locations_add_given(struct locations *locations, const struct given_location *head,
                             const uint32_t *frames);

static inline const struct given_location *locations_given(const struct locations *locations,
                                                           const struct address *address) {
    return (const void *)names_get(&locations->given, (uint32_t)address->given).data;
}

/* What an address in memory is to its module. MAPPING holds it, or is NULL. Any thread may ask. */
struct address locations_address_in(const struct locations *locations,
                                    const struct mapping *mapping, uint64_t address,
                                    unsigned flags);

static inline uint32_t locations_add_mapped(struct locations *locations,
                                            const struct mapping *mapping, uint64_t address,
                                            unsigned flags) {
    return locations_add_address(locations,
                                 locations_address_in(locations, mapping, address, flags));
}
