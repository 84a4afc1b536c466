#include "collapse/locations/outline.h"

#include <stdlib.h>

enum { OUTER_FRAMES = 2 };

/* A mark on an entry of the list of modules. No address has an id that high. */
static const uint32_t IN_KERNEL = UINT32_C(1) << 31;

void outliner_deinit(struct outliner *outliner) {
    free(outliner->modules.items);
}

void outliner_update(struct outliner *outliner, struct shared_locations *shared) {
    struct locations *locations = shared->locations;
    pthread_mutex_lock(&shared->addresses_lock);
    while (outliner->modules.count < locations->addresses.count) {
        struct address address = locations->addresses.items[outliner->modules.count];
        struct address whole = {.module = address.module,
                                .flags = address.flags & (ADDRESS_KERNEL | ADDRESS_UNMAPPED)};
        *VECTOR_PUSH(outliner->modules) = locations_add_address(locations, whole) |
                                          (address.flags & ADDRESS_KERNEL ? IN_KERNEL : 0);
    }
    pthread_mutex_unlock(&shared->addresses_lock);
}

uint32_t outliner_reduce(const struct outliner *outliner, uint32_t *frames, uint32_t depth) {
    const uint32_t *modules = outliner->modules.items;
    uint32_t kept = 0, user_depth = depth;
    while (user_depth && (modules[frames[user_depth - 1]] & IN_KERNEL))
        user_depth--;
    for (uint32_t at = 0, previous = NO_ID; at < depth; at++) {
        uint32_t module = modules[frames[at]] & ~IN_KERNEL;
        bool is_always_kept = at < OUTER_FRAMES || at + 1 == user_depth || at + 1 == depth;
        if (module == previous && !is_always_kept)
            continue;
        previous = module;
        uint32_t seen = is_always_kept ? kept : 0;
        while (seen < kept && frames[seen] != module)
            seen++;
        if (seen == kept)
            frames[kept++] = module;
    }
    return kept;
}
