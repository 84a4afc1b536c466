/* The ranges of --time, and timestamps as perf writes them. Times are in nanoseconds. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/span.h"
#include "lib/base/string_list.h"

struct time_bound {
    uint64_t time;
    bool relative; /* To the first sample. */
};

/* Both ends are included. */
struct time_range {
    struct time_bound start;
    struct time_bound end;
};

struct interval {
    uint64_t start;
    uint64_t end;
};

/* The union of all ranges. All zeros is an empty one. */
struct time_ranges {
    VECTOR(struct time_range) given;
    VECTOR(struct interval) intervals; /* After time_ranges_anchor: sorted, and apart. */
};

/* Each text is `A,B` in seconds. Either may be left out, or start with `+`. */
MUST_CHECK struct error *time_ranges_parse(struct time_ranges *ranges, const string_list *texts);
void time_ranges_deinit(struct time_ranges *ranges);

/* Settles what the relative bounds mean, for an input whose first sample is at FIRST_TIME. */
void time_ranges_anchor(struct time_ranges *ranges, uint64_t first_time);

/* The first part of WITHIN that lies in the ranges. Returns false if no part does. */
bool time_ranges_first_part(const struct time_ranges *ranges, struct interval within,
                            struct interval *part);

/* Takes seconds with up to nine decimals. */
bool time_parse(struct span text, uint64_t *time);
