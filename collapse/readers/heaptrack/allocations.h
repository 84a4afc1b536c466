/*
 * The allocations and frees of a heaptrack log. They do not name a block but its kind, which is a
 * size and a site. Kinds count from 0.
 */
#pragma once

#include <stdlib.h>

#include "collapse/heap/heap.h"
#include "collapse/heap/layers.h"

struct block_kind {
    uint64_t size;
    uint64_t held; /* A count of blocks. */
    uint32_t site; /* NO_ID if its line was bad. */
    uint32_t layers;
};

/* Set the first three, with `newest` as NO_ID, and zero the rest. */
struct allocations {
    struct heap *heap;
    bool has_ranges;
    uint32_t newest; /* The kind of the last allocation, until something is freed. */
    VECTOR(struct block_kind) kinds;
    struct layers layers; /* They count blocks. */
    uint64_t unmatched_frees;
};

static inline void allocations_deinit(struct allocations *allocations) {
    free(allocations->kinds.items);
    free(allocations->layers.list.items);
}

static inline bool allocations_have_kind(const struct allocations *allocations, uint64_t id) {
    return id < allocations->kinds.count && allocations->kinds.items[id].site != NO_ID;
}

__attribute__((always_inline)) static inline struct error *
allocations_add(struct allocations *allocations, uint32_t id) {
    struct block_kind *kind = &allocations->kinds.items[id];
    kind->held++;
    allocations->newest = id;
    if (allocations->has_ranges)
        layers_add(&allocations->layers, &kind->layers, 1, heap_is_in_range(allocations->heap));
    return heap_allocate(allocations->heap, kind->site, kind->size);
}

/* Of the blocks of one kind, the newest is taken to go first. */
__attribute__((always_inline)) static inline struct error *
allocations_free(struct allocations *allocations, uint32_t id) {
    struct block_kind *kind = &allocations->kinds.items[id];
    bool is_temporary = allocations->newest == id;
    allocations->newest = NO_ID;
    if (!kind->held) {
        allocations->unmatched_frees++;
        return NULL;
    }
    kind->held--;
    if (allocations->has_ranges &&
        !layers_remove(&allocations->layers, &kind->layers, &(uint64_t){1}))
        return NULL;
    if (is_temporary)
        TRY(heap_count_temporary(allocations->heap, kind->site));
    return heap_free_block(allocations->heap, kind->site, kind->size);
}
