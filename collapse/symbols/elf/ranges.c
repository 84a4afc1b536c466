#include "collapse/symbols/elf/ranges.h"

#include <stdlib.h>

#include "lib/base/sort.h"

void ranges_deinit(struct ranges *ranges) {
    free(ranges->list.items);
    *ranges = (struct ranges){0};
}

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, uint32_t value) {
    struct range range = {.start = start,
                          .end = end,
                          .reach = 0,
                          .value = value,
                          .order = (uint32_t)ranges->list.count};
    *VECTOR_PUSH(ranges->list) = range;
}

void ranges_update(struct ranges *ranges) {
    uint64_t reach = 0;
    for (size_t i = 0; i < ranges->list.count; i++)
        reach = ranges->list.items[i].reach = MAX(reach, ranges->list.items[i].end);
}

void ranges_sort(struct ranges *ranges) {
    sort_by_key(ranges->list.items, ranges->list.count, sizeof *ranges->list.items);
    ranges_update(ranges);
}

size_t ranges_count_started(const struct ranges *ranges, uint64_t address) {
    size_t low = 0, high = ranges->list.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->list.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct range *ranges_find_latest(const struct ranges *ranges, uint64_t address,
                                       const struct range **loser) {
    const struct range *list = ranges->list.items, *found = NULL;
    *loser = NULL;
    for (size_t at = ranges_count_started(ranges, address); at-- && list[at].reach > address;) {
        if (list[at].end <= address)
            continue;
        bool wins = !found || list[at].order > found->order;
        *loser = wins ? found : &list[at];
        found = wins ? &list[at] : found;
    }
    return found;
}

const struct range *ranges_find_nearest(const struct ranges *ranges, uint64_t address) {
    const struct range *list = ranges->list.items;
    for (size_t at = ranges_count_started(ranges, address); at-- && list[at].reach > address;)
        if (list[at].end > address)
            return &list[at];
    return NULL;
}

uint64_t ranges_next_edge(const struct ranges *ranges, uint64_t address) {
    const struct range *list = ranges->list.items;
    size_t at = ranges_count_started(ranges, address);
    uint64_t edge = at < ranges->list.count ? list[at].start : UINT64_MAX;
    while (at-- && list[at].reach > address)
        if (list[at].end > address)
            edge = MIN(edge, list[at].end);
    return edge;
}
