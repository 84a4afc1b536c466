/*
 * Weights by function. A function is a name in a space; its inlined copies and its JIT tiers count
 * as itself.
 */
#pragma once

#include "lib/profile/profile.h"

enum function_space { IN_NO_SPACE, IN_KERNEL, IN_USER, FUNCTION_SPACES };

struct function {
    struct span name;
    enum frame_kind kind;
    enum function_space space;
    weight_t *self;  /* By column. */
    weight_t *total; /* The same, of the stacks that it is in, each counted once. */
};

/* Which frames count, and as what. All zeros counts each frame under its name. */
struct function_choice {
    enum function_role {
        ROLE_ANY,
        ROLE_CALLER, /* Those that call a chosen frame. Their self weight is that frame's. */
        ROLE_CALLEE, /* Those that a chosen frame calls. */
    } role;
    const bool *chosen;       /* By frame. */
    const struct span *names; /* By frame, or NULL. One whose text here is empty is not counted. */
};

struct functions {
    VECTOR(struct function) list; /* In no particular order. */
    struct names names;
    struct arena weights;
    uint32_t *name_ids;  /* By frame: an id of NAMES, or NO_ID if it is not counted. */
    bool *is_jit;        /* By such an id. That function is in user space, with a tag or without. */
    uint32_t *positions; /* By such an id and a space: the position in the list, plus one. */
};

void functions_init(struct functions *functions, const struct profile *profile,
                    struct function_choice choice);
void functions_deinit(struct functions *functions);

/* Appends a function with no weight. NAME is borrowed. */
struct function *functions_add(struct functions *functions, struct span name, size_t columns);

/* The space of a frame, whose caller is in CALLER_SPACE. */
static inline enum function_space function_space_of(const struct frame *frame,
                                                    enum function_space caller_space) {
    return frame->is_inlined               ? caller_space
           : frame->space == SPACE_UNKNOWN ? IN_NO_SPACE
           : frame->space == SPACE_KERNEL  ? IN_KERNEL
                                           : IN_USER;
}

static inline enum function_space functions_space(const struct functions *functions, uint32_t name,
                                                  enum function_space space) {
    return space == IN_NO_SPACE && functions->is_jit[name] ? IN_USER : space;
}

/* The position of the function that a frame was counted in, while the list is not reordered. */
static inline uint32_t functions_find(const struct functions *functions, uint32_t frame,
                                      enum function_space space) {
    size_t name = functions->name_ids[frame];
    return functions->positions[name * FUNCTION_SPACES +
                                functions_space(functions, (uint32_t)name, space)] -
           1;
}

/* `k`, `.` or nothing. */
const char *function_space_name(enum function_space space);

/* By name and then by space, to break ties. */
int function_compare(const struct function *a, const struct function *b);

/*
 * By key: the weight in the main column of the stacks that have a frame with that key. KEYS is by
 * frame, and each is below COUNT. The caller frees the array.
 */
weight_t *totals_by_key(const struct profile *profile, const uint32_t *keys, uint32_t count);
