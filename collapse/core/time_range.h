/* The ranges of --time. Times are in nanoseconds. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/span.h"
#include "lib/base/string_list.h"
#include "lib/profile/timestamp.h"

enum time_bound_kind {
    BOUND_OPEN,
    BOUND_TIMESTAMP,
    BOUND_RELATIVE,    /* To the first sample. */
    BOUND_TIME_OF_DAY, /* Since midnight, on the day that is nearest to the first sample. */
    BOUND_DATE,        /* Since 1970. */
};

struct time_bound {
    enum time_bound_kind kind;
    uint64_t time;
    bool is_local; /* A time of day in this machine's zone. Otherwise it is in UTC. */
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

/* Each text is `A,B`. Either may be left out, or be seconds, `+` and seconds, or a time of day. */
MUST_CHECK struct error *time_ranges_parse(struct time_ranges *ranges, const string_list *texts);
void time_ranges_deinit(struct time_ranges *ranges);

/*
 * Settles what the bounds mean for an input whose first sample has the timestamp FIRST_TIME, and
 * was taken FIRST_DATE nanoseconds after 1970 began.
 */
void time_ranges_anchor(struct time_ranges *ranges, uint64_t first_time, uint64_t first_date);

/* Whether some bound is a time of day or a date, so that FIRST_DATE is needed. */
bool time_ranges_need_date(const struct time_ranges *ranges);

/* Whether some bound is a timestamp before TIME. */
bool time_ranges_reach_before(const struct time_ranges *ranges, uint64_t time);

/* The first part of WITHIN that lies in the ranges. Returns false if no part does. */
bool time_ranges_first_part(const struct time_ranges *ranges, struct interval within,
                            struct interval *part);
