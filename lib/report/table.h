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

enum fact_kind { FACT_TEXT, FACT_NUMBER, FACT_FLAG };

/* A member of the JSON object, beside the warnings and the rows. */
struct table_fact {
    const char *key;
    enum fact_kind kind;
    struct span text; /* The text, or the number's digits. */
    bool flag;
};

/* All zeros is an empty table. */
struct table {
    VECTOR(struct table_column) columns;
    VECTOR(struct span) cells; /* Row after row. */
    const char *rows_key;      /* In JSON. NULL is "functions". */
    VECTOR(struct span) summary;
    size_t first_sentence_with_names; /* In the summary, or 0. Markdown escapes more of those. */
    VECTOR(struct span) warnings;
    VECTOR(struct table_fact) facts;
    struct buffer scratch;
    struct arena text;
};

void table_deinit(struct table *table);

/* All columns come before the first cell. Their texts are borrowed. */
void table_add_columns(struct table *table, const struct table_column *columns, size_t count);

/* Makes a text that lasts as long as the table. */
const char *table_text(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each adds the next cell. */
void table_add_text(struct table *table, struct span text);
void table_add_weight(struct table *table, weight_t weight);
void table_add_percent(struct table *table, double percent);

/* Each adds a fact about the whole table, which only JSON shows. KEY is borrowed. */
void table_add_text_fact(struct table *table, const char *key, const char *text);
void table_add_weight_fact(struct table *table, const char *key, weight_t weight);
void table_add_number_fact(struct table *table, const char *key, double number, int decimals);
void table_add_flag_fact(struct table *table, const char *key, bool flag);

/* Each adds a sentence above the table. Only text and Markdown show the summary. */
void table_summarise(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_warn(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends TEXT so that Markdown shows it as it is, and makes no link or mention of a name. */
void markdown_add(struct buffer *out, struct span text, bool is_name);

/* With TSV the warnings become notes. */
void table_write(const struct table *table, enum table_format format, struct buffer *out,
                 struct messages *messages);
