/* Turns one address of a module into frames: its function, its inlined calls and their lines. */
#pragma once

#include "collapse/locations/frame.h"
#include "collapse/symbols/module.h"

/* Set the first two members and zero the rest. One thread at a time. */
struct frame_finder {
    const struct symbol_options *options;
    struct frame_table *table;
    source_frames found;
    struct frame last; /* The last frame that was a bare symbol, and its id. */
    uint32_t last_id;
};

void frame_finder_deinit(struct frame_finder *finder);

/*
 * Appends the ids of FRAME and of the calls inlined into it, leaf first. RETURNS says that the
 * address is a return address, so that the call stands just before it.
 */
void frame_finder_add(struct frame_finder *finder, struct frame frame,
                      const struct resolution *resolution, bool returns, id_list *frames);
