/* Turns one address of a module into frames: its function, its inlined calls and their lines. */
#pragma once

#include "collapse/locations/raw_frame.h"
#include "collapse/symbols/module.h"
#include "lib/io/messages.h"

/* Set the first two members and zero the rest. One thread at a time. */
struct frame_finder {
    const struct symbol_options *options;
    struct raw_frames *table;
    struct raw_frame last; /* The last frame that was a bare symbol, and its id. */
    uint32_t last_id;
};

/*
 * The address to look up in the DWARF. RETURNS says that the one that was resolved is a return
 * address, so that the call stands just before it.
 */
uint64_t frame_finder_source_address(const struct resolution *resolution, bool returns);

/* Gives the frame the file and line of SOURCE, which it borrows. */
void frame_finder_set_source(struct raw_frame *frame, const struct source_frame *source);

/*
 * Appends the ids of FRAME and of the calls that SOURCE has inlined into it, leaf first. This may
 * set FRAME's function, file and line.
 */
void frame_finder_add(struct frame_finder *finder, struct raw_frame *frame,
                      const struct resolution *resolution, struct source_stack source,
                      id_list *frames);

/* Notes each module whose DWARF could not all be read, or was wanted and is missing. */
void frame_finder_report(const struct modules *modules, struct messages *messages,
                         const char *input_name);
