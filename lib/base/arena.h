/* Memory for many small objects that never move and are freed together. */
#pragma once

#include <stddef.h>

/* All zeros is an empty arena. */
struct arena {
    struct arena_block *newest;
    char *next;
    size_t left;
    size_t total;
};

void arena_deinit(struct arena *arena);

/* Gives ARENA all objects of OTHER, which is left empty. */
void arena_move(struct arena *arena, struct arena *other);

/* Returns SIZE bytes, aligned to eight, that live as long as the arena. */
void *arena_alloc(struct arena *arena, size_t size);

/* Returns a copy of the bytes, followed by a NUL. */
char *arena_copy(struct arena *arena, const void *data, size_t size);
