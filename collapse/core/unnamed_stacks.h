/*
 * One input's stacks while they still hold locations. They are merged in a profile as they come or,
 * while few of them repeat, kept in a stack log, which is merged only once they have names.
 */
#pragma once

#include "collapse/naming/name_stacks.h"
#include "lib/stack_log/stack_logger.h"

/* Set the profile's options and the logger's workers, and zero the rest. */
struct unnamed_stacks {
    struct profile profile; /* While the log is in use, it has only the totals. */
    struct id_map group_keys;
    VECTOR(struct stack_group) groups; /* By the group of a stack in the profile. */

    /* A log keeps no order, no named groups, and no count of each stack's samples. */
    bool may_use_log;
    bool uses_log;
    struct stack_logger logger;
};

void unnamed_stacks_deinit(struct unnamed_stacks *unnamed);

/* Sets the stack's group. THREAD only helps to store the stack in less room. */
MUST_CHECK struct error *unnamed_stacks_add(struct unnamed_stacks *unnamed, struct stack *stack,
                                            struct stack_group group, struct placing placing,
                                            uint32_t thread);
