/* Where each stack's weight went, and which of the program's own code is responsible. */
#pragma once

#include "lib/explain/traits.h"
#include "lib/profile/profile.h"

enum cause_kind {
    CAUSE_OWN, /* The leaf is the program's, or inlined there. */
    CAUSE_LIBRARY,
    CAUSE_LOCKING,
    CAUSE_CONTENTION,
    CAUSE_SYSTEM_CALL,
    CAUSE_FAULT,
    CAUSE_INTERRUPT,
    CAUSE_KERNEL, /* Anything else in it. */
    CAUSE_RUNTIME,
    CAUSE_IDLE,
    CAUSE_NO_NAME,
    CAUSE_ALLOCATION, /* The profile is of memory. */
};

/* What some stacks have in common. Its members are frames, or NO_ID, and it has no padding. */
struct cause_key {
    uint32_t kind;
    uint32_t own;    /* The program's innermost frame. */
    uint32_t holder; /* The function that OWN is inlined in, or OWN. */
    uint32_t caller; /* The program's frame before OWN, or the last with a name if OWN has none. */
    uint32_t entry;  /* Where the cause begins, such as `malloc`. */
    uint32_t detail; /* The system call, the slow path or the leaf. */
    uint16_t is_wait;
    uint16_t is_recursive; /* HOLDER stands many times on the stack. */
};

struct cause {
    struct cause_key key;
    uint32_t most_repeats; /* Of the holder on one stack. */
    weight_t weight;
};

/* Positions are in the stack. */
struct stack_cause {
    uint32_t cause;
    uint32_t own_at;
    uint32_t holder_at;
    uint32_t entry_at;
};

struct causes {
    const struct profile *profile;
    struct roles roles;
    struct profile_traits traits;
    VECTOR(struct cause) list;
    struct stack_cause *by_stack;
    weight_t broken;           /* Of the stacks that seem to have lost their callers. */
    bool has_whole_own_stacks; /* So those were lost in libraries. */
    bool skips_callers;        /* The loader saw stacks that lack one caller. */
};

void causes_init(struct causes *causes, const struct profile *profile);
void causes_deinit(struct causes *causes);

/* By function: the weight of the stacks that it is in. The caller frees the array. */
weight_t *causes_sum_totals(const struct causes *causes);

static inline const struct frame_role *causes_role(const struct causes *causes, uint32_t frame) {
    return &causes->roles.by_frame[frame];
}

/* The function of a frame, or NO_ID for NO_ID. */
static inline uint32_t causes_function(const struct causes *causes, uint32_t frame) {
    return frame == NO_ID ? NO_ID : causes_role(causes, frame)->function;
}

static inline const struct frame *causes_function_frame(const struct causes *causes,
                                                        uint32_t function) {
    return profile_frame(causes->profile, causes->roles.frames.items[function]);
}
