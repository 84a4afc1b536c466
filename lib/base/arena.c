#include "lib/base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

enum { ALIGNMENT = 8, SMALL_BLOCK = 32 << 10, LARGE_BLOCK = 1 << 20 };

struct arena_block {
    struct arena_block *older;
    char data[];
};

void arena_deinit(struct arena *arena) {
    for (struct arena_block *block = arena->newest, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}

void arena_move(struct arena *arena, struct arena *other) {
    struct arena_block **end = &arena->newest;
    while (*end)
        end = &(*end)->older;
    *end = other->newest;
    arena->total += other->total;
    *other = (struct arena){0};
}

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static void add_block(struct arena *arena, size_t needed) {
    size_t size = round_up(needed + sizeof(struct arena_block),
                           arena->total < LARGE_BLOCK ? SMALL_BLOCK : LARGE_BLOCK);
    struct arena_block *block = xmalloc(size);
    block->older = arena->newest;
    arena->newest = block;
    arena->next = block->data;
    arena->left = size - sizeof *block;
    arena->total += size;
}

void *arena_alloc(struct arena *arena, size_t size) {
    size = round_up(size, ALIGNMENT);
    if (size > arena->left || !arena->next)
        add_block(arena, size);
    char *start = arena->next;
    arena->next += size;
    arena->left -= size;
    return start;
}

char *arena_copy(struct arena *arena, const void *data, size_t size) {
    char *copy = arena_alloc(arena, size + 1);
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}
