/* Decodes the stacks of a chunk, each once, and only those that a kept sample has. */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/readers/jfr/frames.h"

struct jfr_stack {
    struct id_range frames; /* Of `ids`, outermost first. */
    bool is_known;
    bool is_truncated;
    bool is_too_deep;
};

struct jfr_stacks {
    struct jfr_describer describer;
    bool keep_inlined;
    struct raw_frames frames; /* These last from chunk to chunk. */
    struct jfr_known_frame *cache;
    uint32_t generation;

    uint32_t type;
    struct id_map keys;
    VECTOR(struct jfr_stack) list;
    id_list ids;

    /* The stack that was decoded last: its bytes, and its frames, outermost first. */
    struct span last_bytes;
    VECTOR(struct jfr_last_frame) last_frames;
};

void jfr_stacks_init(struct jfr_stacks *stacks, struct frame_detail detail, bool keep_inlined);
void jfr_stacks_deinit(struct jfr_stacks *stacks);

/* Forgets the stacks of the chunk before. */
void jfr_stacks_start_chunk(struct jfr_stacks *stacks, const struct jfr_pools *pools);

struct jfr_stack jfr_stacks_get(struct jfr_stacks *stacks, uint64_t key);
