#include "flame/browse/pane.h"

#include <stdlib.h>

/* How many nodes are fetched ahead; see `reverse` for node.data in `make bench`. */
enum { AHEAD = 16 };

static struct strand strand_of(const struct nodes *nodes, uint32_t node) {
    const struct node *own = &nodes->list.items[node];
    return (struct strand){node, node, own->first_stack, own->end_stack};
}

static void weigh(const struct pane *pane, struct merged *frame) {
    struct sides total = {0};
    for (const struct strand *at = frame->strands; at < frame->strands + frame->strand_count; at++)
        offsets_add(&total, &pane->nodes->offsets, at->first_stack, at->end_stack);
    frame->total = total;
    frame->width = (pane->width == DIFF_WIDTH_BEFORE ? 0 : frame->total.after) +
                   (pane->width == DIFF_WIDTH_AFTER ? 0 : frame->total.before);
}

/* Around one function, frames are merged as the table's rows are. */
static void add_next(struct pane *pane, struct strand strand) {
    const struct nodes *nodes = pane->nodes;
    const struct node *node = &nodes->list.items[strand.node];
    *VECTOR_PUSH(pane->next) = strand;
    *VECTOR_PUSH(pane->next_keys) = pane->kind >= PANE_CALLERS
                                        ? nodes->function_keys.items[node->function]
                                        : nodes->frame_keys[node->frame];
}

static int compare_children(const void *left, const void *right, void *context) {
    const struct merged *a = left, *b = right;
    const struct pane *pane = context;
    int order = pane->sorts_by_total ? weight_compare(b->width, a->width) : 0;
    if (order || pane->kind < PANE_CALLERS)
        return order ? order : (a->key > b->key) - (a->key < b->key);
    return span_compare(names_get(&pane->nodes->keys, a->key),
                        names_get(&pane->nodes->keys, b->key));
}

/* Deals the next strands out to a child for each of their keys, and returns how many those are. */
static uint32_t deal_strands(struct pane *pane, struct merged *frame) {
    const uint32_t *keys = pane->next_keys.items;
    uint32_t count = 0;
    for (size_t i = 0; i < pane->next.count; i++)
        if (!pane->slots[keys[i]])
            pane->slots[keys[i]] = ++count;
    struct merged *children = arena_alloc(&pane->memory, (count + 1) * sizeof *children);
    frame->children = memset(children, 0, count * sizeof *children);
    for (size_t i = 0; i < pane->next.count; i++)
        children[pane->slots[keys[i]] - 1].strand_count++;
    for (size_t i = 0; i < pane->next.count; i++) {
        struct merged *child = &children[pane->slots[keys[i]] - 1];
        if (!child->strands) {
            child->strands =
                arena_alloc(&pane->memory, child->strand_count * sizeof(struct strand));
            child->strand_count = 0;
            child->key = keys[i];
        }
        child->strands[child->strand_count++] = pane->next.items[i];
    }
    pane->next.count = pane->next_keys.count = 0;
    return count;
}

static void make_children(struct pane *pane, struct merged *frame) {
    uint32_t own = pane_node(pane, frame)->frame;
    bool is_mark = own != NO_ID && !pane_climbs(pane) &&
                   profile_frame(pane->nodes->profile, own)->kind == FRAME_WAKER_MARK;
    for (uint32_t i = 0, count = deal_strands(pane, frame); i < count; i++) {
        struct merged child = frame->children[i];
        pane->slots[child.key] = 0;
        child.parent = frame;
        child.depth = frame->depth + 1;
        child.is_waker = frame->is_waker || is_mark;
        weigh(pane, &child);
        if (child.width)
            frame->children[frame->child_count++] = child;
    }
    qsort_r(frame->children, frame->child_count, sizeof *frame->children, compare_children, pane);
    frame->is_open = true;
}

void pane_open(struct pane *pane, struct merged *frame) {
    if (frame->is_open)
        return;
    const struct node *list = pane->nodes->list.items;
    for (uint32_t i = 0; i < frame->strand_count; i++) {
        prefetch(&list[frame->strands[MIN(i + AHEAD, frame->strand_count - 1)].node]);
        struct strand strand = frame->strands[i];
        if (!pane_climbs(pane))
            for (uint32_t at = strand.node + 1; at < list[strand.node].end; at = list[at].end)
                add_next(pane, strand_of(pane->nodes, at));
        else if ((strand.node = list[strand.node].parent))
            add_next(pane, strand);
    }
    make_children(pane, frame);
}

static void start_root(struct pane *pane, const struct strand *strands, size_t count) {
    size_t size = count * sizeof *strands;
    pane->root = (struct merged){.strands = memcpy(arena_alloc(&pane->memory, size), strands, size),
                                 .strand_count = (uint32_t)count,
                                 .key = NO_ID};
    pane->zoom = &pane->root;
    pane->slots = xcalloc(names_count(&pane->nodes->keys), sizeof *pane->slots);
    weigh(pane, &pane->root);
}

void pane_start(struct pane *pane) {
    start_root(pane, (struct strand[]){strand_of(pane->nodes, 0)}, 1);
}

void pane_start_reversed(struct pane *pane, const struct merged *within) {
    start_root(pane, within->strands, within->strand_count);
    for (uint32_t i = 0; i < pane->root.strand_count; i++) {
        struct strand *own = &pane->root.strands[i];
        own->node = own->start = 0;
        for (uint32_t stack = own->first_stack; stack < own->end_stack; stack++) {
            prefetch(&pane->nodes->list
                          .items[pane->nodes->leaves[MIN(stack + AHEAD, own->end_stack - 1)]]);
            uint32_t leaf = pane->nodes->leaves[stack];
            add_next(pane, (struct strand){leaf, leaf, stack, stack + 1});
        }
    }
    make_children(pane, &pane->root);
}

/* A stack counts once for the function, and once for each of its neighbours. */
bool pane_start_at(struct pane *pane, struct span name) {
    const struct nodes *nodes = pane->nodes;
    const struct node *list = nodes->list.items;
    size_t functions = nodes->functions.list.count;
    bool *is_chosen = xcalloc(functions, sizeof *is_chosen), climbs = pane_climbs(pane);
    uint32_t *counted = xcalloc(functions, sizeof *counted), covered = 0;
    for (uint32_t i = 0; i < functions; i++)
        is_chosen[i] = span_equal(nodes_function(nodes, i)->name, name);
    VECTOR(struct strand) outermost = {0};
    for (uint32_t at = 1; at < nodes->list.count; at++) {
        uint32_t parent = list[at].parent, neighbour = climbs ? parent : at;
        if (is_chosen[list[at].function] && at >= covered) {
            *VECTOR_PUSH(outermost) = strand_of(nodes, at);
            covered = list[at].end;
        }
        if (!parent || !is_chosen[list[climbs ? at : parent].function] ||
            at < counted[list[neighbour].function])
            continue;
        counted[list[neighbour].function] = list[at].end;
        add_next(pane, (struct strand){neighbour, at, list[at].first_stack, list[at].end_stack});
    }
    start_root(pane, VECTOR_RESERVE(outermost, 0), outermost.count);
    make_children(pane, &pane->root);
    free(outermost.items);
    free(counted);
    free(is_chosen);
    return outermost.count;
}

void pane_deinit(struct pane *pane) {
    arena_deinit(&pane->memory);
    free(pane->next.items);
    free(pane->next_keys.items);
    free(pane->slots);
    *pane = (struct pane){0};
}

struct merged *pane_widest_child(struct pane *pane, struct merged *frame) {
    pane_open(pane, frame);
    struct merged *widest = NULL;
    for (uint32_t i = 0; i < frame->child_count; i++)
        if (!widest || frame->children[i].width > widest->width)
            widest = &frame->children[i];
    return widest;
}

static void add_function_self(struct sides *self, const struct pane *pane,
                              const struct merged *root) {
    const struct nodes *nodes = pane->nodes;
    const struct node *list = nodes->list.items;
    const uint32_t *names = nodes->functions.name_ids;
    for (const struct strand *at = root->strands; at < root->strands + root->strand_count; at++)
        for (uint32_t stack = at->first_stack; stack < at->end_stack; stack++)
            if (names[list[nodes->leaves[stack]].frame] == names[list[at->node].frame])
                offsets_add(self, &nodes->offsets, stack, stack + 1);
}

struct sides pane_self(const struct pane *pane, const struct merged *frame) {
    const struct node *list = pane->nodes->list.items;
    struct sides self = {0}, below = {0};
    if (!frame->parent && pane->kind >= PANE_CALLERS)
        add_function_self(&self, pane, frame);
    if (!frame->parent || pane_climbs(pane))
        return pane->kind == PANE_REVERSED && frame->depth == 1 ? frame->total : self;
    for (uint32_t i = 0; i < frame->strand_count; i++) {
        uint32_t node = frame->strands[i].node;
        for (uint32_t at = node + 1; at < list[node].end; at = list[at].end)
            offsets_add(&below, &pane->nodes->offsets, list[at].first_stack, list[at].end_stack);
    }
    return (struct sides){frame->total.after - below.after, frame->total.before - below.before};
}

weight_t pane_waiting(const struct pane *pane, const struct merged *frame) {
    struct sides sum = {0};
    for (uint32_t i = 0; i < frame->strand_count && pane->nodes->waits.after; i++)
        offsets_add(&sum, &pane->nodes->waits, frame->strands[i].first_stack,
                    frame->strands[i].end_stack);
    return sum.after;
}

static bool has_line(struct span lines, struct span line) {
    while (lines.size)
        if (span_equal(span_cut(&lines, '\n'), line))
            return true;
    return false;
}

struct merged *pane_follow(struct pane *pane, struct span path, struct span hidden) {
    struct merged *frame = &pane->root;
    while (path.size) {
        uint32_t key = names_find(&pane->nodes->keys, span_cut(&path, '\n')), at = 0;
        if (has_line(hidden, span_cut(&path, '\n')))
            continue;
        pane_open(pane, frame);
        while (at < frame->child_count && frame->children[at].key != key)
            at++;
        if (at == frame->child_count)
            break;
        frame = &frame->children[at];
    }
    return frame;
}

bool *pane_find_endings(const struct nodes *nodes, struct span path, struct span hidden) {
    id_list keys = {0};
    while (path.size) {
        uint32_t key = names_find(&nodes->keys, span_cut(&path, '\n'));
        if (!has_line(hidden, span_cut(&path, '\n')))
            *VECTOR_PUSH(keys) = key;
    }
    const struct node *list = nodes->list.items;
    bool *ends_so = xcalloc(nodes->profile->stacks.count, sizeof *ends_so);
    for (size_t stack = 0; stack < nodes->profile->stacks.count; stack++) {
        uint32_t node = nodes->leaves[stack], at = 0;
        for (; at < keys.count && node && nodes->frame_keys[list[node].frame] == keys.items[at];
             at++)
            node = list[node].parent;
        ends_so[stack] = at == keys.count;
    }
    free(keys.items);
    return ends_so;
}

void pane_set_path(const struct pane *pane, const struct merged *frame, struct buffer *path) {
    uint32_t depth = frame->depth;
    struct span *lines = xcalloc(depth, 2 * sizeof *lines);
    for (; frame->parent; frame = frame->parent) {
        struct span *own = lines + (size_t)2 * (frame->depth - 1);
        own[0] = names_get(&pane->nodes->keys, frame->key);
        own[1] = nodes_function(pane->nodes, pane_node(pane, frame)->function)->name;
    }
    path->size = 0;
    for (size_t i = 0; i < (size_t)2 * depth; i++) {
        buffer_add(path, lines[i]);
        buffer_add_char(path, '\n');
    }
    free(lines);
}

bool merged_is_within(const struct merged *frame, const struct merged *ancestor) {
    while (frame && frame->depth > ancestor->depth)
        frame = frame->parent;
    return frame == ancestor;
}
