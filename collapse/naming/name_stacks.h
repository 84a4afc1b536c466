/* The pass that turns the merged stacks of one input, which hold locations, into stacks of names.
 */
#pragma once

#include "collapse/locations/symbol_problems.h"
#include "collapse/naming/namer.h"
#include "lib/profile/profile.h"

/* What the stacks of one group have in common. Keeping the root here spares a copy of each stack.
 */
struct stack_group {
    uint32_t root;        /* A location, or NO_ID. */
    uint32_t named_group; /* The group that they have once they are named. */
};

struct naming_pass {
    const struct naming_options *options;
    const struct locations *locations; /* After locations_resolve. */
    struct profile *unnamed;           /* Afterwards it is fit only to be freed. */
    const struct stack_group *groups;  /* By the group of an unnamed stack. */
    /* If set, a frame with such a name is dropped, with all that it calls. */
    bool (*ends_stack)(struct span name);
    struct symbol_problems *problems; /* Gets the weight that each problem touches. */
    unsigned workers;
};

/* Adds the named stacks to PROFILE. */
MUST_CHECK struct error *name_stacks(const struct naming_pass *pass, struct profile *profile);
