/*
 * Takes the hidden facts out of a profile, which leaves it as if none had been asked for. Only a
 * kernel function that has a namesake in user space keeps its space, and so stays apart from it.
 */
#pragma once

#include "lib/profile/profile.h"

struct plain_frames {
    struct frame_table table; /* Empty if no frame has hidden facts. */
    uint32_t *ids;            /* In that table, by the old id. */
    bool keeps_ids;           /* No frame and no stack will get another. */
    bool keeps_order;         /* Texts sort as the keys that they came from. */
};

/* The caller frees the table and the ids. */
void plain_frames_init(struct plain_frames *plain, const struct frame_table *frames);

/*
 * Fills the empty list TO with the stacks of FROM, in the plain frames. Returns whether they must
 * be merged again to be distinct and ordered by frame.
 */
bool plain_frames_copy_stacks(const struct plain_frames *plain, const struct stack_list *from,
                              struct stack_list *to);
