/*
 * Reads a live input on one thread, and gives its samples in pieces, each named with what is known
 * by then. It keeps no stacks, and leaves out what needs the input's end.
 */
#pragma once

#include "collapse/load/options.h"

struct preview {
    struct load_options options;
    struct input input;
    struct collector collector;
    struct pairs pairs;
    struct namesakes namesakes;
    struct profile piece;
    bool streams; /* The format is known, and is one that gives pieces. */
};

/* Runs until FEED ends, and returns at once for a format that can only be read whole. */
MUST_CHECK struct error *preview_read(struct preview *preview, const struct load_options *options,
                                      input_feed *feed, void *context, struct messages *messages);

/*
 * For the feed to call. Fills an empty PIECE with the samples since the last call, if there are
 * any, and merges it. The caller frees it even on failure.
 */
MUST_CHECK struct error *preview_take(struct preview *preview, struct profile *piece);
