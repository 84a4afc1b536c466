#include "collapse/locations/recent.h"

#include <stdlib.h>

#include "collapse/locations/resolve.h"

struct growing_map {
    size_t size; /* Of the text that is parsed. */
    uint32_t hash;
    uint32_t written; /* Earlier stacks prove that this many lines had been written. */
    uint32_t proven;  /* The same with the latest stacks, whose order is not known. */
    bool is_fresh;
};

void growing_maps_deinit(struct growing_maps *maps) {
    free(maps->by_module.items);
}

/* A map that was written anew counts as later lines. The last line may be half written. */
static void read_new_lines(struct growing_map *map, struct module *module,
                           struct modules *modules) {
    struct buffer file = {0};
    int32_t pid = module->pids.count ? module->pids.items[0] : 0;
    bool found = modules_read_process_file(modules, pid, module->identity.path, &file);
    module->state = found ? MODULE_FOUND : MODULE_MISSING;
    const char *last_newline = span_find_last(buffer_span(&file), '\n');
    if (last_newline) {
        struct span text = span_between(file.data, last_newline + 1);
        bool has_grown = text.size >= map->size && hash_bytes(text.data, map->size) == map->hash;
        if (!has_grown || text.size > map->size)
            jit_map_parse(&module->jit_map, span_skip(text, has_grown ? map->size : 0));
        map->size = text.size;
        map->hash = hash_bytes(text.data, text.size);
    }
    buffer_deinit(&file);
}

/* The location that names an address now. For JIT code that is a line of its map, or NO_ID's. */
static uint32_t stand_in(struct locations *locations, struct growing_maps *maps,
                         uint32_t location) {
    struct address address = locations->addresses.items[location];
    struct module *module = locations->modules.list.items[address.module];
    if (module->kind != MODULE_JIT)
        return location;
    struct growing_map *map = &maps->by_module.items[address.module];
    if (!map->is_fresh)
        read_new_lines(map, module, &locations->modules);
    map->is_fresh = true;
    struct jit_match match = jit_map_match(&module->jit_map, address.offset, map->written);
    if (match.line != NO_ID)
        map->proven = MAX(map->proven, match.line + 1);
    address.offset = match.rival == NO_ID && module->state == MODULE_FOUND ? match.line : NO_ID;
    address.flags |= ADDRESS_JIT_LINE;
    return locations_add_address(locations, address);
}

static void start_round(struct growing_maps *maps, size_t modules) {
    while (maps->by_module.count < modules)
        *VECTOR_PUSH(maps->by_module) = (struct growing_map){0};
    for (size_t i = 0; i < modules; i++) {
        maps->by_module.items[i].written = maps->by_module.items[i].proven;
        maps->by_module.items[i].is_fresh = false;
    }
}

/* Each location of the log once. */
static id_list list_used(const struct locations *locations, struct stack_log *log) {
    size_t frames = raw_frames_count(&locations->frames) + 1;
    bool *marks = xcalloc(frames + locations->addresses.count, sizeof *marks);
    bool *is_listed = marks + frames; /* By location, as an int32_t. */
    id_list used = {0};
    is_listed[(int32_t)NO_ID] = true;
    stack_log_flush(log);
    for (size_t i = 0; i < log->blocks.count; i++) {
        struct log_block block = log->blocks.items[i];
        for (struct stack_delta stack; log_block_next(&block, &stack);)
            for (uint32_t at = 0; at < stack.depth - stack.shared; at++) {
                if (!is_listed[(int32_t)stack.own[at]])
                    *VECTOR_PUSH(used) = stack.own[at];
                is_listed[(int32_t)stack.own[at]] = true;
            }
    }
    free(marks);
    return used;
}

bool *recent_resolve(struct locations *locations, struct growing_maps *maps,
                     struct stack_log *log) {
    id_list used = list_used(locations, log);
    uint32_t *stand_ins = xcalloc(used.count, sizeof *stand_ins);
    start_round(maps, locations->modules.list.count);
    for (size_t i = 0; i < used.count; i++)
        if (location_is_address(used.items[i]))
            stand_ins[i] = stand_in(locations, maps, used.items[i]);
    locations_resolve_new(locations);
    bool *is_used = xcalloc(raw_frames_count(&locations->frames), sizeof *is_used);
    struct id_range *ranges = locations->frames_of_address.items;
    for (size_t i = 0; i < used.count; i++) {
        if (!location_is_address(used.items[i])) {
            is_used[frame_of_location(used.items[i])] = true;
            continue;
        }
        struct id_range range = ranges[used.items[i]] = ranges[stand_ins[i]];
        for (uint32_t at = 0; at < range.count; at++)
            is_used[locations->resolved.items[range.first + at]] = true;
    }
    free(stand_ins);
    free(used.items);
    return is_used;
}
