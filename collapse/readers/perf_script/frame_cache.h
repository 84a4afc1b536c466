/* Turns frame lines into ids of a worker's own. */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/readers/perf_script/frame_line.h"

struct frame_cache_options {
    struct frame_detail detail;
    bool keep_source_lines;
    bool expand_inlines;
    bool looks_up; /* Stacks then hold ids of given locations, and not of frames. */
};

struct frame_cache {
    struct frame_cache_options options;
    struct raw_frames frames;

    struct names given;

    /*
     * perf prints the calls that it expanded above the function that holds them, with that
     * function's address, but with no library and no line. They wait here for their holder.
     */
    id_list group;
    uint64_t group_address;
    bool group_returns; /* That address is a return address. */
    bool next_returns;  /* So is the address on the next line. */
};

void frame_cache_init(struct frame_cache *cache, const struct frame_cache_options *options);
void frame_cache_deinit(struct frame_cache *cache);

/*
 * Parses a frame and appends its id to a stack that is built leaf first. TEXT is the frame's
 * line, and may go on to a second line with its source. Returns false if it is no frame.
 */
bool frame_cache_add(struct frame_cache *cache, struct span text, id_list *stack);

static inline void frame_cache_start_stack(struct frame_cache *cache) {
    cache->next_returns = false;
    cache->group.count = 0;
}

/* Whether the next frame must be given to frame_cache_add, even if it is known. */
static inline bool frame_cache_awaits_frame(const struct frame_cache *cache) {
    return cache->group.count > 0;
}

/* Whether the text that was added last gives the same one id wherever no frame is awaited. */
static inline bool frame_cache_may_remember(const struct frame_cache *cache) {
    return !cache->options.looks_up && !frame_cache_awaits_frame(cache);
}
