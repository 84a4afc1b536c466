/* Weights by function. A function is a name in a space; its inlined copies count as itself. */
#pragma once

#include "lib/profile/profile.h"
#include "lib/profile/tag.h"

enum function_space { IN_NO_SPACE, IN_KERNEL, IN_USER, FUNCTION_SPACES };

/* That of a frame that is not inlined. */
static inline enum function_space function_space_of(enum tag tag) {
    return tag == TAG_KERNEL                   ? IN_KERNEL
           : tag == TAG_USER || tag == TAG_JIT ? IN_USER
                                               : IN_NO_SPACE;
}

struct function {
    struct span name; /* Without a tag. */
    enum function_space space;
    weight_t self[COLUMNS];
    weight_t total[COLUMNS]; /* Of the stacks that it is in, each counted once. */
    size_t last_stack;       /* The last stack added to TOTAL, so that recursion counts once. */
};

/* Which frames count. */
enum function_role {
    ROLE_ANY,
    ROLE_CALLER, /* Those that call a chosen frame. Their self weight is that frame's. */
    ROLE_CALLEE, /* Those that a chosen frame calls. */
};

struct functions {
    struct names names;
    VECTOR(struct function) list; /* In no particular order. */
};

/* CHOSEN is by name id, and NULL for ROLE_ANY. */
void functions_init(struct functions *functions, const struct profile *profile,
                    enum function_role role, const bool *chosen);

/*
 * The same, but each frame counts under the text that ROWS has for its name's id. A frame whose
 * text is empty is not counted.
 */
void functions_init_rows(struct functions *functions, const struct profile *profile,
                         const struct span *rows, enum function_role role, const bool *chosen);
void functions_deinit(struct functions *functions);

/* `k`, `.` or nothing. */
const char *function_space_name(enum function_space space);

/* By name and then by space, to break ties. */
int function_compare(const struct function *a, const struct function *b);
