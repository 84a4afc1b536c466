/* Stacks of frame ids, root first, and lists that store each as its difference from the last. */
#pragma once

#include "lib/base/names.h"

enum { MAX_FRAMES = 100000 };

/* A stack with all of its frames. */
struct stack {
    uint32_t *frames;
    uint32_t depth;
    uint32_t shared; /* At least this many frames at the root are those of the stack before. */
    uint32_t id;
};

/* A stack without the frames that it shares with the one before. */
struct stack_delta {
    uint32_t *own; /* The frames from SHARED on. */
    uint32_t shared;
    uint32_t depth;
    uint32_t id;
};

/* All zeros is an empty list. */
struct stack_list {
    struct stack_delta *items;
    size_t count;
    size_t capacity;
    struct arena frames;
};

void stack_list_deinit(struct stack_list *list);

/* Makes STACK, which holds the stack before DELTA, hold that of DELTA. */
static inline void stack_apply(struct stack *stack, const struct stack_delta *delta) {
    memcpy(stack->frames + delta->shared, delta->own,
           (delta->depth - delta->shared) * sizeof *delta->own);
    stack->depth = delta->depth;
    stack->shared = delta->shared;
    stack->id = delta->id;
}

/* An empty stack with room for the deepest one and a root, and its end. */
struct stack stack_create(void);
void stack_destroy(struct stack *stack);

/*
 * Runs the statement that follows for each stack of LIST, which it finds in the variable STACK and
 * must not change. Leave it only with `continue`, or its memory is lost.
 */
#define FOR_EACH_STACK(stack, list) \
    for (struct stack stack = stack_create(); stack_list_next(list, &stack);)

/* Ids must be positions. At the end it destroys STACK and returns false. */
static inline bool stack_list_next(const struct stack_list *list, struct stack *stack) {
    uint32_t next = stack->id + 1;
    if (next < list->count)
        stack_apply(stack, &list->items[next]);
    else
        stack_destroy(stack);
    return next < list->count;
}

/* For code that jumps about: every stack with all of its frames. They last as long as ARENA. */
struct stack *stack_list_expand(const struct stack_list *list, struct arena *arena);

/* How many of the first LIMIT frames are equal, before any that differ. */
static inline uint32_t frames_shared(const uint32_t *a, const uint32_t *b, uint32_t limit) {
    uint32_t at = 0;
    while (at + 4 <= limit && memcmp(a + at, b + at, 16) == 0)
        at += 4;
    while (at < limit && a[at] == b[at])
        at++;
    return at;
}

/* The number of frames that two stacks share at the root. */
static inline uint32_t stack_shared_depth(const struct stack *a, const struct stack *b) {
    return frames_shared(a->frames, b->frames, MIN(a->depth, b->depth));
}

static inline void frames_reverse(uint32_t *frames, size_t count) {
    for (; count >= 2; frames++, count -= 2) {
        uint32_t first = frames[0];
        frames[0] = frames[count - 1];
        frames[count - 1] = first;
    }
}
