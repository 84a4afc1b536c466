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
};

void plain_frames_init(struct plain_frames *plain, const struct frame_table *frames);

/*
 * Merges the frames that read the same, in a profile that is ordered by frame. Of PLAIN there is
 * then only the table to free, which has become the old one.
 */
void profile_make_plain(struct profile *profile, struct plain_frames *plain);
