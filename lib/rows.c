/*
 * Stacks are long and share most of their frames, so comparing them from the root each time would
 * dominate a run. Names are ranked once, and a merge sort carries along how much each row shares
 * with the one before, so that it looks at each frame about once.
 */
#include "lib/rows.h"

#include <stdlib.h>

/* A token is a name's id times two, plus one if a `;` follows it. */
struct sorter {
    const struct profile *profile;
    enum row_order order;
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
    /* By bytes `read64` comes between `read` and `read;`. */
    if (sorter->order == ROWS_BY_BYTES)
        qsort_r(tokens, count, sizeof *tokens, compare_tokens, (void *)names);
    sorter->ranks = xcalloc(count, sizeof *sorter->ranks);
    for (uint32_t i = 0; i < count; i++)
        sorter->ranks[tokens[i]] = i;
    free(tokens);
    free(ids);
}

static uint32_t rank_at(const struct sorter *sorter, const struct stack *stack, uint32_t at) {
    return sorter->ranks[stack->frames[at] * 2 + (at + 1 < stack->depth)];
}

/* Whether A comes first. Raises *SHARED, a number of frames known to be equal, to all that are. */
static bool precedes(const struct sorter *sorter, uint32_t a_id, uint32_t b_id, uint32_t *shared) {
    const struct stack *a = &sorter->profile->stacks.items[a_id];
    const struct stack *b = &sorter->profile->stacks.items[b_id];
    uint32_t at = stack_shared_depth(a, b, *shared);
    if (at == a->depth || at == b->depth) {
        /* In `a` and `a;b` the last tokens differ although the frames are equal. */
        *shared = sorter->order == ROWS_BY_BYTES ? at - 1 : at;
        return a->depth <= b->depth;
    }
    *shared = at;
    return rank_at(sorter, a, at) < rank_at(sorter, b, at);
}

/* The head of each list holds what it shares with the row that was last written to OUT. */
static void merge(const struct sorter *sorter, struct row *a, struct row *b, const struct row *end,
                  struct row *out) {
    const struct row *a_end = b;
    while (a < a_end && b < end) {
        bool take_a = a->shared > b->shared;
        if (a->shared == b->shared) {
            uint32_t shared = a->shared;
            take_a = precedes(sorter, a->id, b->id, &shared);
            (take_a ? b : a)->shared = shared;
        }
        *out++ = take_a ? *a++ : *b++;
    }
    while (a < a_end)
        *out++ = *a++;
    while (b < end)
        *out++ = *b++;
}

static void sort(struct rows *rows, enum row_order order) {
    struct sorter sorter = {rows->profile, order, NULL};
    rank_tokens(&sorter);
    size_t count = rows->count;
    struct row *from = rows->items, *to = xcalloc(count, sizeof *to);
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t at = 0; at < count; at += 2 * width)
            merge(&sorter, from + at, from + MIN(at + width, count),
                  from + MIN(at + 2 * width, count), to + at);
        struct row *merged = to;
        to = from;
        from = merged;
    }
    rows->items = from;
    free(to);
    free(sorter.ranks);
}

void rows_init(struct rows *rows, struct profile *profile, enum row_order order) {
    if (profile->keep_order)
        profile_order_runs(profile);
    rows->profile = profile;
    rows->count = profile->keep_order ? profile->runs.count : profile->stacks.count;
    rows->items = xcalloc(rows->count, sizeof *rows->items);
    for (uint32_t i = 0; i < rows->count; i++)
        rows->items[i].id = i;
    if (!profile->keep_order)
        sort(rows, order);
    if (!profile->keep_order && order == ROWS_BY_NAME)
        return;
    /* Turn shared tokens into shared frames; runs start from none. */
    for (size_t i = 1; i < rows->count; i++)
        rows->items[i].shared =
            stack_shared_depth(rows_stack(rows, i - 1), rows_stack(rows, i), rows->items[i].shared);
}

void rows_deinit(struct rows *rows) {
    free(rows->items);
}
