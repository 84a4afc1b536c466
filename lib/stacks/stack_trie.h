/*
 * Merges and sorts stacks that come as in a log. A stack's shared frames cost nothing, as its way
 * through the trie starts where it leaves that of the stack before.
 */
#pragma once

#include "lib/stacks/stack.h"

/* All zeros is an empty trie. */
struct stack_trie {
    id_list words;
    struct index branches;
    id_list path; /* The nodes of the last stack, from the root on. */
};

void stack_trie_deinit(struct stack_trie *trie);

/*
 * STACK is a difference from the one that was added last, as in a log. Returns the id of the first
 * equal stack, which is its own if it is new.
 */
uint32_t stack_trie_add(struct stack_trie *trie, const struct stack_delta *stack);

/* Appends each distinct stack to LIST, in the order of token_rank. Nothing may be added after. */
void stack_trie_write(struct stack_trie *trie, const uint32_t *ranks, struct stack_list *list);
