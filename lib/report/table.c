#include "lib/report/table.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/utf8.h"
#include "lib/report/json.h"

const char *table_format_name(size_t format) {
    return (const char *[]){"text", "tsv", "json", "markdown", NULL}[format];
}

void table_add_columns(struct table *table, const struct table_column *columns, size_t count) {
    for (size_t i = 0; i < count; i++)
        *VECTOR_PUSH(table->columns) = columns[i];
}

const char *table_text(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    const char *kept = arena_copy(&table->text, text, strlen(text));
    free(text);
    return kept;
}

void table_deinit(struct table *table) {
    free(table->columns.items);
    free(table->cells.items);
    free(table->summary.items);
    free(table->warnings.items);
    free(table->facts.items);
    buffer_deinit(&table->scratch);
    arena_deinit(&table->text);
}

static struct span keep(struct table *table, struct span text) {
    return (struct span){arena_copy(&table->text, text.data, text.size), text.size};
}

void table_add_text(struct table *table, struct span text) {
    *VECTOR_PUSH(table->cells) = keep(table, text);
}

void table_add_weight(struct table *table, weight_t weight) {
    table->scratch.size = 0;
    weight_format(&table->scratch, weight);
    table_add_text(table, buffer_span(&table->scratch));
}

void table_add_percent(struct table *table, double percent) {
    table->scratch.size = 0;
    buffer_printf(&table->scratch, "%.2f", fabs(percent) < 0.005 ? 0 : percent);
    table_add_text(table, buffer_span(&table->scratch));
}

static void add_fact(struct table *table, const char *key, enum fact_kind kind, struct span text) {
    *VECTOR_PUSH(table->facts) =
        (struct table_fact){.key = key, .kind = kind, .text = keep(table, text)};
}

void table_add_text_fact(struct table *table, const char *key, const char *text) {
    add_fact(table, key, FACT_TEXT, span_of(text));
}

void table_add_weight_fact(struct table *table, const char *key, weight_t weight) {
    table->scratch.size = 0;
    weight_format(&table->scratch, weight);
    add_fact(table, key, FACT_NUMBER, buffer_span(&table->scratch));
}

void table_add_number_fact(struct table *table, const char *key, double number, int decimals) {
    table->scratch.size = 0;
    buffer_printf(&table->scratch, "%.*f", decimals, number);
    add_fact(table, key, FACT_NUMBER, buffer_span(&table->scratch));
}

void table_add_flag_fact(struct table *table, const char *key, bool flag) {
    *VECTOR_PUSH(table->facts) = (struct table_fact){.key = key, .kind = FACT_FLAG, .flag = flag};
}

PRINTF_LIKE(2, 0)
static struct span keep_sentence(struct table *table, const char *format, va_list arguments) {
    char *text = xvasprintf(format, arguments);
    struct span kept = keep(table, span_of(text));
    free(text);
    return kept;
}

void table_summarise(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *VECTOR_PUSH(table->summary) = keep_sentence(table, format, arguments);
    va_end(arguments);
}

void table_warn(struct table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *VECTOR_PUSH(table->warnings) = keep_sentence(table, format, arguments);
    va_end(arguments);
}

/*
 * Whether a spreadsheet would take TEXT for a formula or for the start of a quoted cell. A leading
 * apostrophe counts too, so that removing one always gives the name back.
 */
static bool needs_apostrophe(struct span text) {
    while (span_eat(&text, SPAN(" ")))
        continue;
    return text.size && span_find(SPAN("=+-@\"'"), text.data[0]);
}

static void format_tsv(const struct table *table, struct buffer *out) {
    size_t columns = table->columns.count;
    for (size_t i = 0; columns && i < columns + table->cells.count; i++) {
        struct span cell =
            i < columns ? span_of(table->columns.items[i].key) : table->cells.items[i - columns];
        if (table->columns.items[i % columns].kind > CELL_CHANGE && needs_apostrophe(cell))
            buffer_add_char(out, '\'');
        utf8_add_printable(out, cell);
        buffer_add_char(out, i % columns + 1 < columns ? '\t' : '\n');
    }
}

static void add_json_fact(struct json_writer *json, const struct table_fact *fact) {
    json_add_key(json, fact->key);
    if (fact->kind == FACT_TEXT)
        json_add_string(json, fact->text);
    else if (fact->kind == FACT_NUMBER)
        json_add_digits(json, fact->text);
    else
        json_add_bool(json, fact->flag);
}

/* Each row has a line of its own, so that tools such as grep can pick it out. */
static void add_json_row(struct json_writer *json, const struct table *table,
                         const struct span *cells) {
    json_open_object(json);
    json_break_before_bracket(json);
    for (size_t column = 0; column < table->columns.count; column++) {
        json_add_key(json, table->columns.items[column].key);
        if (table->columns.items[column].kind <= CELL_CHANGE)
            json_add_digits(json, cells[column].size ? cells[column] : SPAN("null"));
        else
            json_add_string(json, cells[column]);
    }
    json_close_object(json);
}

static void format_json(const struct table *table, struct buffer *out) {
    struct json_writer json;
    json_init(&json, out);
    json_open_object(&json);
    for (size_t i = 0; i < table->facts.count; i++)
        add_json_fact(&json, &table->facts.items[i]);
    json_add_key(&json, "warnings");
    json_open_array(&json);
    for (size_t i = 0; i < table->warnings.count; i++)
        json_add_string(&json, table->warnings.items[i]);
    json_close_array(&json);
    json_add_key(&json, table->rows_key ? table->rows_key : "functions");
    json_open_array(&json);
    for (size_t i = 0; i < table->cells.count; i += table->columns.count)
        add_json_row(&json, table, &table->cells.items[i]);
    json_close_array(&json);
    json_break_before_bracket(&json);
    json_close_object(&json);
    json_deinit(&json);
    buffer_add_char(out, '\n');
}

/* A backslash makes any punctuation plain text in Markdown, in a table's cell too. */
void markdown_add(struct buffer *out, struct span text, bool is_name) {
    struct buffer printable = {0};
    utf8_add_printable(&printable, text);
    for (size_t i = 0; i < printable.size; i++) {
        char c = printable.data[i];
        if (span_find(SPAN("\\`*_[]<>|&~$"), c) || (is_name && span_find(SPAN("#@:!"), c)))
            buffer_add_char(out, '\\');
        buffer_add_char(out, c);
    }
    buffer_deinit(&printable);
}

/* Replaces OUT's contents with a cell as people see it. Row 0 is the headings. */
static void show_cell(struct buffer *out, const struct table *table, size_t row, size_t column) {
    enum cell_kind kind = row ? table->columns.items[column].kind : CELL_WORD;
    struct span cell = row ? table->cells.items[(row - 1) * table->columns.count + column]
                           : span_of(table->columns.items[column].heading);
    bool grew = kind == CELL_CHANGE && cell.data[0] != '-' && !span_equal(cell, SPAN("0.00"));
    bool bracketed = kind == CELL_SPACE && cell.size;
    out->size = 0;
    buffer_add_string(out, grew ? "+" : bracketed ? "[" : "");
    utf8_add_printable(out, cell);
    buffer_add_string(out, kind == CELL_PERCENT ? "%" : bracketed ? "]" : "");
}

/* A column that has nothing to show has no width. */
static void measure(const struct table *table, size_t rows, size_t *widths) {
    struct buffer cell = {0};
    for (size_t column = 0; column < table->columns.count; column++) {
        for (size_t row = rows;
             table->columns.items[column].heading && row-- && (row || widths[column]);) {
            show_cell(&cell, table, row, column);
            widths[column] = MAX(widths[column], cell.size);
        }
    }
    buffer_deinit(&cell);
}

static void add_row(struct buffer *out, const struct table *table, size_t row, const size_t *widths,
                    bool markdown) {
    struct buffer cell = {0};
    size_t start = out->size;
    for (size_t column = 0; column < table->columns.count; column++) {
        enum cell_kind kind = table->columns.items[column].kind;
        if (!widths[column])
            continue;
        show_cell(&cell, table, row, column);
        buffer_add_string(out, markdown ? "| " : out->size > start ? "  " : "");
        if (markdown)
            markdown_add(out, buffer_span(&cell), kind == CELL_NAME || !row);
        else
            buffer_printf(out, "%*s",
                          kind == CELL_NAME ? 0
                                            : (int)widths[column] * (kind <= CELL_CHANGE ? 1 : -1),
                          buffer_string(&cell));
        buffer_add_string(out, markdown ? " " : "");
    }
    buffer_add_string(out, markdown ? "|\n" : "\n");
    for (size_t column = 0; markdown && !row && column < table->columns.count; column++)
        buffer_add_string(out, !widths[column]                                    ? ""
                               : table->columns.items[column].kind <= CELL_CHANGE ? "| ---: "
                                                                                  : "| --- ");
    buffer_add_string(out, markdown && !row ? "|\n" : "");
    buffer_deinit(&cell);
}

static void format_for_people(const struct table *table, bool markdown, struct buffer *out) {
    for (size_t i = 0; i < table->summary.count + table->warnings.count; i++) {
        bool warning = i >= table->summary.count;
        struct span text =
            warning ? table->warnings.items[i - table->summary.count] : table->summary.items[i];
        buffer_add_string(out, !warning ? "" : markdown ? "**Warning:** " : "Warning: ");
        if (markdown)
            markdown_add(out, text,
                         !warning && table->first_sentence_with_names &&
                             i >= table->first_sentence_with_names);
        else
            utf8_add_printable(out, text);
        buffer_add_string(out, markdown ? "\n\n" : "\n");
    }
    if (!table->cells.count)
        return;
    size_t rows = table->cells.count / table->columns.count + 1;
    size_t *widths = xcalloc(table->columns.count, sizeof *widths);
    buffer_add_string(out, markdown ? "" : "\n");
    measure(table, rows, widths);
    for (size_t row = 0; row < rows; row++)
        add_row(out, table, row, widths, markdown);
    free(widths);
}

void table_write(const struct table *table, enum table_format format, struct buffer *out,
                 struct messages *messages) {
    for (size_t i = 0; format == TABLE_TSV && i < table->warnings.count; i++)
        messages_note(messages, "%s", table->warnings.items[i].data);
    if (format == TABLE_TSV)
        format_tsv(table, out);
    else if (format == TABLE_JSON)
        format_json(table, out);
    else
        format_for_people(table, format == TABLE_MARKDOWN, out);
}
