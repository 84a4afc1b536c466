/* Turns frame lines into ids of a worker's own. */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/readers/perf_script/frame_line.h"

struct frame_ids_options {
    struct frame_detail detail;
    bool keep_source_lines;
    bool expand_inlines;
    bool looks_up; /* Stacks then hold ids of sites, and not of frames. */
};

struct frame_ids {
    struct frame_ids_options options;
    struct raw_frames frames;

    /* A site is a given location that does not yet say whether its address is a return address. */
    struct names sites;
    VECTOR(struct site) site_list;
    struct names given;

    /*
     * perf prints the calls that it expanded above the function that holds them, with that
     * function's address, but with no library and no line. They wait here for their holder.
     */
    id_list group;
    uint64_t group_address;
    bool last_took_calls; /* The id that was added last stands for earlier lines too. */
};

void frame_ids_init(struct frame_ids *ids, const struct frame_ids_options *options);
void frame_ids_deinit(struct frame_ids *ids);

/*
 * Parses a frame and appends its id to a stack that is built leaf first. TEXT is the frame's
 * line, and may go on to a second line with its source. Returns false if it is no frame.
 */
bool frame_ids_add(struct frame_ids *ids, struct span text, id_list *stack);

/* Replaces the sites of a whole stack, leaf first, with the ids of given locations. */
void frame_ids_place_sites(struct frame_ids *ids, uint32_t *stack, size_t depth);

static inline void frame_ids_start_stack(struct frame_ids *ids) {
    ids->group.count = 0;
}

/* Whether the next frame must be given to frame_ids_add, even if it is known. */
static inline bool frame_ids_awaits_frame(const struct frame_ids *ids) {
    return ids->group.count > 0;
}

/* Whether the text that was added last gives the same one id wherever no frame is awaited. */
static inline bool frame_ids_may_remember(const struct frame_ids *ids) {
    return !ids->last_took_calls && !frame_ids_awaits_frame(ids);
}
