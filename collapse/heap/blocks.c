#include "collapse/heap/blocks.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_SIZE = 256 };

struct block {
    uint64_t pointer;
    uint64_t bytes;
    uint32_t site;
    uint32_t thread; /* A position in `newest`. */
    bool is_held;
    bool is_in_range;
};

void heap_blocks_deinit(struct heap_blocks *blocks) {
    free(blocks->slots);
    free(blocks->newest.items);
    id_map_deinit(&blocks->threads);
}

static size_t home_of(const struct heap_blocks *blocks, uint64_t pointer) {
    return hash_bytes(&pointer, sizeof pointer) & (blocks->size - 1);
}

/* The slot that has the pointer, or else the empty one where it belongs. */
static struct block *find(const struct heap_blocks *blocks, uint64_t pointer) {
    size_t at = home_of(blocks, pointer);
    while (blocks->slots[at].is_held && blocks->slots[at].pointer != pointer)
        at = (at + 1) & (blocks->size - 1);
    return &blocks->slots[at];
}

static void grow(struct heap_blocks *blocks) {
    struct block *old = blocks->slots;
    size_t old_size = blocks->size;
    blocks->size = MAX(old_size * 2, FIRST_SIZE);
    blocks->slots = xcalloc(blocks->size, sizeof *old);
    for (size_t i = 0; i < old_size; i++)
        if (old[i].is_held)
            *find(blocks, old[i].pointer) = old[i];
    free(old);
}

/* Later blocks move up into the gap, unless that would put them before their homes. */
static void empty_slot(struct heap_blocks *blocks, size_t gap) {
    size_t mask = blocks->size - 1;
    for (size_t at = (gap + 1) & mask; blocks->slots[at].is_held; at = (at + 1) & mask) {
        if (((at - home_of(blocks, blocks->slots[at].pointer)) & mask) < ((at - gap) & mask))
            continue;
        blocks->slots[gap] = blocks->slots[at];
        gap = at;
    }
    blocks->slots[gap].is_held = false;
    blocks->count--;
}

bool heap_blocks_hold(const struct heap_blocks *blocks, uint64_t pointer) {
    return blocks->count && find(blocks, pointer)->is_held;
}

static struct error *release(struct heap_blocks *blocks, const struct block *block) {
    return block->is_in_range ? heap_free_block(blocks->heap, block->site, block->bytes) : NULL;
}

static struct error *allocate(struct heap_blocks *blocks, struct block *slot,
                              const struct block_event *event) {
    if (slot->is_held)
        TRY(release(blocks, slot));
    blocks->missing_frees += slot->is_held;
    blocks->count += !slot->is_held;
    uint64_t *newest = ID_MAP_ITEM(&blocks->threads, blocks->newest, event->thread);
    *newest = event->pointer;
    *slot = (struct block){.pointer = event->pointer,
                           .bytes = event->bytes,
                           .site = event->site,
                           .thread = (uint32_t)(newest - blocks->newest.items),
                           .is_held = true,
                           .is_in_range = heap_is_in_range(blocks->heap)};
    return heap_allocate(blocks->heap, event->site, event->bytes);
}

struct error *heap_blocks_apply(struct heap_blocks *blocks, const struct block_event *event) {
    TRY(heap_set_time(blocks->heap, event->time));
    if (blocks->count >= blocks->size / 4 * 3)
        grow(blocks);
    struct block *slot = find(blocks, event->pointer), block = *slot;
    if (event->site != NO_ID)
        return allocate(blocks, slot, event);
    if (!block.is_held) {
        blocks->unknown_frees++;
        return NULL;
    }
    empty_slot(blocks, (size_t)(slot - blocks->slots));
    if (block.is_in_range && blocks->newest.items[block.thread] == block.pointer)
        TRY(heap_count_temporary(blocks->heap, block.site));
    return release(blocks, &block);
}

void heap_blocks_report(const struct heap_blocks *blocks, const struct input *input) {
    if (blocks->unknown_frees)
        messages_doubt(input->messages, input->name, (struct doubt){DOUBT_OTHER},
                       "left out %" PRIu64 " free%s of a block that was not held: one "
                       "allocated before the log began, or freed twice",
                       blocks->unknown_frees, plural(blocks->unknown_frees));
    if (blocks->missing_frees)
        messages_doubt(input->messages, input->name, (struct doubt){DOUBT_OTHER},
                       "%" PRIu64 " allocation%s reused a pointer with no free before it; the "
                       "older block counts as freed then",
                       blocks->missing_frees, plural(blocks->missing_frees));
}
