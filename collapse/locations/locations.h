/*
 * Frames that are not named yet. A reader of raw addresses merges stacks of location ids, and each
 * distinct location is named once, at the end, when JIT maps and build ids are complete.
 */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/locations/maps.h"

enum location_flag {
    LOCATION_KERNEL = 1 << 0,
    LOCATION_RETURNS = 1 << 1,  /* A return address: the call stands just before it. */
    LOCATION_UNMAPPED = 1 << 2, /* Outside the module's recorded range, so it may not be its own. */
    LOCATION_REUSED = 1 << 3,   /* Set by naming: a JIT map has several functions there. */
};

struct location {
    uint64_t offset; /* In the module. For a fixed name, its id among the names. */
    uint64_t shown;  /* The address that --addrs prints. */
    uint32_t module; /* NO_ID for a fixed name. */
    uint32_t flags;
};

struct locations {
    struct modules modules;
    struct module *nowhere;
    uint32_t no_frame; /* The location of a stack that has no frames. */
    /* If set, a name for which it holds is dropped with all that it calls. */
    bool (*ends_stack)(struct span name);
    struct names fixed_names; /* Frames that need no symbols, such as roots. */
    VECTOR(struct location) list;
    struct index index;

    /* After locations_name: each location's names, root first, as ids in the collector's profile.
     */
    VECTOR(struct location_names) named;
    id_list names;
};

struct location_names {
    uint32_t count;
    uint32_t first; /* The name itself if there is one, or else a position among the names. */
};

void locations_init(struct locations *locations, const struct symbol_options *options);
void locations_deinit(struct locations *locations);

uint32_t locations_intern(struct locations *locations, struct location location);

/* The location of an address in a mapping, which may be NULL. */
uint32_t locations_at(struct locations *locations, const struct mapping *mapping, uint64_t address,
                      unsigned flags);

/* The location of a name in fixed_names. */
uint32_t locations_fixed(struct locations *locations, uint32_t name);

/* Names every location, one module to a thread. */
void locations_name(struct locations *locations, struct collector *collector);

/*
 * After locations_name: adds the stacks of RAW, whose frames are location ids, to the collector's
 * profile, and notes the modules that gave no names. RAW is then fit only to be freed.
 */
MUST_CHECK struct error *locations_translate(struct locations *locations, struct profile *raw,
                                             struct collector *collector, const char *input_name);
