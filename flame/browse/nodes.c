#include "flame/browse/nodes.h"

#include <stdlib.h>

#include "lib/frames/spelling.h"
#include "lib/profile/differential.h"

static void find_frame_keys(struct nodes *nodes) {
    struct names texts = {0};
    uint32_t *keys = nodes->frame_keys = xcalloc(nodes->frame_count, sizeof *keys);
    for (uint32_t id = 0; id < nodes->frame_count; id++)
        keys[id] = names_intern(&texts, profile_frame(nodes->profile, id)->text);
    uint32_t *sorted = names_sorted(&texts), *ranks = xcalloc(names_count(&texts), sizeof *ranks);
    for (uint32_t i = 0; i < names_count(&texts); i++)
        ranks[sorted[i]] = names_intern(&nodes->keys, names_get(&texts, sorted[i]));
    for (uint32_t id = 0; id < nodes->frame_count; id++)
        keys[id] = ranks[keys[id]];
    free(ranks);
    free(sorted);
    names_deinit(&texts);
}

void nodes_init(struct nodes *nodes, struct profile *profile) {
    *nodes = (struct nodes){.profile = profile,
                            .leaves = xcalloc(profile->stacks.count, sizeof *nodes->leaves),
                            .unknown = frame_table_intern(&profile->frames, UNKNOWN_FRAME)};
    functions_init(&nodes->functions, &(struct profile){.frames = profile->frames},
                   (struct function_choice){0});
    nodes->frame_count = frame_count(&profile->frames);
    nodes->known = xcalloc(nodes->frame_count, FUNCTION_SPACES * sizeof *nodes->known);
    find_frame_keys(nodes);
}

void nodes_deinit(struct nodes *nodes) {
    free(nodes->list.items);
    free(nodes->leaves);
    offsets_deinit(&nodes->offsets);
    offsets_deinit(&nodes->waits);
    functions_deinit(&nodes->functions);
    free(nodes->function_frames.items);
    names_deinit(&nodes->keys);
    free(nodes->known);
    free(nodes->frame_keys);
    free(nodes->function_keys.items);
    *nodes = (struct nodes){0};
}

/* One depth of the current stack. */
struct level {
    uint32_t node; /* Its own, or if it is hidden its caller's. */
    enum function_space space;
};

/* An inlined frame is in its caller's space, so hiding that can make a function that is new. */
static uint32_t function_of(struct nodes *nodes, uint32_t frame, enum function_space space) {
    struct functions *functions = &nodes->functions;
    uint32_t name = functions->name_ids[frame];
    space = functions_space(functions, name, space);
    uint32_t *position = &functions->positions[(size_t)name * FUNCTION_SPACES + space];
    if (*position)
        return *position - 1;
    struct buffer key = {0};
    buffer_add(&key, names_get(&functions->names, name));
    buffer_printf(&key, ";%s", function_space_name(space));
    functions_add(functions, names_get(&functions->names, name), 1)->space = space;
    *VECTOR_PUSH(nodes->function_keys) = names_intern(&nodes->keys, buffer_span(&key));
    *VECTOR_PUSH(nodes->function_frames) = frame;
    buffer_deinit(&key);
    *position = (uint32_t)functions->list.count;
    return *position - 1;
}

/* Opens a node below LEVEL, which becomes its own. */
static inline void open_node(struct nodes *nodes, struct level *level, struct node node) {
    uint32_t *known = &nodes->known[(size_t)node.frame * FUNCTION_SPACES + level->space];
    if (!*known) {
        enum function_space space =
            function_space_of(profile_frame(nodes->profile, node.frame), level->space);
        *known = (function_of(nodes, node.frame, space) + 1) * FUNCTION_SPACES + space;
    }
    node.function = *known / FUNCTION_SPACES - 1;
    node.parent = level->node;
    *level = (struct level){(uint32_t)nodes->list.count, *known % FUNCTION_SPACES};
    *VECTOR_PUSH(nodes->list) = node;
}

/* Ends OPEN and its ancestors below KEPT, as STACK does not pass through them. */
static void close_nodes(struct nodes *nodes, uint32_t open, uint32_t kept, uint32_t stack) {
    for (; open != kept; open = nodes->list.items[open].parent) {
        nodes->list.items[open].end = (uint32_t)nodes->list.count;
        nodes->list.items[open].end_stack = stack;
    }
}

/* Returns the stack's leaf. */
static uint32_t add_stack(struct nodes *nodes, const struct stack_delta *stack,
                          struct level *levels, const bool *is_hidden) {
    for (uint32_t at = stack->shared; at < stack->depth; at++) {
        uint32_t frame = stack->own[at - stack->shared];
        levels[at + 1] = levels[at];
        if (!is_hidden[nodes->functions.name_ids[frame]])
            open_node(nodes, &levels[at + 1],
                      (struct node){.frame = frame, .first_stack = stack->id, .position = at});
    }
    struct level leaf = levels[stack->depth];
    if (!leaf.node)
        open_node(nodes, &leaf, (struct node){.frame = nodes->unknown, .first_stack = stack->id});
    return leaf.node;
}

void nodes_hide(struct nodes *nodes, struct span hidden) {
    const struct stack_list *stacks = &nodes->profile->stacks;
    bool *is_hidden = xcalloc(names_count(&nodes->functions.names), sizeof *is_hidden);
    while (hidden.size) {
        uint32_t name = names_find(&nodes->functions.names, span_cut(&hidden, '\n'));
        if (name != NO_ID)
            is_hidden[name] = true;
    }
    struct level *levels = xcalloc(MAX_FRAMES + 2, sizeof *levels);
    nodes->list.count = 0;
    *VECTOR_PUSH(nodes->list) = (struct node){.frame = NO_ID, .function = NO_ID};
    uint32_t leaf = 0, count = (uint32_t)stacks->count;
    for (uint32_t id = 0; id < count; id++) {
        close_nodes(nodes, leaf, levels[stacks->items[id].shared].node, id);
        leaf = nodes->leaves[id] = add_stack(nodes, &stacks->items[id], levels, is_hidden);
    }
    close_nodes(nodes, leaf, 0, count);
    nodes->list.items[0].end = (uint32_t)nodes->list.count;
    nodes->list.items[0].end_stack = count;
    free(levels);
    free(is_hidden);
}

static weight_t *sum_column(weight_t *sums, const struct profile *profile, size_t column,
                            const bool *is_kept) {
    sums = sums ? sums : xcalloc(profile->stacks.count + 1, sizeof *sums);
    for (size_t id = 0; id < profile->stacks.count; id++)
        sums[id + 1] =
            sums[id] + (!is_kept || is_kept[id] ? profile_weight(profile, column, id) : 0);
    return sums;
}

void offsets_fill(struct offsets *offsets, const struct profile *value, const bool *is_kept) {
    offsets->after = sum_column(offsets->after, value, AFTER, is_kept);
    if (value->is_differential)
        offsets->before = sum_column(offsets->before, value, BEFORE, is_kept);
}

void offsets_deinit(struct offsets *offsets) {
    free(offsets->after);
    free(offsets->before);
    *offsets = (struct offsets){0};
}

void nodes_weigh(struct nodes *nodes, const struct profile *value, const bool *is_kept) {
    offsets_fill(&nodes->offsets, value, is_kept);
    offsets_deinit(&nodes->waits);
    if (frame_table_find(&value->frames, FRAME_WAIT) == NO_ID)
        return;
    /* A filter may have removed the marks, and then the waits are not known. */
    bool *is_wait = profile_find_waits(value), has_waits = false;
    for (size_t id = 0; id < value->stacks.count; id++) {
        has_waits |= is_wait[id];
        is_wait[id] &= !is_kept || is_kept[id];
    }
    if (has_waits)
        offsets_fill(&nodes->waits, value, is_wait);
    free(is_wait);
}
