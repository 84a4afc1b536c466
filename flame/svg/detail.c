#include "flame/svg/detail.h"

#include <stdlib.h>

#include "lib/base/id_map.h"
#include "lib/base/sort.h"

/* How many frames share one rank. */
struct tie {
    uint64_t rank;
    uint64_t frames;
};

/* Values in different units can be compared only as shares of their totals. */
static float largest_share(const struct graph *graph, const struct branch *branch) {
    double largest = 0;
    for (size_t column = 0; column < graph->tree.columns.count; column++) {
        double share = weight_percent(tree_weight(&graph->tree, column, branch),
                                      profile_total(&graph->profile, column));
        largest = MAX(largest, share);
    }
    return (float)largest;
}

/* A wider branch has a lower rank. It counts in the side or the value where it is widest. */
static uint32_t rank_of(const struct graph *graph, const struct branch *branch) {
    weight_t before =
        graph->profile.is_differential ? tree_weight(&graph->tree, BEFORE, branch) : 0;
    /* The bits of a positive float sort as it does. */
    float width = graph_has_several_values(graph)
                      ? largest_share(graph, branch)
                      : (float)MAX(tree_weight(&graph->tree, MAIN_COLUMN, branch), before);
    uint32_t bits;
    memcpy(&bits, &width, sizeof bits);
    return ~bits;
}

/* Returns the rank at which the budget runs out, and leaves in it what remains for that rank. */
static uint64_t find_last_rank(const struct graph *graph, const uint32_t *ranks, uint64_t *budget) {
    struct id_map known = {0};
    VECTOR(struct tie) ties = {0};
    for (size_t i = 0; i < graph->tree.branches.count; i++) {
        struct tie *tie = ID_MAP_ITEM(&known, ties, ranks[i]);
        tie->rank = ranks[i];
        tie->frames += graph->tree.branches.items[i].to - graph->tree.branches.items[i].from;
    }
    sort_by_key(ties.items, ties.count, sizeof *ties.items);
    size_t at = 0;
    while (at < ties.count && ties.items[at].frames <= *budget)
        *budget -= ties.items[at++].frames;
    uint64_t rank = at < ties.count ? ties.items[at].rank : UINT64_MAX;
    free(ties.items);
    id_map_deinit(&known);
    return rank;
}

/* Returns the depth at which the budget runs out among the frames of RANK, and leaves the rest. */
static uint32_t find_last_depth(const struct graph *graph, const uint32_t *ranks, uint64_t rank,
                                uint64_t *budget) {
    int64_t *changes = xcalloc(MAX_FRAMES + 1, sizeof *changes), across = 0;
    for (size_t i = 0; i < graph->tree.branches.count; i++) {
        changes[graph->tree.branches.items[i].from] += ranks[i] == rank;
        changes[graph->tree.branches.items[i].to] -= ranks[i] == rank;
    }
    uint32_t depth = 0;
    for (; depth < MAX_FRAMES && (uint64_t)(across += changes[depth]) <= *budget; depth++)
        *budget -= (uint64_t)across;
    free(changes);
    return depth;
}

void detail_init(struct detail *detail, const struct graph *graph, uint64_t budget) {
    const struct branch *branches = graph->tree.branches.items;
    size_t count = graph->tree.branches.count;
    *detail = (struct detail){0};
    for (size_t i = 0; i < count; i++)
        detail->kept += branches[i].to - branches[i].from;
    if (detail->kept <= budget)
        return;
    /* Each branch's rank is replaced by its end once it has been used. */
    uint32_t *ranks = detail->ends = xcalloc(count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = rank_of(graph, &branches[i]);
    uint64_t last_rank = find_last_rank(graph, ranks, &budget);
    uint32_t last_depth = find_last_depth(graph, ranks, last_rank, &budget);
    for (size_t i = 0; i < count; i++) {
        const struct branch *branch = &branches[i];
        uint32_t end = ranks[i] < last_rank ? branch->to : branch->from;
        if (ranks[i] == last_rank && branch->from <= last_depth) {
            bool one_more = branch->to > last_depth && budget;
            budget -= one_more;
            end = MIN(branch->to, last_depth + one_more);
        }
        detail->ends[i] = end;
        detail->left_out += branch->to - end;
    }
    detail->kept -= detail->left_out;
}

void detail_deinit(struct detail *detail) {
    free(detail->ends);
}
