#include "collapse/symbols/ranges.h"

#include <stdlib.h>

#include "lib/sort.h"

void ranges_deinit(struct ranges *ranges) {
    free(ranges->list.items);
    *ranges = (struct ranges){0};
}

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, uint32_t value) {
    struct range range = {start, end, 0, value, (uint32_t)ranges->list.count};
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

static const struct range *find(const struct ranges *ranges, uint64_t address, bool latest) {
    const struct range *list = ranges->list.items, *found = NULL;
    size_t low = 0, high = ranges->list.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- && list[low].reach > address && (latest || !found))
        if (list[low].end > address && (!found || list[low].order > found->order))
            found = &list[low];
    return found;
}

const struct range *ranges_find_latest(const struct ranges *ranges, uint64_t address) {
    return find(ranges, address, true);
}

const struct range *ranges_find_nearest(const struct ranges *ranges, uint64_t address) {
    return find(ranges, address, false);
}
