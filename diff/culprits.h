/* The deepest functions whose inclusive growth explains the growth of the total. */
#pragma once

#include "diff/study.h"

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
    double growth;         /* Of the total. */
    bool are_against_rest; /* So all growth is at the speed of the baseline's machine. */
};

/*
 * They are among the functions that grew against the rest if the study found any, and else there
 * are none unless the total grew. With IS_REVERSED they are what shrank. The functions are
 * borrowed.
 */
void culprits_init(struct culprits *culprits, const struct study *study, bool is_reversed);
void culprits_deinit(struct culprits *culprits);
