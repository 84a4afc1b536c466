#include "lib/stack_log/log_merge.h"

#include <stdlib.h>

#include "lib/profile/stack_order.h"

static inline void advance(struct merge_side *side) {
    struct logged_stack next;
    side->stack.depth = 0;
    if (!stack_log_next(&side->reader, &next))
        return;
    side->stack = logged_stack_expand(&next, &side->frames);
    side->shared = next.shared;
}

static void init_side(struct merge_side *side, struct stack_log *log) {
    *side = (struct merge_side){.log = *log, .reader = stack_log_read(log)};
    *log = (struct stack_log){0};
    advance(side);
}

void log_merge_init(struct log_merge *merge, struct stack_log *a, struct stack_log *b,
                    const uint32_t *ranks) {
    *merge = (struct log_merge){.ranks = ranks};
    init_side(&merge->sides[0], a);
    init_side(&merge->sides[1], b);
}

void log_merge_deinit(struct log_merge *merge) {
    for (size_t i = 0; i < 2; i++) {
        stack_log_deinit(&merge->sides[i].log);
        free(merge->sides[i].frames.items);
    }
    *merge = (struct log_merge){0};
}

static int64_t rank_at(const struct stack *stack, uint32_t at, const uint32_t *ranks) {
    return token_rank(ranks, stack_token(stack->frames[at], at + 1 < stack->depth));
}

/* *COMMON is the least number of frames that they share. It becomes exact, leaves aside. */
static int64_t compare(const struct stack *a, const struct stack *b, const uint32_t *ranks,
                       uint32_t *common) {
    if (!a->depth || !b->depth)
        return a->depth ? -1 : 1;
    *common = frames_shared(a->frames, b->frames, *common, MIN(a->depth, b->depth) - 1);
    return rank_at(a, *common, ranks) - rank_at(b, *common, ranks);
}

/* Returns whether the block has room for more. */
static bool merge_one(struct log_merge *merge, struct open_block *block) {
    struct merge_side *a = &merge->sides[0], *b = &merge->sides[1];
    uint32_t common = MIN(a->shared, b->shared);
    int64_t order = compare(&a->stack, &b->stack, merge->ranks, &common);
    struct merge_side *first = order <= 0 ? a : b, *other = order <= 0 ? b : a;
    if (order == 0)
        first->stack.weights[AFTER] += other->stack.weights[AFTER];
    bool has_room = open_block_add(block, &first->stack, first->shared);
    advance(first);
    other->shared = common;
    if (order == 0)
        advance(other);
    return has_room;
}

void log_merge_next(struct log_merge *merge, struct open_block *block) {
    while (log_merge_has_more(merge) && merge_one(merge, block))
        continue;
}

struct stack_log log_merge_finish(struct log_merge *merge) {
    struct stack_log merged = {0};
    struct open_block block = {0};
    while (log_merge_has_more(merge)) {
        log_merge_next(merge, &block);
        stack_log_append(&merged, &block);
    }
    free(block.words.items);
    log_merge_deinit(merge);
    return merged;
}
