#include "lib/base/id_map.h"

#include <stdlib.h>

void id_map_deinit(struct id_map *map) {
    free(map->keys.items);
    index_deinit(&map->index);
    *map = (struct id_map){0};
}

static uint32_t hash_key(uint64_t key) {
    return (uint32_t)((key ^ key >> 32) * HASH_MULTIPLIER >> 32);
}

uint32_t id_map_find(const struct id_map *map, uint64_t key) {
    size_t step = 0;
    uint32_t id;
    do
        id = index_next(&map->index, hash_key(key), &step);
    while (id != NO_ID && map->keys.items[id] != key);
    return id;
}

uint32_t id_map_intern(struct id_map *map, uint64_t key) {
    uint32_t id = id_map_find(map, key);
    if (id == NO_ID) {
        id = (uint32_t)map->keys.count;
        *VECTOR_PUSH(map->keys) = key;
        index_add(&map->index, hash_key(key), id);
    }
    return id;
}
