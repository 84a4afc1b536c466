#include "collapse/readers/perf_data/file/read_ahead.h"

/* A block starts with room for the part of a record that the block before it ends with. */
enum { ROOM = UINT16_MAX + 1, READ_SIZE = BLOCK_SIZE - ROOM };

static void fill(struct ordered_block *order) {
    struct extent rest = order->rest;
    if (order->block && !order->is_filled)
        order->block->size = ROOM + extent_read(&rest, NULL, order->block->data + ROOM, READ_SIZE);
    order->is_filled = true;
}

bool read_ahead_work(struct read_ahead *ahead, size_t distance) {
    for (size_t first = atomic_load(&ahead->next), i = 0; i < distance; i++) {
        struct ordered_block *order = &ahead->orders[(first + i) % BLOCKS_AHEAD];
        if (pthread_mutex_trylock(&order->lock) != 0)
            continue;
        bool is_work = order->block && !order->is_filled;
        fill(order);
        pthread_mutex_unlock(&order->lock);
        if (is_work)
            return true;
    }
    return false;
}

/* Orders the block that is DISTANCE blocks past the extent's offset. The caller holds its lock. */
static void order_block(struct ordered_block *order, const struct extent *extent,
                        struct block_pool *pool, size_t distance) {
    if (!order->block)
        order->block = block_take(pool);
    order->rest = *extent;
    order->rest.offset += MIN(distance * READ_SIZE, extent->end - extent->offset);
    order->is_filled = false;
}

size_t read_ahead_take(struct read_ahead *ahead, struct extent *extent, struct block_pool *pool,
                       struct window *window) {
    struct ordered_block *order = &ahead->orders[ahead->next++ % BLOCKS_AHEAD];
    pthread_mutex_lock(&order->lock);
    /* The first blocks were not ordered, and a short read puts all later orders out of step. */
    if (!order->block || order->rest.offset != extent->offset)
        order_block(order, extent, pool, 0);
    fill(order);
    struct block *block = order->block;
    extent->offset += block->size - ROOM;
    order->block = NULL;
    order_block(order, extent, pool, BLOCKS_AHEAD - 1);
    pthread_mutex_unlock(&order->lock);

    struct span left = window_bytes(window);
    memcpy(block->data + ROOM - left.size, left.data, left.size);
    block_release(pool, window->block);
    *window = (struct window){.block = block, .taken = ROOM - left.size};
    return block->size - ROOM;
}
