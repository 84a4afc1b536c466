/* Sorts a log on all workers: each puts a part of it in a trie, and the sorted parts are merged. */
#pragma once

#include "lib/stack_log/log_merge.h"
#include "lib/stack_log/stack_trie.h"

struct log_order {
    const uint32_t *ranks; /* As for token_rank. */
    /* Adds other stacks to a trie in place of those of PART. It may be NULL, and any thread calls
     * it. */
    void (*translate)(void *context, struct stack_log_reader part, struct stack_trie *trie);
    void *context;
    unsigned workers;
};

/*
 * Takes over LOG. SORTED then gives each distinct stack once, in order. That last merge is left to
 * the caller, as it has only one thread, and can go on beside other work.
 */
void log_sort(struct stack_log *log, const struct log_order *order, struct log_merge *sorted);
