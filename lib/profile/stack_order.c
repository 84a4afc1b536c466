/*
 * Stacks are long and share most of their frames, so comparing them from the root each time would
 * dominate a run. Names are ranked once, and a merge sort carries along how much each stack shares
 * with the one before and the rank of the frame where it differs. Most comparisons then need no
 * look at the stacks at all.
 */
#include "lib/profile/stack_order.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"

/* The stacks of a piece this size stay in a core's own cache while they are sorted. */
enum { STACKS_PER_PIECE = 2048 };

/* How far ahead a long merge fetches; see the million stacks of `make bench`. */
enum { TIES_AHEAD = 6 };

/* A token is a name's id times two, plus one if a `;` follows it. */
struct sorter {
    const struct profile *profile;
    enum sort_key key;
    uint32_t *ranks; /* By token. */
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

static void rank_tokens(struct sorter *sorter) {
    const struct names *names = &sorter->profile->names;
    size_t count = (size_t)names_count(names) * 2;
    uint32_t *ids = names_sorted(names), *tokens = xcalloc(count, sizeof *tokens);
    for (uint32_t i = 0; i < count; i++)
        tokens[i] = ids[i / 2] * 2 + i % 2;
    /* In byte order `read64` comes between `read` and `read;`. So the tokens of all names that
     * start with another name are sorted again. */
    for (size_t first = 0, end; sorter->key == SORT_BY_BYTES && first < count; first = end) {
        struct span prefix = names_get(names, ids[first / 2]);
        for (end = first + 2; end < count && span_starts(names_get(names, ids[end / 2]), prefix);)
            end += 2;
        if (end > first + 2)
            qsort_r(tokens + first, end - first, sizeof *tokens, compare_tokens, (void *)names);
    }
    sorter->ranks = xcalloc(count, sizeof *sorter->ranks);
    for (uint32_t i = 0; i < count; i++)
        sorter->ranks[tokens[i]] = i;
    free(tokens);
    free(ids);
}

/* The rank of the frame at depth AT, or 0 if the stack is not that deep. */
static uint32_t rank_at(const struct sorter *sorter, const struct stack *stack, uint32_t at) {
    return at < stack->depth
               ? 1 + sorter->ranks[stack->frames[at] * 2 +
                                   (at + 1 < stack->depth && sorter->key == SORT_BY_BYTES)]
               : 0;
}

/* Compares two stacks whose `shared` and `rank` are equal, and returns whether A comes first. The
 * later one is updated to say how it differs from the earlier. */
static bool settle_tie(const struct sorter *sorter, struct ordered_stack *a,
                       struct ordered_stack *b) {
    const struct stack *left = &sorter->profile->stacks.items[a->id];
    const struct stack *right = &sorter->profile->stacks.items[b->id];
    uint32_t at = stack_shared_depth(left, right, a->shared);
    /* In `a` and `a;b` the last tokens differ although the frames are equal. */
    at -= sorter->key == SORT_BY_BYTES && (at == left->depth || at == right->depth);
    uint32_t left_rank = rank_at(sorter, left, at), right_rank = rank_at(sorter, right, at);
    struct ordered_stack *later = left_rank <= right_rank ? b : a;
    later->shared = at;
    later->rank = MAX(left_rank, right_rank);
    return later == b;
}

/* Fetches the stacks that settle_tie may soon need, in two steps, as one points to the other. */
static inline void prefetch_for_ties(const struct sorter *sorter, const struct ordered_stack *next,
                                     const struct ordered_stack *end) {
    const struct stack *stacks = sorter->profile->stacks.items;
    if (end - next <= 2 * TIES_AHEAD)
        return;
    __builtin_prefetch(&stacks[next[2 * TIES_AHEAD].id]);
    __builtin_prefetch(stacks[next[TIES_AHEAD].id].frames + next[TIES_AHEAD].shared);
}

/* The head of each list holds how it differs from the stack that was last written to OUT. */
static void merge(const struct sorter *sorter, struct ordered_stack *a, struct ordered_stack *b,
                  const struct ordered_stack *end, struct ordered_stack *out) {
    const struct ordered_stack *a_end = b;
    bool outgrows_cache = end - a > STACKS_PER_PIECE;
    while (a < a_end && b < end) {
        bool take_a = a->shared != b->shared ? a->shared > b->shared
                      : a->rank != b->rank   ? a->rank < b->rank
                                             : settle_tie(sorter, a, b);
        *out++ = take_a ? *a++ : *b++;
        if (outgrows_cache)
            prefetch_for_ties(sorter, take_a ? a : b, take_a ? a_end : end);
    }
    while (a < a_end)
        *out++ = *a++;
    while (b < end)
        *out++ = *b++;
}

/* Merges sorted stretches of WIDTH stacks into one. SPARE has room for COUNT stacks. */
static void merge_all(const struct sorter *sorter, struct ordered_stack *stacks,
                      struct ordered_stack *spare, size_t count, size_t width) {
    struct ordered_stack *from = stacks, *to = spare;
    for (; width < count; width *= 2) {
        for (size_t at = 0; at < count; at += 2 * width)
            merge(sorter, from + at, from + MIN(at + width, count),
                  from + MIN(at + 2 * width, count), to + at);
        struct ordered_stack *merged = to;
        to = from;
        from = merged;
    }
    if (from != stacks)
        memcpy(stacks, from, count * sizeof *stacks);
}

struct pass {
    const struct sorter *sorter;
    struct ordered_stack *stacks;
    struct ordered_stack *spare;
    size_t width;
};

static void merge_piece(void *context, size_t first, size_t end) {
    const struct pass *pass = context;
    for (size_t i = first; pass->width == 1 && i < end; i++)
        pass->stacks[i].rank = rank_at(pass->sorter, &pass->sorter->profile->stacks.items[i], 0);
    merge_all(pass->sorter, pass->stacks + first, pass->spare + first, end - first, pass->width);
}

static void count_shared_frames(void *context, size_t first, size_t end) {
    struct stack_order *order = context;
    for (size_t i = MAX(first, 1); i < end; i++)
        order->items[i].shared =
            stack_shared_depth(stack_order_stack(order, i - 1), stack_order_stack(order, i), 0);
}

static void sort(struct stack_order *order, enum sort_key key, unsigned workers) {
    struct sorter sorter = {.profile = order->profile, .key = key, .ranks = NULL};
    rank_tokens(&sorter);
    struct pass pass = {.sorter = &sorter,
                        .stacks = order->items,
                        .spare = xcalloc(order->count, sizeof *pass.spare),
                        .width = 1};
    for (size_t piece = STACKS_PER_PIECE; pass.width < order->count; pass.width = piece, piece *= 4)
        pipeline_for(order->count, piece, merge_piece, &pass, workers);
    free(pass.spare);
    free(sorter.ranks);
}

void stack_order_init(struct stack_order *order, struct profile *profile, enum sort_key key,
                      unsigned workers) {
    if (profile->keep_order)
        profile_order_runs(profile);
    /* Nothing more is added, and sorting needs the memory. */
    index_deinit(&profile->index);
    order->profile = profile;
    order->count = profile->keep_order ? profile->runs.count : profile->stacks.count;
    order->items = xcalloc(order->count, sizeof *order->items);
    for (uint32_t i = 0; i < order->count; i++)
        order->items[i].id = i;
    if (profile->keep_order)
        pipeline_for(order->count, STACKS_PER_PIECE, count_shared_frames, order, workers);
    else
        sort(order, key, workers);
}

void stack_order_deinit(struct stack_order *order) {
    free(order->items);
}
