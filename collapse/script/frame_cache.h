/* Frame lines repeat, so each is parsed and named only the first time that it is seen. */
#pragma once

#include "collapse/script/frame_line.h"
#include "collapse/settings.h"

/*
 * Lines are known by their 128-bit hash alone, which keeps the table small enough to stay in the
 * CPU's cache. Among a billion different lines, the odds of any two colliding are below 1 in 10^20.
 */
struct frame_slot {
    uint64_t key[2];
    uint32_t count; /* 0 in a free slot. */
    uint32_t first; /* The name's id if there is one, or else a position among the chains. */
};

struct frame_table {
    struct frame_slot *slots;
    size_t size; /* A power of two. */
    size_t count;
};

struct frame_cache {
    const struct fold_settings *settings;
    struct namer namer;
    struct frame_table lines;
    struct frame_table symbols; /* The lines of one function differ only in their addresses. */
    id_list chains;
    struct buffer key;
};

void frame_cache_init(struct frame_cache *cache, const struct fold_settings *settings,
                      struct names *names);
void frame_cache_deinit(struct frame_cache *cache);

/*
 * Appends the names of a frame to a stack that is built leaf first. TEXT is the frame's line, and
 * may go on to a second line with its source. Returns false if it is no frame.
 */
bool frame_cache_add(struct frame_cache *cache, struct span text, id_list *stack);
