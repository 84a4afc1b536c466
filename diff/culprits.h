/* The deepest functions whose inclusive growth explains the growth of the total. */
#pragma once

#include "lib/profile/functions.h"

enum { MOST_CULPRITS = 5 };

struct culprit {
    const struct function *function;
    double growth; /* What it explains, in the profile's unit. No two explain the same. */
    bool overlaps; /* It grew by more, on stacks that another culprit explains. */
    bool replaces; /* It is new, and what vanished from its place is taken off its growth. */
    id_list path;  /* The one that grew most, as places in the list of functions, root first. */
    bool has_more_paths; /* Much of its growth is on others. */
};

struct culprits {
    struct culprit items[MOST_CULPRITS]; /* The largest first. */
    size_t count;
};

/*
 * There are none unless the total grew. SAMPLE_WEIGHT is that of an average sample, or 0 if the
 * weights have no sampling noise. FUNCTIONS are the profile's, and are borrowed.
 */
void culprits_init(struct culprits *culprits, const struct profile *profile,
                   const struct functions *functions, double sample_weight);
void culprits_deinit(struct culprits *culprits);
