/* For --colors dso and --colors package: the libraries or packages that get a colour of their own.
 */
#pragma once

#include "flame/color/palette.h"
#include "lib/profile/profile.h"

struct text_home {
    struct span text;
    uint32_t frame;   /* The one that decides. */
    uint32_t library; /* In KNOWN. */
};

/* All zeros has none. */
struct libraries {
    struct span names[LIBRARY_HUES]; /* Those with the most own weight, heaviest first. */
    size_t count;

    bool are_packages;
    struct names known;
    VECTOR(struct text_home) texts; /* They outlast the frames' hidden facts. */
    struct index text_index;
};

/*
 * Frames that read the same belong where the one with the most own weight does. A tie goes to the
 * one with the most weight under it, and then to the first name. The frames' texts are borrowed.
 */
void libraries_init(struct libraries *libraries, const struct profile *profile, bool are_packages);
void libraries_deinit(struct libraries *libraries);

/* The position of the frame's library or package, or LIBRARY_HUES if it has no colour. */
size_t libraries_position(const struct libraries *libraries, const struct frame *frame);
