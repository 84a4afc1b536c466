/* For --colors dso: the libraries that get a colour of their own. */
#pragma once

#include "flame/color/palette.h"
#include "lib/profile/profile.h"

/* Those with the most own weight, heaviest first. The names point into the profile. */
struct libraries {
    struct span names[LIBRARY_HUES];
    size_t count;
};

struct libraries libraries_find(const struct profile *profile);

/* The position of the frame's library, or LIBRARY_HUES if it has no colour. */
size_t libraries_position(const struct libraries *libraries, const struct frame *frame);
