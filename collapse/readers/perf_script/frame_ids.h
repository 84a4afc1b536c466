/* Turns frame lines into ids of a worker's own. */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/readers/perf_script/frame_line.h"

struct frame_ids_options {
    struct frame_detail detail;
    bool keep_source_lines;
    bool expand_inlines;
    bool looks_up; /* Stacks then hold ids of given locations, and not of frames. */
};

struct frame_ids {
    struct frame_ids_options options;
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

void frame_ids_init(struct frame_ids *ids, const struct frame_ids_options *options);
void frame_ids_deinit(struct frame_ids *ids);

/*
 * Parses a frame and appends its id to a stack that is built leaf first. TEXT is the frame's
 * line, and may go on to a second line with its source. Returns false if it is no frame.
 */
bool frame_ids_add(struct frame_ids *ids, struct span text, id_list *stack);

static inline void frame_ids_start_stack(struct frame_ids *ids) {
    ids->next_returns = false;
    ids->group.count = 0;
}

/* Whether the next frame must be given to frame_ids_add, even if it is known. */
static inline bool frame_ids_awaits_frame(const struct frame_ids *ids) {
    return ids->group.count > 0;
}

/* Whether the text that was added last gives the same one id wherever no frame is awaited. */
static inline bool frame_ids_may_remember(const struct frame_ids *ids) {
    return !ids->options.looks_up && !frame_ids_awaits_frame(ids);
}
