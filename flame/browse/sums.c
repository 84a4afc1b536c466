#include "flame/browse/sums.h"

#include <math.h>
#include <stdlib.h>

/* Adds the nodes below TOP. COUNTED has, by function, the first node that may count again. */
static void add_totals(struct row *rows, const struct nodes *nodes, const struct offsets *offsets,
                       uint32_t top, uint32_t *counted) {
    for (uint32_t at = MAX(top, 1); at < nodes->list.items[top].end; at++) {
        const struct node *node = &nodes->list.items[at];
        if (at < counted[node->function])
            continue;
        counted[node->function] = node->end;
        offsets_add(&rows[node->function].total, offsets, node->first_stack, node->end_stack);
    }
}

/* In a reversed graph the zoom's stacks are anywhere in the tree, and count with all their frames.
 */
static void sum_zoom(struct row *rows, const struct pane *pane, const struct profile *value) {
    const struct nodes *nodes = pane->nodes;
    const struct merged *zoom = pane->zoom;
    uint32_t *counted = xcalloc(nodes->functions.list.count, sizeof *counted);
    bool *is_kept = xcalloc(value->stacks.count, sizeof *is_kept);
    for (const struct strand *at = zoom->strands; at < zoom->strands + zoom->strand_count; at++) {
        for (uint32_t stack = at->first_stack; stack < at->end_stack; stack++) {
            offsets_add(&rows[nodes->list.items[nodes->leaves[stack]].function].self,
                        &nodes->offsets, stack, stack + 1);
            is_kept[stack] = true;
        }
        if (!pane_climbs(pane))
            add_totals(rows, nodes, &nodes->offsets, at->node, counted);
    }
    struct offsets kept = {0};
    if (pane_climbs(pane)) {
        offsets_fill(&kept, value, is_kept);
        add_totals(rows, nodes, &kept, 0, counted);
    }
    offsets_deinit(&kept);
    free(is_kept);
    free(counted);
}

/* A caller's own weight is that of the function when it was called from there. */
static void sum_neighbours(struct row *rows, const struct pane *pane) {
    const struct nodes *nodes = pane->nodes;
    const struct merged *root = &pane->root;
    const struct node *list = nodes->list.items;
    for (uint32_t i = 0; i < root->child_count; i++)
        rows[pane_node(pane, &root->children[i])->function].total = root->children[i].total;
    const uint32_t *names = nodes->functions.name_ids;
    for (const struct strand *at = root->strands; at < root->strands + root->strand_count; at++) {
        for (uint32_t stack = at->first_stack; stack < at->end_stack; stack++) {
            const struct node *leaf = &list[nodes->leaves[stack]], *caller = &list[leaf->parent];
            if (leaf->parent &&
                names[(pane_climbs(pane) ? leaf : caller)->frame] == names[list[at->node].frame])
                offsets_add(&rows[(pane_climbs(pane) ? caller : leaf)->function].self,
                            &nodes->offsets, stack, stack + 1);
        }
    }
}

static int compare_rows(const void *left, const void *right, void *context) {
    const struct row *a = left, *b = right;
    const struct pane *pane = context;
    int by_self = weight_compare(b->self.after, a->self.after);
    int by_total = weight_compare(b->total.after, a->total.after);
    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    if (by_self || by_total)
        return by_total && (!by_self || pane->kind >= PANE_CALLERS) ? by_total : by_self;
    return function_compare(nodes_function(pane->nodes, a->function),
                            nodes_function(pane->nodes, b->function));
}

void rows_of_pane(struct rows *rows, const struct pane *pane, const struct profile *value,
                  bool by_total) {
    size_t count = pane->nodes->functions.list.count;
    memset(VECTOR_RESERVE(*rows, count), 0, count * sizeof *rows->items);
    rows->count = 0;
    rows->whole = (struct sides){0};
    if (pane->kind >= PANE_CALLERS) {
        sum_neighbours(rows->items, pane);
        offsets_add(&rows->whole, &pane->nodes->offsets, 0, (uint32_t)value->stacks.count);
    } else {
        sum_zoom(rows->items, pane, value);
        rows->whole = pane->zoom->total;
    }
    for (uint32_t function = 0; function < count; function++) {
        struct row row = rows->items[function];
        row.function = function;
        if (value->is_differential)
            row.rank = fabs(rows_change(rows, by_total ? row.total : row.self));
        if (row.total.after || row.total.before)
            rows->items[rows->count++] = row;
    }
    qsort_r(rows->items, rows->count, sizeof *rows->items, compare_rows, (void *)pane);
}

double rows_change(const struct rows *rows, struct sides sides) {
    return weight_percent(sides.after, rows->whole.after) -
           weight_percent(sides.before, rows->whole.before);
}

/* Marks the stacks of the lit nodes below TOP. */
static void mark_below(const struct node *list, uint32_t top, const bool *is_lit, bool *marks) {
    for (uint32_t at = top; at < list[top].end; at = is_lit[at] ? list[at].end : at + 1)
        if (is_lit[at])
            memset(marks + list[at].first_stack, true, list[at].end_stack - list[at].first_stack);
}

/* By node: whether it or an ancestor is lit. */
static bool *mark_lit_above(const struct nodes *nodes, const bool *is_lit) {
    bool *marks = xcalloc(nodes->list.count, sizeof *marks);
    for (uint32_t at = 1; at < nodes->list.count; at++)
        marks[at] = is_lit[at] || marks[nodes->list.items[at].parent];
    return marks;
}

struct sides sums_lit(const struct pane *pane, const bool *is_lit) {
    const struct nodes *nodes = pane->nodes;
    const struct merged *zoom = pane->zoom;
    bool *marks = xcalloc(nodes->profile->stacks.count, sizeof *marks);
    bool *above = pane->kind == PANE_CALLERS ? mark_lit_above(nodes, is_lit) : NULL;
    if (pane->kind == PANE_REVERSED)
        mark_below(nodes->list.items, 0, is_lit, marks);
    struct sides sum = {0};
    for (const struct strand *at = zoom->strands; at < zoom->strands + zoom->strand_count; at++) {
        if (!pane_climbs(pane))
            mark_below(nodes->list.items, at->node, is_lit, marks);
        for (uint32_t stack = at->first_stack; stack < at->end_stack; stack++)
            if (above ? above[at->node] : marks[stack])
                offsets_add(&sum, &nodes->offsets, stack, stack + 1);
    }
    free(above);
    free(marks);
    return sum;
}
