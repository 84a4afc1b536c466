/* The names of each location of an input, for the passes that name its stacks. */
#pragma once

#include "collapse/locations/symbol_problems.h"
#include "collapse/naming/frame_names.h"

struct naming_pass {
    const struct naming_options *options;
    const struct locations *locations; /* After locations_resolve. */
    struct frame_table *frames;        /* Where the names go. */
    /* If set, a frame with such a function is dropped, with all that it calls. */
    bool (*ends_stack)(struct span function);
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
    bool *ends_stack;      /* By name. NULL if no name does. */
};

void location_names_init(struct location_names *names, const struct naming_pass *pass);
void location_names_deinit(struct location_names *names);

/* Appends all names of a location, root first. */
void location_names_add(const struct location_names *names, uint32_t location, id_list *out);

/* How many of a stack's names are kept: those before the first that ends it. */
static inline uint32_t location_names_kept(const struct location_names *names,
                                           const uint32_t *stack, uint32_t depth) {
    for (uint32_t at = 0; names->ends_stack && at < depth; at++)
        if (names->ends_stack[stack[at]])
            return at;
    return depth;
}
