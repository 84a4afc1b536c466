/* A table with a few sentences around it, in each of the forms that --to names. */
#pragma once

#include "lib/base/arena.h"
#include "lib/io/messages.h"
#include "lib/profile/weight.h"

enum table_format { TABLE_TEXT, TABLE_TSV, TABLE_JSON, TABLE_MARKDOWN };

/* NULL after the last. */
const char *table_format_name(size_t format);

enum cell_kind {
    CELL_NUMBER,
    CELL_PERCENT,
    CELL_CHANGE, /* Percentage points, with a sign for people. */
    CELL_WORD,
    CELL_SPACE, /* `k`, which people see as `[k]`. */
    CELL_NAME,
};

struct table_column {
    const char *key;     /* For TSV and JSON. */
    const char *heading; /* For text and Markdown, which leave out a column that has none. */
    enum cell_kind kind;
};

/* Set the columns and zero the rest. */
struct table {
    const struct table_column *columns;
    size_t column_count;
    VECTOR(struct span) cells; /* Row after row. */
    VECTOR(struct span) summary;
    VECTOR(struct span) warnings;
    struct buffer facts; /* Members of the JSON object, each followed by a comma. */
    struct buffer scratch;
    struct arena text;
};

void table_deinit(struct table *table);

/* Each adds the next cell. */
void table_add_text(struct table *table, struct span text);
void table_add_weight(struct table *table, weight_t weight);
void table_add_percent(struct table *table, double percent);

/* Sentences, which TSV has no room for. */
void table_summarise(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_warn(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* With TSV the warnings become notes. */
void table_write(const struct table *table, enum table_format format, struct buffer *out,
                 struct messages *messages);
