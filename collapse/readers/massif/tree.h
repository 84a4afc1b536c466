/* The tree of a detailed snapshot. Its root is the allocator, and a node's children are its
 * callers. */
#pragma once

#include "collapse/heap/heap.h"
#include "collapse/heap/sites.h"

/* A line such as `n2: 4096 0x10910D: parse (server.c:4)`. */
struct massif_node {
    uint64_t children;
    uint64_t bytes;
    struct span text;
};

bool massif_node_parse(struct span line, struct massif_node *node);

struct massif_call {
    uint64_t address; /* 0 for a placeholder. */
    uint32_t location;
    uint32_t inlined_location;
};

struct massif_open_node {
    uint64_t children; /* Those that are still to come. */
    uint64_t bytes;    /* Those that no child has taken. */
    uint32_t call;
};

/* Set the first two members and zero the rest. */
struct massif_tree {
    struct locations *locations;
    struct heap *heap;
    struct heap_sites sites;
    struct names texts;
    VECTOR(struct massif_call) calls;     /* By text. */
    VECTOR(struct massif_open_node) path; /* From the root. It is empty between trees. */
    id_list stack;
};

void massif_tree_deinit(struct massif_tree *tree);

/* Whether the node can be the next of a tree that has begun. */
bool massif_tree_fits(const struct massif_tree *tree, const struct massif_node *node);

/* Each stack goes to the heap's snapshot as soon as it is complete. */
MUST_CHECK struct error *massif_tree_add(struct massif_tree *tree, const struct massif_node *node);

/* Ends a tree early. The bytes whose callers are missing stand under a placeholder. */
MUST_CHECK struct error *massif_tree_cut(struct massif_tree *tree);
