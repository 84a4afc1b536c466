/*
 * Reads a file's next blocks on whichever thread is free. Records must be taken by one thread at a
 * time, and with DWARF stacks copying them from the kernel would be most of that thread's work.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "collapse/readers/perf_data/file/blocks.h"
#include "collapse/readers/perf_data/file/container.h"

/*
 * The urgent blocks are read at once, and the others by workers that would otherwise wait. More
 * blocks do not speed up the words-dwarf row of `make bench`.
 */
enum { BLOCKS_AHEAD = 8, URGENT_BLOCKS = 3 };

struct ordered_block {
    pthread_mutex_t lock;
    struct block *block; /* NULL until the first is taken. */
    struct extent rest;  /* Of the file, from this block on. */
    bool is_filled;
};

/* All zeros has ordered nothing. */
struct read_ahead {
    struct ordered_block orders[BLOCKS_AHEAD];
    atomic_size_t next;
};

/*
 * Fills one of the next DISTANCE blocks, or returns false if none needs it. Any thread may call
 * this at any time.
 */
bool read_ahead_work(struct read_ahead *ahead, size_t distance);

/*
 * Moves WINDOW, which holds less than a record, on to the next block of EXTENT, and orders another.
 * Returns how many bytes it gained.
 */
size_t read_ahead_take(struct read_ahead *ahead, struct extent *extent, struct block_pool *pool,
                       struct window *window);
