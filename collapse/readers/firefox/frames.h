/* Turns the frames of a Firefox profile into locations. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/readers/firefox/sidecar.h"

struct firefox_frames {
    const struct firefox_document *document;
    struct locations *locations;
    struct namesakes *namesakes;
    struct sidecar sidecar;
    struct id_map used; /* The part and position of each library that has had an address, */
    VECTOR(struct firefox_module) modules; /* and where its names come from. */
    struct buffer name;
};

/* It sorts the libraries of Gecko's form by address. */
void firefox_frames_init(struct firefox_frames *frames, struct firefox_document *document,
                         struct collector *collector, const struct input *input);
void firefox_frames_deinit(struct firefox_frames *frames);

size_t firefox_frame_count(const struct firefox_part *part);

/*
 * The location of a row of the part's frame table, or NO_ID if stacks leave it out. RETURNS says
 * that its address, if it has one, is the one after a call.
 */
uint32_t firefox_frames_locate(struct firefox_frames *frames, const struct firefox_part *part,
                               uint32_t row, bool returns);
