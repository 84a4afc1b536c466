/* Interned byte strings. Ids count from 0 in order of first appearance. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/arena.h"
#include "lib/base/index.h"
#include "lib/base/span.h"

/* All zeros is an empty table. */
struct names {
    VECTOR(struct span) list;
    struct index index;
    struct arena text;
};

void names_deinit(struct names *names);

uint32_t names_intern(struct names *names, struct span name);

/* Returns NO_ID for a name that was never interned. */
uint32_t names_find(const struct names *names, struct span name);

/* Gives each name its id in NEW_IDS. Those that get COUNT or more are forgotten, but not their
 * text. */
void names_renumber(struct names *names, const uint32_t *new_ids, uint32_t count);

/* The text is aligned to eight, ends with a NUL, and stays where it is for the table's life. */
static inline struct span names_get(const struct names *names, uint32_t id) {
    return names->list.items[id];
}

static inline uint32_t names_count(const struct names *names) {
    return (uint32_t)names->list.count;
}

/* All ids, in the order of their names' bytes. The caller frees the array. */
uint32_t *names_sorted(const struct names *names);

/* A list of name ids, such as the frames of a stack. */
typedef VECTOR(uint32_t) id_list;

static inline void id_list_add(id_list *list, const uint32_t *ids, size_t count) {
    VECTOR_RESERVE(*list, list->count + count);
    if (count)
        memcpy(list->items + list->count, ids, count * sizeof *ids);
    list->count += count;
}

typedef VECTOR(struct span) span_list;

/*
 * Fills NEW with the names from the id *LISTED on, and moves that to the end. Another thread can
 * read them there while the table grows.
 */
void names_list_new(const struct names *names, uint32_t *listed, span_list *new);

/* Translates the ids of a worker's own table to those of a shared one. All zeros is a new map. */
struct name_map {
    id_list shared_ids;
};

void name_map_deinit(struct name_map *map);

/* Interns in SHARED the names that OWN has gained, and returns the shared ids by own id. */
const uint32_t *name_map_update(struct name_map *map, const struct names *own,
                                struct names *shared);
