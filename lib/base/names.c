#include "lib/base/names.h"

#include <endian.h>
#include <stdlib.h>

#include "lib/base/sort.h"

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

void names_renumber(struct names *names, const uint32_t *new_ids, uint32_t count) {
    struct names old = *names;
    *names = (struct names){.text = old.text};
    VECTOR_RESERVE(names->list, count);
    names->list.count = count;
    index_reserve(&names->index, count);
    for (size_t i = 0; i < old.index.size; i++) {
        struct index_slot slot = old.index.slots[i];
        if (!slot.entry || new_ids[slot.entry - 1] >= count)
            continue;
        names->list.items[new_ids[slot.entry - 1]] = names_get(&old, slot.entry - 1);
        index_add(&names->index, slot.hash, new_ids[slot.entry - 1]);
    }
    free(old.list.items);
    index_deinit(&old.index);
}

/* A name, and eight of its bytes as a number that sorts as they do. */
struct keyed_name {
    uint64_t key;
    uint64_t id;
};

/* Names that share this many bytes are compared whole. */
enum { LONGEST_KEYED = 24 };

static uint64_t key_of(struct span name, size_t offset) {
    uint64_t bytes = 0;
    if (offset < name.size)
        memcpy(&bytes, name.data + offset, MIN(name.size - offset, sizeof bytes));
    return be64toh(bytes);
}

static int compare_keyed(const void *left, const void *right, void *names) {
    const struct keyed_name *a = left, *b = right;
    return span_compare(names_get(names, (uint32_t)a->id), names_get(names, (uint32_t)b->id));
}

/* Names of the list that are equal before OFFSET, if zeros follow their ends. */
struct tie {
    struct keyed_name *list;
    size_t count;
    size_t offset;
};

typedef VECTOR(struct tie) tie_list;

/* Sorts them by their next key, and adds the ties that remain. */
static void break_tie(const struct names *names, struct tie tie, tie_list *ties) {
    struct keyed_name *list = tie.list;
    if (tie.offset == LONGEST_KEYED) {
        qsort_r(list, tie.count, sizeof *list, compare_keyed, (void *)names);
        return;
    }
    for (size_t i = 0; i < tie.count; i++)
        list[i].key = key_of(names_get(names, (uint32_t)list[i].id), tie.offset);
    sort_by_key(list, tie.count, sizeof *list);
    for (size_t first = 0, end; first < tie.count; first = end) {
        for (end = first + 1; end < tie.count && list[end].key == list[first].key;)
            end++;
        if (end - first > 1)
            *VECTOR_PUSH(*ties) =
                (struct tie){list + first, end - first, tie.offset + sizeof list->key};
    }
}

uint32_t *names_sorted(const struct names *names) {
    uint32_t count = names_count(names), *ids = xcalloc(count, sizeof *ids);
    struct keyed_name *list = xcalloc(count, sizeof *list);
    for (uint32_t id = 0; id < count; id++)
        list[id].id = id;
    tie_list ties = {0};
    *VECTOR_PUSH(ties) = (struct tie){list, count, 0};
    while (ties.count)
        break_tie(names, ties.items[--ties.count], &ties);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = (uint32_t)list[i].id;
    free(ties.items);
    free(list);
    return ids;
}

void names_list_new(const struct names *names, uint32_t *listed, span_list *new) {
    for (new->count = 0; *listed < names_count(names); ++*listed)
        *VECTOR_PUSH(*new) = names_get(names, *listed);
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
