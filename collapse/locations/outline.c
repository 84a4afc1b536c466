#include "collapse/locations/outline.h"

#include <stdlib.h>

enum { OUTER_FRAMES = 2 };

/* A mark on an entry of the list of modules. No address has an id that high. */
static const uint32_t IN_KERNEL = UINT32_C(1) << 31;

void outliner_deinit(struct outliner *outliner) {
    free(outliner->modules.items);
    free(outliner->is_kept.items);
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
        *VECTOR_PUSH(outliner->is_kept) = false;
    }
    pthread_mutex_unlock(&shared->addresses_lock);
}

static void keep(struct outliner *outliner, struct outline *outline, uint32_t module,
                 uint32_t depth) {
    outliner->is_kept.items[module] = true;
    outline->frames[outline->count] = module;
    outline->depths[outline->count++] = depth;
}

void outliner_reduce(struct outliner *outliner, struct outline *stack,
                     const struct outline *earlier, uint32_t shared) {
    const uint32_t *modules = outliner->modules.items, *frames = stack->frames;
    uint32_t depth = stack->count, user_depth = depth;
    struct outline outline = {.frames = stack->frames, .depths = stack->depths};
    while (user_depth && (modules[frames[user_depth - 1]] & IN_KERNEL))
        user_depth--;
    for (uint32_t i = 0; shared && i < earlier->count && earlier->depths[i] < shared; i++)
        keep(outliner, &outline, earlier->frames[i], earlier->depths[i]);
    for (uint32_t at = shared; at < depth; at++) {
        uint32_t module = modules[frames[at]] & ~IN_KERNEL;
        if (!outliner->is_kept.items[module] || at < OUTER_FRAMES || at + 1 == user_depth ||
            at + 1 == depth)
            keep(outliner, &outline, module, at);
    }
    for (uint32_t i = 0; i < outline.count; i++)
        outliner->is_kept.items[frames[i]] = false;
    stack->count = outline.count;
}
