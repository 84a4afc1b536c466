/* Gives each distinct 64-bit key an id. Ids count from 0 in order of first appearance. */
#pragma once

#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/index.h"

/* All zeros is an empty map. */
struct id_map {
    VECTOR(uint64_t) keys;
    struct index index;
    uint32_t last; /* The id that ID_MAP_ITEM found last, as keys mostly come in runs. */
};

void id_map_deinit(struct id_map *map);

/* Returns NO_ID for a key that was never interned. */
uint32_t id_map_find(const struct id_map *map, uint64_t key);
uint32_t id_map_intern(struct id_map *map, uint64_t key);

/* The item of VECTOR that belongs to KEY. A new key gets a new item, which is all zeros. */
#define ID_MAP_ITEM(map, vector, key)                                                              \
    ((__typeof__((vector).items))id_map_item(map, key, VECTOR_RESERVE(vector, (vector).count + 1), \
                                             &(vector).count, sizeof *(vector).items))

static inline void *id_map_item(struct id_map *map, uint64_t key, void *items, size_t *count,
                                size_t item_size) {
    if (!map->keys.items || map->keys.items[map->last] != key)
        map->last = id_map_intern(map, key);
    char *item = (char *)items + map->last * item_size;
    if (map->last == *count) {
        memset(item, 0, item_size);
        ++*count;
    }
    return item;
}
