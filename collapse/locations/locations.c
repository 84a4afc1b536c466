#include "collapse/locations/locations.h"

#include <stdlib.h>

void locations_init(struct locations *locations, const struct symbol_options *options,
                    struct frame_detail detail) {
    *locations = (struct locations){
        .frames.detail = detail, .given_frames.detail = detail, .modules.options = options};
    locations->nowhere = modules_intern(&locations->modules, SPAN("[unknown]"), (struct module){0});
}

void locations_deinit(struct locations *locations) {
    raw_frames_deinit(&locations->frames);
    raw_frames_deinit(&locations->given_frames);
    names_deinit(&locations->given);
    modules_deinit(&locations->modules);
    index_deinit(&locations->index);
    free(locations->addresses.items);
    free(locations->one_ofs.items);
    free(locations->calls.items);
    free(locations->frames_of_address.items);
    free(locations->resolved.items);
}

uint32_t locations_add_address(struct locations *locations, struct address address) {
    uint32_t hash = address_hash(&address), id;
    for (size_t step = 0; (id = index_next(&locations->index, hash, &step)) != NO_ID;)
        if (memcmp(&locations->addresses.items[id], &address, sizeof address) == 0)
            return id;
    id = (uint32_t)locations->addresses.count;
    *VECTOR_PUSH(locations->addresses) = address;
    index_add(&locations->index, hash, id);
    return id;
}

uint32_t locations_add_one_of(struct locations *locations, struct address function,
                              const uint32_t *calls, size_t count) {
    uint32_t id = (uint32_t)locations->addresses.count;
    *VECTOR_PUSH(locations->addresses) = function;
    *VECTOR_PUSH(locations->one_ofs) = (struct one_of){
        .location = id, .calls = {(uint32_t)locations->calls.count, (uint32_t)count}};
    id_list_add(&locations->calls, calls, count);
    return id;
}

uint32_t given_intern(struct names *table, struct buffer *scratch,
                      const struct given_location *head, const uint32_t *frames) {
    scratch->size = 0;
    buffer_add(scratch, (struct span){(const char *)head, sizeof *head});
    buffer_add(scratch, (struct span){(const char *)frames, head->count * sizeof *frames});
    return names_intern(table, buffer_span(scratch));
}

uint32_t locations_add_given(struct locations *locations, const struct given_location *head,
                             const uint32_t *frames) {
    struct address address = {
        .offset = head->address,
        .given = given_intern(&locations->given, &locations->given_frames.scratch, head, frames),
        .module = locations->nowhere->id,
        .flags = ADDRESS_GIVEN,
    };
    if (head->flags & GIVEN_LOOK_UP) {
        struct span path = raw_frames_get(&locations->given_frames, frames[head->count - 1]).module;
        struct module model = {.kind = MODULE_FILE, .only_adds_source = true};
        address.module = modules_intern(&locations->modules, path, model)->id;
    }
    return locations_add_address(locations, address);
}

struct address locations_address_in(const struct locations *locations,
                                    const struct mapping *mapping, uint64_t address,
                                    unsigned flags) {
    uint64_t offset = mapping ? address - mapping->bias : address;
    const struct module *module = mapping ? mapping->module : locations->nowhere;
    /* Stacks with no frame pointers hold endless stray words, which all have the same name. */
    if (module->kind == MODULE_NAMELESS && !locations->frames.detail.addresses)
        offset = 0;
    if (module->kind == MODULE_JIT && locations->only_modules)
        offset = 0;
    return (struct address){
        .offset = offset, .shown = offset, .module = module->id, .flags = flags};
}
