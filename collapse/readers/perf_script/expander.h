/* --inline for perf script text: finds a printed frame in its file, and adds the inlined calls. */
#pragma once

#include "collapse/locations/frame_finder.h"
#include "lib/io/messages.h"

/* Set the modules' options and zero the rest. The workers of one input share it. */
struct expander {
    struct modules modules;
    VECTOR(uint64_t) biases; /* By module: what last turned a printed address into the file's. */
    pthread_mutex_t lock;
};

void expander_deinit(struct expander *expander);

/*
 * As frame_finder_add. SYMBOL_OFFSET is the printed one, or NULL. The frame is added as it is
 * unless the file has its symbol at its address, so a file that was rebuilt gives no wrong names.
 */
void expander_add_frames(struct expander *expander, struct frame_finder *finder,
                         const struct raw_frame *frame, const uint64_t *symbol_offset, bool returns,
                         id_list *stack);

/*
 * Appends FRAMES, the calls that perf expanded and then the function that holds them, with the line
 * of each that the file confirms.
 */
void expander_add_with_lines(struct expander *expander, struct raw_frames *table,
                             struct raw_frame *frames, size_t count, const uint64_t *symbol_offset,
                             bool returns, id_list *stack);

/* Notes the files that were not found. */
void expander_report(const struct expander *expander, struct messages *messages,
                     const char *input_name);
