/* The weights of the lines of some functions. */
#pragma once

#include "lib/source/sites.h"

struct line_sum {
    const struct site *site;
    uint32_t part;  /* The position of the sum of its function's lines in that file. */
    weight_t self;  /* With the code that is inlined there. */
    weight_t total; /* Of the stacks that pass through it, each counted once. */
    size_t last_self_stack;
    size_t last_stack;
};

/* A function's lines in one file. Most functions have one part. */
struct function_part {
    struct line_sum sum;
    VECTOR(struct line_sum) lines; /* In order. Line 0 has the frames with no line. */
};

/* A listing has this many lines on each side of a hot one. */
enum { CONTEXT_LINES = 2 };

/* The weight that makes a line hot. In a long and even function none stands out, and none is cold.
 */
static inline weight_t line_sums_least_hot(const struct function_part *part) {
    return part->sum.total / MAX(200, part->lines.count);
}

/* The heaviest is first. */
typedef VECTOR(struct function_part) function_parts;

/* Sums the functions that match one of the PATTERNS. Free the parts even on failure. */
MUST_CHECK struct error *line_sums_find(function_parts *parts, const struct profile *profile,
                                        const struct sites *sites, const string_list *patterns,
                                        struct messages *messages);
void line_sums_deinit(function_parts *parts);
