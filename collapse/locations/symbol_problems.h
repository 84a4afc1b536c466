/* Which addresses got no name or an uncertain one, and how much of the weight passes through them.
 */
#pragma once

#include "collapse/locations/locations.h"
#include "lib/io/messages.h"
#include "lib/profile/profile.h"

/*
 * A problem is the id of a module that gave no names or, after those, reused JIT addresses. Under
 * --missing a stripped file counts too, for its addresses that have no symbol.
 */
struct symbol_problems {
    const struct modules *modules;
    size_t address_count; /* Of those that came without names. */
    uint32_t *by_address; /* NO_ID for an address that has none. */
    bool has_only_one;    /* All addresses that have a problem have the same one. */
    weight_t *weights;    /* By problem, for the caller to add to. */
    weight_t total;       /* Of the whole input, likewise. */
};

/* After locations_resolve. */
void symbol_problems_init(struct symbol_problems *problems, const struct locations *locations);
void symbol_problems_deinit(struct symbol_problems *problems);

static inline size_t symbol_problems_count(const struct symbol_problems *problems) {
    return problems->modules->list.count + 1;
}

static inline uint32_t symbol_problems_at(const struct symbol_problems *problems,
                                          uint32_t location) {
    return location_is_address(location) ? problems->by_address[location] : NO_ID;
}

void symbol_problems_note(const struct symbol_problems *problems, struct messages *messages,
                          const char *input_name);
