/* --fail-total: whether the total grew too much, and the sentences that say so and why. */
#pragma once

#include "diff/comparison.h"
#include "diff/culprits.h"
#include "lib/report/table.h"

/* Adds the outcome to the table's summary and facts, and returns whether the check failed. */
bool total_check(struct table *table, const struct comparison *comparison, double percent,
                 bool is_focused);

/* Appends the change in the total, as in `+144 ms (+83.7%)`. */
void total_format_change(struct buffer *out, const struct comparison *comparison);

/* Adds a sentence for each culprit. */
void total_name_culprits(struct table *table, const struct study *study,
                         const struct culprits *culprits);

/* Appends a culprit's path as folded text. For people, the middle of a long one is left out. */
void total_format_path(struct buffer *out, const struct functions *functions,
                       const struct culprit *culprit, bool for_people);
