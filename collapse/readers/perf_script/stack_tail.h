/*
 * The fast path for deep stacks. Most end with the same lines as their thread's last one, and those
 * then cost one comparison in all.
 */
#pragma once

#include "lib/base/names.h"

typedef VECTOR(const char *) line_starts;

/*
 * The last lines of the stack before, as far as the frame cache knew each as a frame by itself.
 * All zeros has none.
 */
struct stack_tail {
    const char *end;    /* The blank line after them. */
    id_list distances;  /* From there back to the start of each, the last line first. */
    size_t frames_end;  /* Where their frames end, in the list that stacks are added to. */
    line_starts starts; /* Of such lines in the stack that is being read. */
};

/* The lines of a stack that repeat the tail. They end at a blank line. */
struct repeated_lines {
    struct span text;
    size_t count;
};

void stack_tail_deinit(struct stack_tail *tail);

/* Call it when the tail's text or frames are gone. */
static inline void stack_tail_forget(struct stack_tail *tail) {
    tail->distances.count = 0;
}

/* Starts a stack. LINES reach to a blank line, or are empty. If none repeat, their text is NULL. */
struct repeated_lines stack_tail_find(struct stack_tail *tail, struct span lines);

/* Appends the frames of the repeated lines. */
void stack_tail_copy(const struct stack_tail *tail, size_t count, id_list *frames);

/* Makes the stack the tail. REST follows it, and its last COPIED frames were repeated. */
void stack_tail_set(struct stack_tail *tail, struct span rest, size_t copied,
                    const id_list *frames);
