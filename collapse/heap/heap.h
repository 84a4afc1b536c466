/*
 * A heap over time. A reader tells it of allocations and frees, or of snapshots, in order of time.
 * It gives the collector what the options ask for: the bytes held at one moment, their changes, or
 * the sums of allocations. It keeps a few numbers for each site, and nothing for each event.
 *
 * A site is a stack that allocates. Sites have small numbers, which the reader chooses; sites.h
 * does that for a reader that has none. blocks.h is for logs whose frees name a pointer.
 */
#pragma once

#include "collapse/heap/source.h"

struct heap;

/* Declares the events, of which what is held comes first. Needs heap_destroy even if it fails. */
MUST_CHECK struct error *heap_create(struct heap **heap, struct collector *collector,
                                     const struct heap_source *source);
void heap_destroy(struct heap *heap);

/*
 * Sets the time of what follows, in nanoseconds. The first call comes before any change, and starts
 * the heap's time unless the collector has seen one. Time never goes back.
 */
MUST_CHECK struct error *heap_set_time(struct heap *heap, uint64_t time);

/* Whether --time keeps what is allocated now. */
bool heap_is_in_range(const struct heap *heap);

MUST_CHECK struct error *heap_allocate(struct heap *heap, uint32_t site, uint64_t bytes);

/*
 * For a log that does not say which block is freed. Under --time the site's newest bytes go first.
 * Bytes that the site does not hold are counted in a note.
 */
MUST_CHECK struct error *heap_free(struct heap *heap, uint32_t site, uint64_t bytes);

/* For one that does. Call it only for a block that was allocated while heap_is_in_range. */
MUST_CHECK struct error *heap_free_block(struct heap *heap, uint32_t site, uint64_t bytes);

/* The same condition. The block was freed before its thread's next allocation. */
MUST_CHECK struct error *heap_count_temporary(struct heap *heap, uint32_t site);

/* A snapshot is heap_set_time, what each of its sites holds, and its end. Others hold nothing. */
MUST_CHECK struct error *heap_add_to_snapshot(struct heap *heap, uint32_t site, uint64_t bytes);
MUST_CHECK struct error *heap_end_snapshot(struct heap *heap, uint64_t number);

/* For a producer that names its own peak: it is now, unless a later call or --time says otherwise.
 */
void heap_take_as_peak(struct heap *heap);

/* After the last event. The source's stacks are needed until it returns. */
MUST_CHECK struct error *heap_finish(struct heap *heap, const struct input *input);
