/* Address ranges that may overlap. Where they do, the one that was added last wins. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/index.h"

struct range {
    uint64_t start;
    uint64_t end;
    uint64_t reach; /* The largest end among this range and those that start before it. */
    uint32_t value;
    uint32_t order;
};

/* All zeros is an empty list. Add, sort once, then look up. */
struct ranges {
    VECTOR(struct range) list;
};

void ranges_deinit(struct ranges *ranges);
void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, uint32_t value);
void ranges_sort(struct ranges *ranges);

/* How many ranges start at or before the address. */
size_t ranges_count_started(const struct ranges *ranges, uint64_t address);

/* Recomputes each range's `reach`. Call it after changing an end in a sorted list. */
void ranges_update(struct ranges *ranges);

/*
 * The last added range that holds ADDRESS, or NULL. *LOSER is another range that holds it, or NULL.
 */
const struct range *ranges_find_latest(const struct ranges *ranges, uint64_t address,
                                       const struct range **loser);

/* Of the ranges that hold ADDRESS, the last in the sorted list, or NULL. */
const struct range *ranges_find_nearest(const struct ranges *ranges, uint64_t address);

/* The lowest address above ADDRESS at which some range starts or ends, or UINT64_MAX. */
uint64_t ranges_next_edge(const struct ranges *ranges, uint64_t address);
