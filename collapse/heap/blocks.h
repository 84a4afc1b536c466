/*
 * The blocks that a heap holds, for a log whose frees name a pointer. A free goes to the site that
 * allocated its block. Memory follows the most blocks that were held at once.
 */
#pragma once

#include "collapse/heap/heap.h"
#include "lib/base/id_map.h"

/* An allocation or a free. */
struct block_event {
    uint64_t time;
    uint64_t pointer;
    uint64_t bytes;  /* Of an allocation. */
    uint32_t site;   /* NO_ID for a free. */
    uint32_t thread; /* Any number, and the same for all where threads are not known. */
};

/* Set the heap and zero the rest. */
struct heap_blocks {
    struct heap *heap;
    struct block *slots;
    size_t size; /* A power of two. */
    size_t count;
    struct id_map threads;
    VECTOR(uint64_t) newest; /* By thread: the pointer that it allocated last. */
    uint64_t unknown_frees;
    uint64_t missing_frees;
};

void heap_blocks_deinit(struct heap_blocks *blocks);

bool heap_blocks_hold(const struct heap_blocks *blocks, uint64_t pointer);

/* Events come in order of time. An allocation at a pointer that is held frees the older block. */
MUST_CHECK struct error *heap_blocks_apply(struct heap_blocks *blocks,
                                           const struct block_event *event);

/* Notes the events that did not fit. */
void heap_blocks_report(const struct heap_blocks *blocks, const struct input *input);
