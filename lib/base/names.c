#include "lib/base/names.h"

#include <stdlib.h>

void names_deinit(struct names *names) {
    free(names->list.items);
    index_deinit(&names->index);
    arena_deinit(&names->text);
    *names = (struct names){0};
}

static inline uint32_t find(const struct names *names, struct span name, uint32_t hash) {
    size_t step = 0;
    uint32_t id;
    do
        id = index_next(&names->index, hash, &step);
    while (id != NO_ID && !span_equal(names_get(names, id), name));
    return id;
}

uint32_t names_find(const struct names *names, struct span name) {
    return find(names, name, hash_bytes(name.data, name.size));
}

uint32_t names_intern(struct names *names, struct span name) {
    uint32_t hash = hash_bytes(name.data, name.size);
    uint32_t id = find(names, name, hash);
    if (id != NO_ID)
        return id;
    id = names_count(names);
    const char *copy = arena_copy(&names->text, name.data, name.size);
    *VECTOR_PUSH(names->list) = (struct span){copy, name.size};
    index_add(&names->index, hash, id);
    return id;
}

void names_keep(struct names *names, const bool *is_kept) {
    uint32_t count = names_count(names);
    index_deinit(&names->index);
    index_reserve(&names->index, count);
    names->list.count = 0;
    for (uint32_t id = 0; id < count; id++) {
        if (!is_kept[id])
            continue;
        struct span name = names->list.items[id];
        index_add(&names->index, hash_bytes(name.data, name.size), names_count(names));
        *VECTOR_PUSH(names->list) = name;
    }
}

static int compare_ids(const void *a, const void *b, void *names) {
    return span_compare(names_get(names, *(const uint32_t *)a),
                        names_get(names, *(const uint32_t *)b));
}

uint32_t *names_sorted(const struct names *names) {
    uint32_t *ids = xcalloc(names_count(names), sizeof *ids);
    for (uint32_t id = 0; id < names_count(names); id++)
        ids[id] = id;
    qsort_r(ids, names_count(names), sizeof *ids, compare_ids, (void *)names);
    return ids;
}

void name_map_deinit(struct name_map *map) {
    free(map->shared_ids.items);
    *map = (struct name_map){0};
}

const uint32_t *name_map_update(struct name_map *map, const struct names *own,
                                struct names *shared) {
    for (uint32_t id = (uint32_t)map->shared_ids.count; id < names_count(own); id++)
        *VECTOR_PUSH(map->shared_ids) = names_intern(shared, names_get(own, id));
    return map->shared_ids.items;
}
