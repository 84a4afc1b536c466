#include "collapse/locations/maps.h"

#include <stdlib.h>

void maps_deinit(struct maps *maps) {
    free(maps->list.items);
    *maps = (struct maps){0};
}

void maps_copy(struct maps *to, const struct maps *from) {
    to->list.count = from->list.count;
    if (from->list.count)
        memcpy(VECTOR_RESERVE(to->list, from->list.count), from->list.items,
               from->list.count * sizeof *from->list.items);
}

/* The position of the first mapping that ends after ADDRESS. */
static size_t first_after(const struct maps *maps, uint64_t address) {
    size_t low = 0, high = maps->list.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (maps->list.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool maps_add(struct maps *maps, struct mapping mapping) {
    if (mapping.end <= mapping.start)
        return false;
    struct mapping *list = VECTOR_RESERVE(maps->list, maps->list.count + 2), pieces[3];
    size_t first = first_after(maps, mapping.start), end = first, count = 0;
    while (end < maps->list.count && list[end].start < mapping.end)
        end++;
    if (first < end && list[first].start < mapping.start) {
        pieces[count] = list[first];
        pieces[count++].end = mapping.start;
    }
    if (mapping.module)
        pieces[count++] = mapping;
    if (first < end && list[end - 1].end > mapping.end) {
        pieces[count] = list[end - 1];
        pieces[count++].start = mapping.end;
    }
    memmove(list + first + count, list + end, (maps->list.count - end) * sizeof *list);
    memcpy(list + first, pieces, count * sizeof *list);
    maps->list.count += count - (end - first);
    return first < end;
}

const struct mapping *maps_find(const struct maps *maps, uint64_t address) {
    size_t at = first_after(maps, address);
    return at < maps->list.count && maps->list.items[at].start <= address ? &maps->list.items[at]
                                                                          : NULL;
}
