/*
 * Stacks are long and share most of their frames, so comparing them from the root each time would
 * dominate a run. Names are ranked once. Each stack is then compared with one pivot, and the depth
 * and rank at which it leaves the pivot make a number to sort by. Only stacks with equal numbers
 * need another turn, which starts at that depth.
 */
#include "lib/profile/stack_order.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"
#include "lib/base/sort.h"

enum { STACKS_PER_PIECE = 2048, MOST_PIECES = 1024 };

/* How many stacks ahead a comparison fetches; see the million stacks of `make bench`. */
enum { FETCH_AHEAD = 8 };

struct keyed_stack {
    uint64_t key;
    uint32_t id;
    uint32_t shared;
};

/* Stacks that are not sorted among themselves yet. Their first SHARED frames are equal. */
struct group {
    uint32_t first;
    uint32_t count;
    uint32_t shared;
};

typedef VECTOR(struct group) group_list;

struct sorter {
    const struct profile *profile;
    enum sort_key key;
    uint32_t *ranks; /* By token. */
    struct keyed_stack *items;
    group_list small_groups; /* Each is left to one thread. */
};

static int byte_at(struct span name, size_t at, uint32_t token) {
    return at < name.size ? (unsigned char)name.data[at] : token & 1 ? ';' : -1;
}

static int compare_tokens(const void *left, const void *right, void *names) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    struct span name_a = names_get(names, a / 2), name_b = names_get(names, b / 2);
    size_t shared = MIN(name_a.size, name_b.size);
    int order = memcmp(name_a.data, name_b.data, shared);
    return order ? order : byte_at(name_a, shared, a) - byte_at(name_b, shared, b);
}

uint32_t *stack_token_ranks(const struct names *names, enum sort_key key) {
    size_t count = (size_t)names_count(names) * 2;
    uint32_t *ids = names_sorted(names), *tokens = xcalloc(count, sizeof *tokens);
    for (uint32_t i = 0; i < count; i++)
        tokens[i] = ids[i / 2] * 2 + i % 2;
    /* In byte order `read64` comes between `read` and `read;`. So the tokens of all names that
     * start with another name are sorted again. */
    for (size_t first = 0, end; key == SORT_BY_BYTES && first < count; first = end) {
        struct span prefix = names_get(names, ids[first / 2]);
        for (end = first + 2; end < count && span_starts(names_get(names, ids[end / 2]), prefix);)
            end += 2;
        if (end > first + 2)
            qsort_r(tokens + first, end - first, sizeof *tokens, compare_tokens, (void *)names);
    }
    uint32_t *ranks = xcalloc(count, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++)
        ranks[tokens[i]] = i;
    free(tokens);
    free(ids);
    return ranks;
}

/* The rank of the frame at depth AT, or 0 if the stack is not that deep. */
static uint32_t rank_at(const struct sorter *sorter, const struct stack *stack, uint32_t at) {
    return at < stack->depth
               ? 1 + sorter->ranks[stack_token(stack->frames[at], at + 1 < stack->depth &&
                                                                      sorter->key == SORT_BY_BYTES)]
               : 0;
}

struct comparison {
    const struct sorter *sorter;
    struct group group;
    const struct stack *pivot;
};

/* Before the pivot, stacks that leave it sooner come first. After it they come last. */
static void compare_with_pivot(void *context, size_t first, size_t end) {
    const struct comparison *comparison = context;
    const struct sorter *sorter = comparison->sorter;
    const struct stack *stacks = sorter->profile->stacks.items, *pivot = comparison->pivot;
    struct keyed_stack *items = sorter->items + comparison->group.first;
    uint32_t from = comparison->group.shared;
    uint64_t rank_limit = 2 * (uint64_t)names_count(&sorter->profile->names) + 1;
    for (size_t i = first; i < end; i++) {
        if (i + 2 * FETCH_AHEAD < end) {
            prefetch(&stacks[items[i + 2 * FETCH_AHEAD].id]);
            const struct stack *next = &stacks[items[i + FETCH_AHEAD].id];
            for (uint32_t at = 0; at < 64; at += 16)
                prefetch(next->frames + MIN(from + at, next->depth));
        }
        const struct stack *stack = &stacks[items[i].id];
        uint32_t at = stack_shared_depth(stack, pivot, from);
        /* In `a` and `a;b` the last tokens differ although the frames are equal. */
        at -= (sorter->key == SORT_BY_BYTES) & (at == MIN(stack->depth, pivot->depth));
        uint32_t rank = rank_at(sorter, stack, at);
        uint64_t place = rank <= rank_at(sorter, pivot, at) ? at : 2 * pivot->depth + 1 - at;
        items[i].key = place * rank_limit + rank;
        items[i].shared = at;
    }
}

/* Orders a group as far as one pivot tells, and appends the groups that are left. */
static void split(const struct sorter *sorter, struct group group, group_list *left,
                  unsigned workers) {
    struct keyed_stack *items = sorter->items + group.first;
    /* A pivot at a fixed place would take quadratic time on some regular inputs. */
    uint32_t pivot = hash_bytes(&group, sizeof group) % group.count, before = items[0].shared;
    struct comparison comparison = {
        .sorter = sorter, .group = group, .pivot = &sorter->profile->stacks.items[items[pivot].id]};
    if (workers == 1)
        compare_with_pivot(&comparison, 0, group.count);
    else
        pipeline_for(group.count, STACKS_PER_PIECE, compare_with_pivot, &comparison, workers);
    uint64_t pivot_key = items[pivot].key;
    sort_by_key(items, group.count, sizeof *items);
    for (uint32_t first = 0, end, last_depth = 0; first < group.count; first = end) {
        uint32_t depth = items[first].shared;
        for (end = first + 1; end < group.count && items[end].key == items[first].key;)
            end++;
        if (end - first > 1 && items[first].key != pivot_key)
            *VECTOR_PUSH(*left) =
                (struct group){.first = group.first + first, .count = end - first, .shared = depth};
        items[first].shared = first ? MIN(depth, last_depth) : before;
        last_depth = depth;
    }
}

static void sort_small_groups(void *context, size_t first, size_t end) {
    const struct sorter *sorter = context;
    group_list left = {0};
    for (size_t i = first; i < end; i++)
        for (*VECTOR_PUSH(left) = sorter->small_groups.items[i]; left.count;)
            split(sorter, left.items[--left.count], &left, 1);
    free(left.items);
}

static void count_shared_frames(void *context, size_t first, size_t end) {
    struct stack_order *order = context;
    for (size_t i = MAX(first, 1); i < end; i++)
        order->items[i].shared =
            stack_shared_depth(stack_order_stack(order, i - 1), stack_order_stack(order, i), 0);
}

static void sort(struct sorter *sorter, size_t count, unsigned workers) {
    size_t largest_small = MAX(count / (4 * pipeline_threads(workers)), STACKS_PER_PIECE);
    group_list left = {0}, *small = &sorter->small_groups;
    for (*VECTOR_PUSH(left) = (struct group){.count = (uint32_t)count}; left.count;) {
        struct group group = left.items[--left.count];
        if (group.count > largest_small)
            split(sorter, group, &left, workers);
        else
            *VECTOR_PUSH(*small) = group;
    }
    pipeline_for(small->count, 1 + small->count / MOST_PIECES, sort_small_groups, sorter, workers);
    free(left.items);
    free(small->items);
}

static void order_stacks(struct stack_order *order, enum sort_key key, unsigned workers) {
    struct sorter sorter = {.profile = order->profile,
                            .key = key,
                            .ranks = stack_token_ranks(&order->profile->names, key),
                            .items = xcalloc(order->count, sizeof *sorter.items)};
    for (uint32_t i = 0; i < order->count; i++)
        sorter.items[i].id = i;
    if (order->count > 1)
        sort(&sorter, order->count, workers);
    order->items = xcalloc(order->count, sizeof *order->items);
    for (size_t i = 0; i < order->count; i++)
        order->items[i] =
            (struct ordered_stack){.id = sorter.items[i].id, .shared = sorter.items[i].shared};
    free(sorter.items);
    free(sorter.ranks);
}

static void order_runs(struct stack_order *order, unsigned workers) {
    order->items = xcalloc(order->count, sizeof *order->items);
    for (uint32_t i = 0; i < order->count; i++)
        order->items[i].id = i;
    pipeline_for(order->count, STACKS_PER_PIECE, count_shared_frames, order, workers);
}

void stack_order_init(struct stack_order *order, struct profile *profile, enum sort_key key,
                      unsigned workers) {
    if (profile->keep_order)
        profile_order_runs(profile);
    /* Nothing more is added, and sorting needs the memory. */
    index_deinit(&profile->index);
    order->profile = profile;
    order->count = profile->keep_order ? profile->runs.count : profile->stacks.count;
    if (profile->keep_order)
        order_runs(order, workers);
    else
        order_stacks(order, key, workers);
}

void stack_order_deinit(struct stack_order *order) {
    free(order->items);
}
