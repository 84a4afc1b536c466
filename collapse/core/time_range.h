/* The range of --time, and timestamps as perf writes them. Times are in nanoseconds. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/span.h"

struct time_bound {
    uint64_t time;
    bool relative; /* To the first sample. */
};

/* Both ends are included. */
struct time_range {
    struct time_bound start;
    struct time_bound end;
};

/* Takes `A,B` in seconds. Either may be left out, or start with `+`. */
MUST_CHECK struct error *time_range_parse(struct time_range *range, const char *text);

bool time_range_holds(const struct time_range *range, uint64_t first_time, uint64_t time);

/* Narrows an interval to its part in the range, if it has one. */
void time_range_clip(const struct time_range *range, uint64_t first_time, uint64_t *start,
                     uint64_t *end);

/* Takes seconds with up to nine decimals. */
bool time_parse(struct span text, uint64_t *time);
