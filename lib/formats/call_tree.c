#include "lib/formats/call_tree.h"

#include <stdlib.h>

/* A small, deep tree can stand for stacks that no memory holds. */
enum { MOST_FRAMES_IN_ALL = 500000000 };

void call_tree_deinit(struct call_tree *tree) {
    free(tree->calls.items);
    free(tree->frames.items);
    free(tree->path.items);
}

struct error *call_tree_check_size(const struct call_tree *tree, size_t samples) {
    if (tree->calls.count <= MOST_CALLS && samples <= MOST_TREE_SAMPLES)
        return NULL;
    return error_create("the profile has more than the limit of %s; profile for a shorter time",
                        samples > MOST_TREE_SAMPLES ? "50 million entries in one list"
                                                    : "10 million nodes");
}

/* Sets the depth of a call and of those above it. Returns false if they form a circle. */
static bool find_depths(struct call_tree *tree, uint32_t at) {
    struct call *calls = tree->calls.items;
    for (; at != NO_ID && calls[at].depth == NO_ID; at = calls[at].parent) {
        if (tree->path.count == tree->calls.count)
            return false;
        *VECTOR_PUSH(tree->path) = at;
    }
    for (uint32_t depth = at == NO_ID ? 0 : calls[at].depth; tree->path.count;) {
        struct call *call = &calls[tree->path.items[--tree->path.count]];
        /* Stacks are walked often, so they step over the calls that have no frame. */
        if (call->parent != NO_ID && calls[call->parent].frame == NO_ID)
            call->parent = calls[call->parent].parent;
        call->depth = depth += call->frame != NO_ID;
    }
    return true;
}

struct error *call_tree_measure(struct call_tree *tree, uint32_t most_depth) {
    uint64_t frames = 0;
    for (size_t at = 0; at < tree->calls.count; at++)
        tree->calls.items[at].depth = NO_ID;
    for (uint32_t at = 0; at < tree->calls.count; at++) {
        const struct call *call = &tree->calls.items[at];
        if (!find_depths(tree, at))
            return error_create("the profile is damaged: a node is its own caller; save it again");
        if (call->depth > most_depth)
            return error_create("a stack is deeper than the limit of 100,000 frames");
        frames += call->is_sampled ? call->depth : 0;
    }
    if (frames > MOST_FRAMES_IN_ALL)
        return error_create("the profile's distinct stacks hold more than the limit of 500 million "
                            "frames; profile for a shorter time");
    return NULL;
}

const id_list *call_tree_stack(struct call_tree *tree, uint32_t call) {
    const struct call *calls = tree->calls.items;
    size_t depth = calls[call].depth, known = tree->frames.count;
    uint32_t *frames = VECTOR_RESERVE(tree->frames, depth),
             *path = VECTOR_RESERVE(tree->path, depth);
    call = calls[call].frame == NO_ID ? calls[call].parent : call;
    /* The part that it shares with the last stack is there already. */
    for (size_t at = depth; at-- && (at >= known || path[at] != call); call = calls[call].parent) {
        path[at] = call;
        frames[at] = calls[call].frame;
    }
    tree->frames.count = depth;
    return &tree->frames;
}
