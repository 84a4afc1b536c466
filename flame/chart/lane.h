/* What one thread did, and when. Times are in nanoseconds. */
#pragma once

#include "lib/profile/profile.h"

/* A stretch of time on one stack. Those of a lane are in order, and do not overlap. */
struct segment {
    uint64_t start;
    uint64_t end;
    weight_t weight;
    uint32_t stack;
    bool is_wait; /* Its ends were measured. Those of other segments come from samples. */
};

struct lane {
    VECTOR(struct segment) segments;
    uint32_t root;    /* The name that all of its stacks start with. */
    uint32_t tid;     /* 0 if it is unknown. */
    uint32_t ordinal; /* Among the NAMESAKES lanes with that root, from 1. */
    uint32_t namesakes;
    bool is_mixed; /* It holds samples of several threads that cannot be told apart. */
};

typedef VECTOR(struct lane) lane_list;
