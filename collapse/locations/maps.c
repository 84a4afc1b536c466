/*
 * The mappings form a treap: a search tree by address that is also a heap by a random priority,
 * which keeps it shallow. Nodes count their owners, and a shared one is copied before it changes.
 */
#include "collapse/locations/maps.h"

#include <stdlib.h>

struct map_node {
    struct mapping mapping;
    struct map_node *lower;
    struct map_node *higher;
    uint32_t priority;
    uint32_t owners;
};

static struct map_node *share(struct map_node *node) {
    if (node)
        node->owners++;
    return node;
}

static void release(struct map_node *node) {
    VECTOR(struct map_node *) pending = {0};
    while (node || pending.count) {
        node = node ? node : pending.items[--pending.count];
        if (--node->owners) {
            node = NULL;
            continue;
        }
        struct map_node *lower = node->lower;
        if (node->higher)
            *VECTOR_PUSH(pending) = node->higher;
        free(node);
        node = lower;
    }
    free(pending.items);
}

/* Trades the caller's share of a node for an equal node that only the caller owns. */
static struct map_node *make_own(struct map_node *node) {
    if (node->owners == 1)
        return node;
    struct map_node *copy = memcpy(xmalloc(sizeof *copy), node, sizeof *copy);
    node->owners--;
    copy->owners = 1;
    share(copy->lower);
    share(copy->higher);
    return copy;
}

/* Takes a tree apart into the mappings that start below ADDRESS and the others. */
static void split(struct map_node *tree, uint64_t address, struct map_node **below,
                  struct map_node **others) {
    while (tree) {
        tree = make_own(tree);
        if (tree->mapping.start < address) {
            *below = tree;
            below = &tree->higher;
            tree = tree->higher;
        } else {
            *others = tree;
            others = &tree->lower;
            tree = tree->lower;
        }
    }
    *below = *others = NULL;
}

/* Makes one tree of two. All of LOW lies below all of HIGH. */
static struct map_node *join(struct map_node *low, struct map_node *high) {
    struct map_node *root, **link = &root;
    while (low && high) {
        if (low->priority > high->priority) {
            *link = low = make_own(low);
            link = &low->higher;
            low = low->higher;
        } else {
            *link = high = make_own(high);
            link = &high->lower;
            high = high->lower;
        }
    }
    *link = low ? low : high;
    return root;
}

/* MAPPING lies above the whole tree. One that is empty or has no module is left out. */
static struct map_node *append(struct map_node *tree, struct mapping mapping) {
    if (!mapping.module || mapping.start >= mapping.end)
        return tree;
    struct map_node *node = xmalloc(sizeof *node);
    *node = (struct map_node){.mapping = mapping,
                              .priority = hash_bytes(&mapping.start, sizeof mapping.start),
                              .owners = 1};
    return join(tree, node);
}

void maps_deinit(struct maps *maps) {
    release(maps->root);
    maps->root = NULL;
}

struct maps maps_copy(const struct maps *maps) {
    return (struct maps){.root = share(maps->root)};
}

bool maps_add(struct maps *maps, struct mapping mapping) {
    if (mapping.end <= mapping.start)
        return false;
    /* The old mappings at the new one's two ends keep what lies outside it. */
    const struct mapping *first = maps_find(maps, mapping.start);
    const struct mapping *last = maps_find(maps, mapping.end - 1);
    struct mapping head = first ? *first : mapping, tail = last ? *last : mapping;
    head.end = mapping.start;
    tail.start = mapping.end;

    struct map_node *below, *rest, *replaced, *above;
    split(maps->root, head.start, &below, &rest);
    split(rest, mapping.end, &replaced, &above);
    bool overlapped = replaced != NULL;
    release(replaced);
    maps->root = join(append(append(append(below, head), mapping), tail), above);
    return overlapped;
}

const struct mapping *maps_find(const struct maps *maps, uint64_t address) {
    const struct map_node *node = maps->root;
    while (node && (address < node->mapping.start || address >= node->mapping.end))
        node = address < node->mapping.start ? node->lower : node->higher;
    return node ? &node->mapping : NULL;
}
