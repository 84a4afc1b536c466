/*
 * --stitch. perf copies only the top of a stack, so a deep one has no root. Each unwound stack
 * shows who called each of its frames, where a frame is a thread, a stack pointer and a code
 * location. A cut stack gets its root by following those links from its outermost frame.
 */
#pragma once

#include "collapse/core/sample.h"
#include "lib/base/id_map.h"

/* All zeros is a new stitcher. */
struct stitcher {
    struct id_map frame_keys;
    VECTOR(struct seen_frame) frames;
    struct id_map tids;
    VECTOR(struct stitched_thread) threads;
    id_list path;
    id_list stack;
};

void stitcher_deinit(struct stitcher *stitcher);

/*
 * Learns from a sample whose first USER_DEPTH frames were unwound. STACK_POINTERS has theirs, leaf
 * first. If the stack IS_CUT and its root can be told, replaces it with a whole one, which lasts
 * until the next call, and returns true. Samples must come in order of time.
 */
bool stitcher_add(struct stitcher *stitcher, struct sample *sample, uint32_t user_depth,
                  const uint64_t *stack_pointers, bool is_cut);
