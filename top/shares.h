/* The columns that every table of foldtop starts with: Self and Children, for each value. */
#pragma once

#include "lib/profile/profile.h"
#include "lib/report/table.h"

struct shares_style {
    const struct profile *profile;
    bool shows_amounts; /* To people. TSV and JSON always have the exact weights. */
};

/* The share of a weight in the main column. */
static inline double shares_percent(const struct shares_style *style, weight_t weight) {
    return weight_percent(weight, profile_total(style->profile, MAIN_COLUMN));
}

/* Gives the table its first columns, and a row its first cells. The weights are by column. */
void shares_add_columns(struct table *table, const struct shares_style *style);
void shares_add(struct table *table, const struct shares_style *style, const weight_t *self,
                const weight_t *total);

/* KEY for a column, which is `KEY:EVENT` if there are several. It lasts as long as the table. */
const char *shares_key(struct table *table, const struct profile *profile, size_t column,
                       const char *key);
