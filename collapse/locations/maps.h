/* An address space: which module is mapped where. */
#pragma once

#include "collapse/symbols/module.h"

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t bias; /* An address minus this is the offset that the module knows it by. */
    struct module *module;
};

/* All zeros is an empty space. */
struct maps {
    VECTOR(struct mapping) list; /* Sorted, and free of overlaps. */
};

void maps_deinit(struct maps *maps);
void maps_copy(struct maps *to, const struct maps *from);

/* The new mapping wins where it overlaps. One with no module just unmaps its range. */
/* Returns whether it took any address from another. */
bool maps_add(struct maps *maps, struct mapping mapping);

const struct mapping *maps_find(const struct maps *maps, uint64_t address);
