/* What to write in a frame that is too narrow for its name. */
#pragma once

#include "lib/frames/frame.h"

enum label_form {
    LABEL_FULL,
    LABEL_SHORT,    /* The function and its class, without template arguments or folders. */
    LABEL_SHORTEST, /* The function alone. */
    LABEL_FORMS,
};

/* Finds each form of NAME, which has no tag. They point into NAME or ROOM, which is overwritten. */
void label_find_forms(struct span forms[LABEL_FORMS], struct span name, struct buffer *room);

/* Appends one of them. */
void label_add_form(struct buffer *out, struct span name, enum label_form form);

/* Returns the start of TEXT that fits in ROOM. utf8_head and utf8_head_columns are such functions.
 */
typedef struct span label_cutter(struct span text, size_t room);

/* Replaces OUT's contents with the longest form that fits in ROOM, or else with a cut one. A
 * library and a line are left out. */
void label_fit(struct buffer *out, const struct frame *frame, size_t room, label_cutter *cut);
