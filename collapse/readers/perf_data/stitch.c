#include "collapse/readers/perf_data/stitch.h"

#include <stdlib.h>

#include "lib/profile/profile.h"

enum {
    /*
     * A link is followed for this many of its thread's samples after it was last known to hold. The
     * longer age is for one that has never changed, as inside a recursion.
     */
    LONGEST_AGE = 16,
    LONGEST_STEADY_AGE = 128,
    /* Of a link's last 32 sightings, only so many may have shown a new caller. */
    MOST_CHANGES = 3,
    /* A thread moves smoothly if at most so many of its last 32 cut stacks missed the one before.
     */
    MOST_JUMPS = 2,
    /* The frames are forgotten when there are this many, which bounds the memory. */
    MOST_FRAMES = 1 << 20,
};

/* Values of a frame's caller, besides a position among the frames. */
static const uint32_t UNKNOWN_CALLER = NO_ID, OUTERMOST = NO_ID - 1;

/* Times count the samples of the frame's thread, from 1. */
struct seen_frame {
    uint32_t location;
    uint32_t caller;
    uint32_t seen_at;    /* When it was last in a sample's copy of the stack. */
    uint32_t certain_at; /* When its caller was last seen, or carried over without a gap. */
    uint32_t changes;    /* A bit for each sighting, the last lowest: it had another caller. */
    bool has_changed;
};

struct stitched_thread {
    uint32_t now;
    uint32_t
        jumps; /* A bit for each cut stack, the last lowest: it did not overlap the one before. */
    bool is_rooted; /* The last stack was whole, or overlapped one that was rooted. */
};

void stitcher_deinit(struct stitcher *stitcher) {
    id_map_deinit(&stitcher->frame_keys);
    id_map_deinit(&stitcher->tids);
    free(stitcher->frames.items);
    free(stitcher->threads.items);
    free(stitcher->path.items);
    free(stitcher->stack.items);
}

static uint32_t find_frame(struct stitcher *stitcher, int32_t tid, uint64_t stack_pointer,
                           uint32_t location) {
    const uint64_t key[] = {stack_pointer, (uint64_t)(uint32_t)tid << 32 | location};
    uint32_t id = id_map_intern(&stitcher->frame_keys, XXH3_64bits(key, sizeof key));
    if (id == stitcher->frames.count)
        *VECTOR_PUSH(stitcher->frames) =
            (struct seen_frame){.location = location, .caller = UNKNOWN_CALLER};
    return id;
}

static void set_caller(struct seen_frame *frame, uint32_t caller, uint32_t now) {
    frame->changes =
        frame->changes << 1 | (frame->caller != UNKNOWN_CALLER && frame->caller != caller);
    frame->has_changed |= frame->changes & 1;
    frame->caller = caller;
    frame->certain_at = now;
}

/*
 * A frame whose caller changes about as often as it is sampled says nothing of the next sample,
 * unless the thread WAS_FOLLOWED there in small steps.
 */
static bool can_follow(const struct seen_frame *frame, uint32_t now, bool was_followed) {
    bool is_steady = !frame->has_changed && frame->caller != OUTERMOST;
    return frame->caller != UNKNOWN_CALLER &&
           now - frame->certain_at <= (is_steady ? LONGEST_STEADY_AGE : LONGEST_AGE) &&
           (was_followed || __builtin_popcount(frame->changes) <= MOST_CHANGES);
}

/* Fills the path with FIRST and its callers. Returns false unless it reaches an outermost frame. */
static bool find_path(struct stitcher *stitcher, uint32_t first, uint32_t now, bool was_followed) {
    stitcher->path.count = 0;
    for (uint32_t id = first; id != OUTERMOST; id = stitcher->frames.items[id].caller) {
        if (!can_follow(&stitcher->frames.items[id], now, was_followed) ||
            stitcher->path.count > MAX_FRAMES / 2)
            return false;
        *VECTOR_PUSH(stitcher->path) = id;
    }
    return true;
}

static void prepend_path(struct stitcher *stitcher, struct sample *sample) {
    stitcher->stack.count = 0;
    for (size_t at = stitcher->path.count; at-- > 1;)
        *VECTOR_PUSH(stitcher->stack) = stitcher->frames.items[stitcher->path.items[at]].location;
    id_list_add(&stitcher->stack, sample->stack, sample->depth);
    sample->stack = stitcher->stack.items;
    sample->depth = (uint32_t)stitcher->stack.count;
}

bool stitcher_add(struct stitcher *stitcher, struct sample *sample, uint32_t user_depth,
                  const uint64_t *stack_pointers, bool is_cut) {
    if (stitcher->frames.count > MOST_FRAMES) {
        id_map_deinit(&stitcher->frame_keys);
        stitcher->frames.count = 0;
    }
    struct stitched_thread *thread =
        ID_MAP_ITEM(&stitcher->tids, stitcher->threads, (uint32_t)sample->task.tid);
    uint32_t now = ++thread->now, outermost = NO_ID;
    bool overlaps_last = false;
    for (uint32_t at = 0, caller = OUTERMOST; at < user_depth; at++) {
        uint32_t id = find_frame(stitcher, sample->task.tid, stack_pointers[user_depth - 1 - at],
                                 sample->stack[at]);
        struct seen_frame *frame = &stitcher->frames.items[id];
        overlaps_last |= frame->seen_at == now - 1;
        frame->seen_at = now;
        if (at || !is_cut)
            set_caller(frame, caller, now);
        outermost = at ? outermost : id;
        caller = id;
    }
    if (is_cut)
        thread->jumps = thread->jumps << 1 | !overlaps_last;
    bool is_unbroken = overlaps_last && thread->is_rooted;
    bool was_followed = is_unbroken && __builtin_popcount(thread->jumps) <= MOST_JUMPS;
    bool stitched = is_cut && find_path(stitcher, outermost, now, was_followed);
    thread->is_rooted = !is_cut || (stitched && is_unbroken);
    if (!stitched)
        return false;
    /* While each stack overlaps the one before, the frames below them have had no chance to go. */
    for (size_t at = 0; thread->is_rooted && at < stitcher->path.count; at++)
        stitcher->frames.items[stitcher->path.items[at]].certain_at = now;
    prepend_path(stitcher, sample);
    return true;
}
