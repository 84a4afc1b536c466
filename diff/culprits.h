/* The deepest functions whose inclusive growth explains the growth of the total. */
#pragma once

#include "diff/comparison.h"
#include "lib/profile/functions.h"

enum { MOST_CULPRITS = 5 };

struct culprit {
    const struct function *function;
    double growth; /* What it explains, in the profile's unit. No two explain the same. */
    bool overlaps; /* It grew by more, on stacks that another culprit explains. */
    bool replaces; /* It is new, and what vanished from its place is taken off its growth. */
    id_list path;  /* The one that grew most, as positions in the list of functions, root first. */
    bool has_more_paths; /* Much of its growth is on others. */
};

struct culprits {
    struct culprit items[MOST_CULPRITS]; /* The largest first. */
    size_t count;
};

/* There are none unless the total grew. FUNCTIONS are the comparison's, and are borrowed. */
void culprits_init(struct culprits *culprits, const struct comparison *comparison,
                   const struct functions *functions);
void culprits_deinit(struct culprits *culprits);
