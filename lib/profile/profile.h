/* Merged stacks: each distinct list of frames once, with its weight. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/id_map.h"
#include "lib/base/names.h"
#include "lib/profile/weight.h"

enum { MAX_FRAMES = 100000 };

/* A plain profile has only the AFTER column. */
enum column { AFTER, BEFORE, COLUMNS };

/* A stack to add to a profile, and the form in which the profile keeps it. */
struct stack {
    uint32_t *frames; /* Name ids, root first. */
    uint32_t depth;
    uint32_t group; /* Stacks of different groups do not merge. Most users leave it 0. */
    weight_t weights[COLUMNS];
    uint64_t samples; /* How many samples the weight comes from, or 0 if that is not counted. */
};

/*
 * A stretch of a flame chart in which one thread stayed on one stack. In a profile that keeps time
 * it is one sample, or all those with one stack in one slice.
 */
struct run {
    uint64_t time; /* In nanoseconds from the first sample. */
    uint32_t stack;
    uint32_t thread;
    weight_t weights[COLUMNS];
    uint64_t samples;
};

/* All zeros is an empty profile. Set keep_order before the first stack, to get runs too. */
struct profile {
    struct names names;
    VECTOR(struct stack) stacks;
    weight_t totals[COLUMNS];
    uint64_t samples;

    /* Its frames are not names yet. A stack may then be empty, and has room for one more frame. */
    bool is_unnamed;
    bool keep_order;
    bool keep_time;   /* Needs keep_order. Runs are then ordered by time, and not by thread. */
    uint64_t slice;   /* If it is not 0, their times are rounded down to a multiple of it. */
    uint32_t threads; /* How many the inputs so far have numbered, so that the next one's differ. */
    bool has_real_threads; /* The last input's threads go by their ids, and not by their names. */
    VECTOR(struct run) runs;
    id_list newest_runs;       /* By thread. */
    struct id_map sliced_runs; /* With a slice: each run's position, by its slice and stack. */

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

/* Workers can hash stacks in parallel, and pass the result to profile_place. */
static inline uint32_t frames_hash(const uint32_t *frames, uint32_t depth) {
    return hash_bytes(frames, depth * sizeof *frames);
}

/* What a caller of profile_place knows about a stack, so that it need not be worked out again. */
struct placing {
    uint64_t time; /* Matters only with keep_time. */
    uint32_t thread;
    uint32_t hash; /* Of the frames, or 0 if it is not worked out. */
    bool lasting;  /* The frames are in the profile's arena already, and need no copy. */
};

MUST_CHECK struct error *profile_place(struct profile *profile, const struct stack *stack,
                                       struct placing placing);

/* The two halves of profile_place. The first merges the stack, and sets *ID to its position. */
MUST_CHECK struct error *profile_merge_stack(struct profile *profile, const struct stack *stack,
                                             struct placing placing, uint32_t *id);
void profile_add_run(struct profile *profile, struct run run);

/*
 * Placing a stack waits for memory three times: for a slot of the index, for the stack in that
 * slot, and for that stack's frames. A loop that places many stacks can fetch each ahead. FAR,
 * MIDDLE and NEAR are the hashes of the stacks that come 12, 6 and 3 turns later.
 */
enum { PROFILE_LOOKAHEAD = 12 };

static inline void profile_prefetch(const struct profile *profile, uint32_t far, uint32_t middle,
                                    uint32_t near) {
    if (!profile->index.count)
        return;
    index_prefetch(&profile->index, far);
    const struct stack *stack = &profile->stacks.items[index_guess(&profile->index, middle)];
    prefetch(stack);
    prefetch(&stack->samples);
    stack = &profile->stacks.items[index_guess(&profile->index, near)];
    for (uint32_t at = 0; at < 80; at += 16)
        prefetch(stack->frames + MIN(at, stack->depth));
}

MUST_CHECK struct error *profile_depth_error(void);

/* Checks the limits and adds the stack to the totals, for one that is kept somewhere else. */
MUST_CHECK static inline struct error *profile_add_to_totals(struct profile *profile,
                                                             const struct stack *stack) {
    if (stack->depth > MAX_FRAMES)
        return profile_depth_error();
    TRY(weight_add(&profile->totals[AFTER], stack->weights[AFTER]));
    TRY(weight_add(&profile->totals[BEFORE], stack->weights[BEFORE]));
    if (__builtin_add_overflow(profile->samples, stack->samples, &profile->samples))
        return error_create("the samples add up to more than the limit of 2^64-1");
    return NULL;
}

/* Changes a stack's group, or its frames in place without adding any. False drops the stack. */
typedef bool stack_editor(struct stack *stack, void *context);

/* Edits every stack, and merges those that have become equal. */
void profile_edit(struct profile *profile, stack_editor *edit, void *context);

/* Renames every frame. RENAME is called once for each name, and appends the new one to OUT. */
void profile_rename(struct profile *profile, void (*rename)(struct buffer *out, struct span name));

/* The greatest common divisor of a column. */
weight_t profile_divisor(const struct profile *profile, enum column column);

/* Sorts the runs by time, or by thread with equal neighbours merged. Nothing may be added after. */
void profile_order_runs(struct profile *profile);

/* How many of the first LIMIT frames are equal, before any that differ. The first FROM are. */
static inline uint32_t frames_shared(const uint32_t *a, const uint32_t *b, uint32_t from,
                                     uint32_t limit) {
    while (from + 4 <= limit && memcmp(a + from, b + from, 16) == 0)
        from += 4;
    while (from < limit && a[from] == b[from])
        from++;
    return from;
}

/* The number of frames that two stacks share at the root. The first FROM are known to be equal. */
static inline uint32_t stack_shared_depth(const struct stack *a, const struct stack *b,
                                          uint32_t from) {
    return frames_shared(a->frames, b->frames, from, MIN(a->depth, b->depth));
}

typedef uint32_t four_frames __attribute__((vector_size(16), aligned(4), may_alias));

static inline void frames_reverse(uint32_t *frames, size_t count) {
    for (; count >= 8; frames += 4, count -= 8) {
        four_frames low = *(four_frames *)frames, high = *(four_frames *)(frames + count - 4);
        *(four_frames *)frames = (four_frames){high[3], high[2], high[1], high[0]};
        *(four_frames *)(frames + count - 4) = (four_frames){low[3], low[2], low[1], low[0]};
    }
    for (; count >= 2; frames++, count -= 2) {
        uint32_t first = frames[0];
        frames[0] = frames[count - 1];
        frames[count - 1] = first;
    }
}
