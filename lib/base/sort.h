/* A stable sort by a number, for lists too long for qsort's calls to be cheap. */
#pragma once

#include <stddef.h>

/* Each item starts with its key, a uint64_t. */
void sort_by_key(void *items, size_t count, size_t item_size);
