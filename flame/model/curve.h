/*
 * What a heap holds over time, as a few hundred of its moments. Time is divided into cells, and of
 * each the last moment is kept, and the highest if it stands out. Nothing is averaged.
 */
#pragma once

#include "lib/profile/profile.h"

enum { NAMED_BANDS = 7, MOST_BANDS = NAMED_BANDS + 1 };

struct curve_point {
    uint64_t time; /* As that of a run. */
    size_t end;    /* It is the heap after the runs before this one. */
    weight_t total;
    weight_t bands[MOST_BANDS];
    bool is_passing; /* The heap may have changed again within the same tick of its clock. */
};

/* All zeros is that of a profile which is no heap. */
struct curve {
    VECTOR(struct curve_point)
    points; /* The last is the end. The first of a log is its empty start. */
    size_t peak;
    size_t shown;  /* The point that the graph has. */
    uint64_t span; /* The time of the last point, or 1 if that is 0. */
    enum heap_clock clock;
    bool has_snapshots;
    size_t band_count;
    uint32_t allocators[MOST_BANDS]; /* By band, from the lowest: a frame, or NO_ID for the rest. */
    uint8_t *band_of;                /* By stack. */
};

/*
 * PROFILE has the changes of a heap, sorted. Its main column becomes what is held at the moment
 * that the loader was asked for, which is of the kind AT.
 */
void curve_init(struct curve *curve, struct profile *profile, enum moment_kind at,
                bool is_reversed);
void curve_deinit(struct curve *curve);

/* Whether a point is higher than the next, and no lower than the one before. */
bool curve_is_summit(const struct curve *curve, size_t point);

/* The weight of a point's bands up to one, which is included. */
weight_t curve_height(const struct curve_point *point, size_t band);
