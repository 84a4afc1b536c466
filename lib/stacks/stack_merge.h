/*
 * The one way in which equal stacks are merged. Each worker sorts a part of a log in a trie, and
 * the sorted parts are then joined. Neither step looks at the frames that a stack shares.
 */
#pragma once

#include "lib/stacks/stack_log.h"

/*
 * Empties LOG, and fills the empty LIST with each of its distinct stacks, in the order of
 * token_rank. Their ids are their positions. Returns the new id for each old one, or NO_ID if no
 * stack had it. The caller frees that array.
 */
uint32_t *stack_merge(struct stack_log *log, const uint32_t *ranks, unsigned workers,
                      struct stack_list *list);
