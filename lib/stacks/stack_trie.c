/*
 * A node is the position of a token among the words. Each distinct stack adds one segment: the node
 * that it branches from, its tokens from there on, and its id. So a node's first child is just
 * the next word, and only the others are in the index. The last token of a stack has no callee, and
 * so no child. The root is the first word of the first segment.
 */
#include "lib/stacks/stack_trie.h"

#include <stdlib.h>

#include "lib/base/sort.h"
#include "lib/stacks/stack_order.h"

enum { ROOT = 0 };

void stack_trie_deinit(struct stack_trie *trie) {
    free(trie->words.items);
    index_deinit(&trie->branches);
    free(trie->path.items);
}

static uint32_t branch_hash(uint32_t parent, uint32_t token) {
    return (uint32_t)((parent * HASH_MULTIPLIER + token) * HASH_MULTIPLIER >> 32);
}

static inline uint32_t find_child(const struct stack_trie *trie, uint32_t parent, uint32_t token) {
    const uint32_t *words = trie->words.items;
    if (words[parent + 1] == token)
        return parent + 1;
    uint32_t hash = branch_hash(parent, token), child;
    size_t step = 0;
    do
        child = index_next(&trie->branches, hash, &step);
    while (child != NO_ID && (words[child - 1] != parent || words[child] != token));
    return child;
}

static uint32_t token_of(const struct stack_delta *stack, uint32_t at) {
    return stack_token(stack->own[at - stack->shared], at + 1 < stack->depth);
}

/* Adds the stack's frames from the depth FROM on. */
static void add_segment(struct stack_trie *trie, const struct stack_delta *stack, uint32_t from) {
    uint32_t *path = trie->path.items, node = (uint32_t)trie->words.count;
    const uint32_t *own = stack->own + (from - stack->shared), count = stack->depth - from;
    trie->words.count += count + 2;
    uint32_t *words = VECTOR_RESERVE(trie->words, trie->words.count);
    index_add(&trie->branches, branch_hash(path[from], token_of(stack, from)), node + 1);
    words[node] = path[from];
    for (uint32_t i = 0; i < count; i++) {
        path[from + 1 + i] = node + 1 + i;
        words[node + 1 + i] = stack_token(own[i], i + 1 < count);
    }
    words[node + 1 + count] = stack->id;
}

uint32_t stack_trie_add(struct stack_trie *trie, const struct stack_delta *stack) {
    uint32_t *path = VECTOR_RESERVE(trie->path, stack->depth + 1);
    path[0] = ROOT;
    uint32_t node = path[stack->shared];
    for (uint32_t at = stack->shared; at < stack->depth; path[++at] = node) {
        node = trie->words.count ? find_child(trie, node, token_of(stack, at)) : NO_ID;
        if (node == NO_ID) {
            add_segment(trie, stack, at);
            return stack->id;
        }
    }
    return trie->words.items[node + 1];
}

/* The first node of a segment, to be sorted by its parent and then by its rank. */
struct branch {
    uint64_t key;
    uint32_t node;
};

typedef VECTOR(struct branch) branch_list;

static uint32_t parent_of(const struct branch *branch) {
    return (uint32_t)(branch->key >> 32);
}

static uint32_t next_segment(const uint32_t *words, uint32_t segment) {
    while (token_has_callee(words[++segment]))
        continue;
    return segment + 2;
}

/*
 * Lists all segments but the first, and then an end mark. The first word of each segment becomes
 * the position in that list at which its own branches start.
 */
static void list_branches(struct stack_trie *trie, const uint32_t *ranks, branch_list *branches) {
    uint32_t *words = trie->words.items;
    id_list segments = {0};
    VECTOR_RESERVE(*branches, trie->branches.count);
    index_deinit(&trie->branches);
    for (uint32_t at = next_segment(words, 0); at < trie->words.count;
         at = next_segment(words, at)) {
        *VECTOR_PUSH(segments) = at;
        *VECTOR_PUSH(*branches) = (struct branch){
            .key = (uint64_t)words[at] << 32 | token_rank(ranks, words[at + 1]), .node = at + 1};
    }
    sort_by_key(branches->items, branches->count, sizeof *branches->items);
    *VECTOR_PUSH(*branches) = (struct branch){.key = UINT64_MAX};
    for (uint32_t i = 0, position = 0; i < segments.count; i++) {
        while (parent_of(&branches->items[position]) < segments.items[i])
            position++;
        words[segments.items[i]] = position;
    }
    free(segments.items);
}

/* A node whose subtree is still to be written. */
struct visit {
    uint32_t node;
    uint32_t depth;       /* Of its token in a stack. */
    uint32_t next_branch; /* The first that is from this node or a later one. */
};

struct walk {
    const uint32_t *words;
    const uint32_t *ranks;
    branch_list branches;
    VECTOR(struct visit) pending; /* The last comes first. */
};

/* PARENT's depth is that of its children. They are pushed in falling order of rank. */
static void push_children(struct walk *walk, struct visit parent) {
    const struct branch *branches = walk->branches.items;
    uint32_t end = parent.next_branch;
    while (parent_of(&branches[end]) == parent.node)
        end++;
    struct visit first_child = {.node = parent.node + 1, .depth = parent.depth, .next_branch = end};
    uint32_t first_rank = token_rank(walk->ranks, walk->words[first_child.node]);
    size_t count = walk->pending.count + (end - parent.next_branch) + 1;
    struct visit *next = VECTOR_RESERVE(walk->pending, count) + walk->pending.count;
    struct visit *first_slot = next;
    for (uint32_t at = end; at-- > parent.next_branch; next++) {
        bool comes_after = (uint32_t)branches[at].key > first_rank;
        first_slot += comes_after;
        prefetch(walk->words + branches[at].node);
        /* Those that sort before the first child move up by one, to leave room for it. */
        next[!comes_after] =
            (struct visit){.node = branches[at].node, .depth = parent.depth, .next_branch = NO_ID};
    }
    *first_slot = first_child;
    walk->pending.count = count;
}

/* Appends the frames from AT's node on to FRAMES, and moves AT to a fork or to the stack's end. */
static bool walk_to_fork(const struct walk *walk, struct visit *at, uint32_t *frames) {
    uint32_t fork = parent_of(&walk->branches.items[at->next_branch]);
    const uint32_t *tokens = walk->words + at->node;
    uint32_t count = 0, most = fork - at->node;
    do
        frames[at->depth + count] = token_frame(tokens[count]);
    while (count++ < most && token_has_callee(tokens[count - 1]));
    at->node += count - 1;
    at->depth += count;
    return at->node == fork;
}

void stack_trie_write(struct stack_trie *trie, const uint32_t *ranks, struct stack_list *list) {
    if (!trie->words.count)
        return;
    struct walk walk = {.words = trie->words.items, .ranks = ranks};
    VECTOR_RESERVE(*list, trie->branches.count);
    struct stack current = stack_create();
    list_branches(trie, ranks, &walk.branches);
    push_children(&walk, (struct visit){.node = ROOT});
    for (uint32_t shared = 0; walk.pending.count;) {
        struct visit at = walk.pending.items[--walk.pending.count];
        if (at.next_branch == NO_ID)
            at.next_branch = walk.words[at.node - 1];
        shared = MIN(shared, at.depth);
        if (walk_to_fork(&walk, &at, current.frames)) {
            push_children(&walk, at);
            continue;
        }
        size_t size = (at.depth - shared) * sizeof *current.frames;
        *VECTOR_PUSH(*list) = (struct stack_delta){
            .own = memcpy(arena_alloc(&list->frames, size), current.frames + shared, size),
            .shared = shared,
            .depth = at.depth,
            .id = walk.words[at.node + 1]};
        shared = at.depth;
    }

    stack_destroy(&current);
    free(walk.branches.items);
    free(walk.pending.items);
}
