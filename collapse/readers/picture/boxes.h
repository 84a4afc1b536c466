/* The boxes of another tool's flame graph, in any order, and the stacks that they show. */
#pragma once

#include "collapse/core/collector.h"

struct box {
    weight_t row;  /* It grows with the distance from the root, whose row is the least. */
    weight_t left; /* The edges say only which box stands on which. */
    weight_t right;
    weight_t label; /* Where its label starts, which may tell the left edge more finely. */
    weight_t count;
    uint32_t
        name; /* NO_ID if its name and count are not known. Its weight stays with its caller. */
};

/* All zeros is an empty picture. */
struct picture {
    VECTOR(struct box) boxes;
    struct names names;
    weight_t slack;   /* How far rounding may have moved a box out of its caller. */
    weight_t grain;   /* The step that labels are rounded to, or 0 if they tell nothing more. */
    const char *unit; /* One of the names, or NULL if it is not known. */
    bool is_differential;
    bool is_reversed; /* It says that its leaves are at the root. */
    bool hangs;       /* It is drawn from the top down, and does not say that. */
};

void picture_deinit(struct picture *picture);

/* Fails on too many boxes. */
MUST_CHECK struct error *picture_add(struct picture *picture, struct box box);

/* Takes the word that follows the counts. */
void picture_set_unit(struct picture *picture, struct span word);

MUST_CHECK struct error *picture_collect(struct picture *picture, struct input *input,
                                         struct collector *collector);
