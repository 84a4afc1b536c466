#include "collapse/locations/locations.h"

#include <stdlib.h>

void locations_init(struct locations *locations, const struct symbol_options *options) {
    *locations = (struct locations){.modules.options = options};
    locations->nowhere = modules_intern(&locations->modules, SPAN("[unknown]"), (struct module){0});
    locations->no_frame =
        locations_fixed(locations, names_intern(&locations->fixed_names, SPAN("[unknown]")));
}

void locations_deinit(struct locations *locations) {
    modules_deinit(&locations->modules);
    names_deinit(&locations->fixed_names);
    index_deinit(&locations->index);
    free(locations->list.items);
    free(locations->named.items);
    free(locations->names.items);
}

uint32_t locations_intern(struct locations *locations, struct location location) {
    uint32_t hash = hash_bytes(&location, sizeof location), id;
    for (size_t step = 0; (id = index_next(&locations->index, hash, &step)) != NO_ID;)
        if (memcmp(&locations->list.items[id], &location, sizeof location) == 0)
            return id;
    id = (uint32_t)locations->list.count;
    *VECTOR_PUSH(locations->list) = location;
    index_add(&locations->index, hash, id);
    return id;
}

uint32_t locations_at(struct locations *locations, const struct mapping *mapping, uint64_t address,
                      unsigned flags) {
    uint64_t offset = mapping ? address - mapping->bias : address;
    const struct module *module = mapping ? mapping->module : locations->nowhere;
    /* Stacks with no frame pointers hold endless stray words, which all have the same name. */
    if (module->kind == MODULE_NAMELESS && !locations->modules.options->addresses)
        offset = 0;
    return locations_intern(
        locations,
        (struct location){.offset = offset, .shown = offset, .module = module->id, .flags = flags});
}

uint32_t locations_fixed(struct locations *locations, uint32_t name) {
    return locations_intern(locations, (struct location){.offset = name, .module = NO_ID});
}
