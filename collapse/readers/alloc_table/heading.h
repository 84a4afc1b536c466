/* The row that names a table's columns, and the cutting of other rows by it. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/span.h"

enum table_column {
    TABLE_TIME,
    TABLE_SIZE,
    TABLE_POINTER,
    TABLE_SYMBOLS,
    /* A table may lack these. */
    TABLE_THREAD,
    TABLE_TYPE,
    TABLE_HOST,
    TABLE_COLUMNS,
};

struct table_heading {
    char separator;
    size_t width;
    size_t positions[TABLE_COLUMNS]; /* From 1, or 0 for a column that is missing. */
    const char *repeated;            /* The name of a column that stands twice. */
};

struct table_row {
    struct span cells[TABLE_COLUMNS];
    bool is_quoted[TABLE_COLUMNS];
    size_t width; /* Up to its last cell that is not empty. */
};

const char *table_column_name(enum table_column column);

/* Whether LINE names enough of the columns to be meant as the heading. */
bool table_heading_parse(struct span line, struct table_heading *heading);

/* Fails if a column that is needed is missing or stands twice. */
MUST_CHECK struct error *table_heading_check(const struct table_heading *heading);

struct table_row table_heading_cut(const struct table_heading *heading, struct span line);
