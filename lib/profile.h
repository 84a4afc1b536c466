/* Merged stacks: each distinct list of frames once, with its weight. */
#pragma once

#include "lib/error.h"
#include "lib/names.h"
#include "lib/weight.h"

enum { MAX_FRAMES = 100000 };

/* A plain profile has only the AFTER column. */
enum column { AFTER, BEFORE, COLUMNS };

/* A stack to add to a profile, and the form in which the profile keeps it. */
struct stack {
    uint32_t *frames; /* Name ids, root first. */
    uint32_t depth;
    uint32_t group; /* Stacks of different groups do not merge. Most users leave it 0. */
    weight_t weights[COLUMNS];
};

/* A stretch of a flame chart in which one thread stayed on one stack. */
struct run {
    uint32_t stack;
    uint32_t thread;
    weight_t weights[COLUMNS];
};

/* All zeros is an empty profile. Set keep_order before the first stack, to get runs too. */
struct profile {
    struct names names;
    VECTOR(struct stack) stacks;
    weight_t totals[COLUMNS];

    bool keep_order;
    VECTOR(struct run) runs;
    id_list newest_runs; /* By thread. */

    struct index index;
    struct arena frames;
};

void profile_deinit(struct profile *profile);

/*
 * Adds a copy of the stack, or its weights to an equal one. A stack with no frame is [unknown].
 * THREAD matters only with keep_order, and counts from 0 in order of first appearance.
 */
MUST_CHECK struct error *profile_add(struct profile *profile, const struct stack *stack,
                                     uint32_t thread);

/* For a caller with many stacks at hand: makes adding these frames, a few calls later, quicker. */
static inline void profile_prefetch(const struct profile *profile, const uint32_t *frames,
                                    uint32_t depth) {
    enum { CACHED_STACKS = 16 << 10 };
    if (profile->stacks.count > CACHED_STACKS)
        index_prefetch(&profile->index, hash_bytes(frames, depth * sizeof *frames));
}

MUST_CHECK struct error *profile_depth_error(void);

/* Changes a stack's group, or its frames in place without adding any. False drops the stack. */
typedef bool stack_editor(struct stack *stack, void *context);

/* Edits every stack, and merges those that have become equal. */
void profile_edit(struct profile *profile, stack_editor *edit, void *context);

/* Renames every frame. RENAME is called once for each name, and appends the new one to OUT. */
void profile_rename(struct profile *profile, void (*rename)(struct buffer *out, struct span name));

/* The greatest common divisor of a column. */
weight_t profile_divisor(const struct profile *profile, enum column column);

/* Puts the runs thread after thread, and merges equal neighbours. Nothing may be added after. */
void profile_order_runs(struct profile *profile);

/* The number of frames that two stacks share at the root. The first FROM are known to be equal. */
static inline uint32_t stack_shared_depth(const struct stack *a, const struct stack *b,
                                          uint32_t from) {
    uint32_t limit = MIN(a->depth, b->depth);
    while (from + 4 <= limit && memcmp(a->frames + from, b->frames + from, 16) == 0)
        from += 4;
    while (from < limit && a->frames[from] == b->frames[from])
        from++;
    return from;
}

static inline void frames_reverse(uint32_t *frames, size_t count) {
    for (size_t low = 0, high = count; low + 1 < high; low++) {
        uint32_t swapped = frames[--high];
        frames[high] = frames[low];
        frames[low] = swapped;
    }
}
