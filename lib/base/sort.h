/*
 * A stable sort by a numeric key. On long lists it beats qsort, which calls a function for each
 * comparison.
 */
#pragma once

#include <stddef.h>

/* Each item starts with its key, a uint64_t. */
void sort_by_key(void *items, size_t count, size_t item_size);
