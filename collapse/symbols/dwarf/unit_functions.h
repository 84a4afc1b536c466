/* Where the functions of one unit have their code, and which calls are inlined into each. */
#pragma once

#include "collapse/symbols/dwarf/unit.h"
#include "collapse/symbols/elf/ranges.h"

/* A function, or a call that is inlined into it. */
struct call {
    uint64_t offset; /* Of its entry. */
    uint32_t caller; /* NO_ID for the function itself. */
    uint32_t file;   /* Where the call stands in its caller, or NO_ID. */
    uint32_t line;
    /* These are for the user to fill in, and start as zeros. */
    bool is_named;
    const char *name;
    uint64_t copy;
};

struct function {
    uint64_t offset;
    VECTOR(struct call) calls; /* Empty until an address in the function is looked up. */
    struct ranges code;        /* Values are calls. The latest range is the innermost. */
};

struct unit_functions {
    const struct unit *unit;
    VECTOR(struct function) list;
    struct ranges code; /* Values are functions. */
};

/*
 * Most of a unit describes types, and few functions are defined inside a type or another function.
 * So a list of those at the top and in namespaces is much quicker to make, and mostly enough.
 */
enum function_depth { FUNCTIONS_OUTER, FUNCTIONS_ALL };

void unit_functions_init(struct unit_functions *functions, const struct unit *unit,
                         enum function_depth depth);
void unit_functions_deinit(struct unit_functions *functions);

/* The function at ADDRESS, or NULL. *INNERMOST is the position of the deepest call there. */
struct function *unit_functions_find(struct unit_functions *functions, uint64_t address,
                                     uint32_t *innermost);
