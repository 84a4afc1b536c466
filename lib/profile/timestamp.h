/* Times in nanoseconds, to and from the seconds with decimals that perf and timed text have. */
#pragma once

#include "lib/base/buffer.h"

enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000 };

/* One moment, as a timestamp of a recording and as a date. */
struct clock_reading {
    uint64_t time;
    uint64_t date; /* Since 1970, or 0 if it is not known. */
};

/* Takes seconds with up to nine decimals. */
bool timestamp_parse(struct span text, uint64_t *time);

/* Appends six decimals, or nine if the last three are not zero. */
void timestamp_format(struct buffer *out, uint64_t time);

/* Removes the `@1.204518;` that a stack of timed text starts with, and returns its seconds, if any.
 */
struct span timestamp_cut_frame(struct span *stack);
