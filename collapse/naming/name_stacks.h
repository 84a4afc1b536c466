/* The pass that turns the merged stacks of one input, which hold locations, into stacks of names.
 */
#pragma once

#include "collapse/naming/location_names.h"

/* What the stacks of one group have in common. Keeping the root here spares a copy of each stack.
 */
struct stack_group {
    uint32_t root;        /* A location, or NO_ID. */
    uint32_t named_group; /* The group that they have once they are named. */
};

/*
 * Adds the named stacks to PROFILE. GROUPS is by the group of a stack of UNNAMED, which afterwards
 * is fit only to be freed.
 */
MUST_CHECK struct error *name_stacks(const struct naming_pass *pass, struct profile *unnamed,
                                     const struct stack_group *groups, struct profile *profile);
