/*
 * The calls that perf itself expanded. It prints them above the function that holds them, with
 * that function's address, but with no library and no line. Both are filled in here.
 */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/readers/perf_script/expander.h"
#include "collapse/readers/perf_script/frame_line.h"

/* Set the first two members and zero the rest. */
struct inlined_calls {
    struct raw_frames *table;
    struct expander *expander; /* NULL if no lines are wanted. */

    VECTOR(struct raw_frame)
    waiting;      /* The last frames of the stack, whose holder is yet to come. */
    bool returns; /* Their address is a return address. */

    struct buffer key;
    struct names keys; /* Of the groups that were completed before. */
    id_list starts;    /* By key: where its frames are in `completed`. */
    id_list completed;
};

void inlined_calls_deinit(struct inlined_calls *calls);

/*
 * Takes each frame before its id, PLAIN, is appended to STACK. If the frame holds the calls that
 * wait, this completes them, appends the frame too, and returns true. RETURNS says that the
 * frame's address is a return address.
 */
bool inlined_calls_take(struct inlined_calls *calls, const struct frame_line *line, uint32_t plain,
                        bool returns, id_list *stack);
