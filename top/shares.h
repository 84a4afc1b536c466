/* The columns that every table of foldtop starts with: Self and Children, as shares and amounts. */
#pragma once

#include "lib/report/table.h"

enum { SHARE_COLUMNS = 4 };

struct shares_style {
    weight_t whole;
    bool shows_amounts; /* To people. TSV and JSON always have the exact weights. */
    char *unit;         /* NULL if it is not known. */
};

/* Fills in the first SHARE_COLUMNS of COLUMNS, and adds a row's first cells. */
void shares_set_columns(struct table_column *columns, const struct shares_style *style);
void shares_add(struct table *table, const struct shares_style *style, weight_t self,
                weight_t total);

/* Appends `1.5 MiB`, or the bare number if UNIT is NULL. */
void shares_format_amount(struct buffer *out, char *unit, weight_t weight);
