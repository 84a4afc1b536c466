/* An address space: which module is mapped where. */
#pragma once

#include "collapse/symbols/module.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t bias; /* An address minus this is the offset that the module knows it by. */
    struct module *module;
};

/*
 * All zeros is an empty space. Adding and finding take logarithmic time. A copy shares its memory
 * with the original until one of them changes, so a fork costs nothing.
 */
struct maps {
    struct map_node *root;
};

void maps_deinit(struct maps *maps);
struct maps maps_copy(const struct maps *maps);

/*
 * The new mapping wins where it overlaps, and one with no module just unmaps its range. Returns
 * whether it took any address from another.
 */
bool maps_add(struct maps *maps, struct mapping mapping);

/* NULL if no mapping holds the address. The result lasts until the maps change. */
const struct mapping *maps_find(const struct maps *maps, uint64_t address);
