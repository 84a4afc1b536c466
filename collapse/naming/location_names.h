/* The names of each location of an input, for the passes that name its stacks. */
#pragma once

#include "collapse/locations/symbol_problems.h"
#include "collapse/naming/frame_names.h"

struct naming_pass {
    const struct naming_options *options;
    struct locations
        *locations;             /* After locations_resolve. They lose the calls that are dropped. */
    struct frame_table *frames; /* Where the names go. */
    const bool *is_used;        /* By raw frame: whether a stack has it. NULL if most are used. */
    struct stack_end stack_end;
    struct symbol_problems *problems; /* Gets the weight that each problem touches, */
    size_t first_column;              /* summed over these columns. */
    size_t end_column;
    unsigned workers;
};

/* An entry of the quick table is a name's id, shifted to make room for these marks. */
enum { NOT_ONE_NAME = 1, HAS_PROBLEM = 2, MARK_BITS = 2 };

struct location_names {
    const struct naming_pass *pass;
    struct frame_names frames;
    /* Most locations have one name and no problem, which this small table gives in one look. */
    uint32_t *quick_table;
    const uint32_t *quick; /* The same by location, as an int32_t. NO_ID has no names. */
    uint8_t *endings;      /* In the order of the quick table. NULL if no function ends a stack. */
};

void location_names_init(struct location_names *names, const struct naming_pass *pass);
void location_names_deinit(struct location_names *names);

/* Appends all names of a location, root first. */
void location_names_add(const struct location_names *names, uint32_t location, id_list *out);

/* What the next stack may share with the last. Depths count from 1, and 0 means none. */
struct stack_cut {
    uint32_t first_whole; /* The first location with nothing to drop. */
    uint32_t end;         /* The location that ended the stack, */
    uint32_t kept;        /* and how many are left. */
};

/* If there are endings, shortens each stack of a block in turn. CUT starts as all zeros. */
void location_names_cut(const struct location_names *names, struct stack_delta *stack,
                        struct stack_cut *cut);
