#include "lib/report/findings.h"

#include <stdlib.h>

#include "lib/base/shell.h"
#include "lib/base/utf8.h"
#include "lib/frames/templates.h"

enum { LONGEST_NAME = 100, LONGEST_PATTERN = 400 };

struct finding *findings_add(finding_list *findings, const char *kind) {
    struct finding *finding = VECTOR_PUSH(*findings);
    *finding = (struct finding){.kind = kind};
    return finding;
}

void finding_deinit(struct finding *finding) {
    buffer_deinit(&finding->function);
    buffer_deinit(&finding->text);
    buffer_deinit(&finding->evidence);
    buffer_deinit(&finding->next);
}

void findings_deinit(finding_list *findings) {
    for (size_t i = 0; i < findings->count; i++)
        finding_deinit(&findings->items[i]);
    free(findings->items);
}

void finding_add_name(struct buffer *out, struct span name) {
    struct buffer shorter = {0};
    if (name.size > LONGEST_NAME) {
        templates_remove(&shorter, name);
        name = buffer_span(&shorter);
    }
    struct span head = utf8_head(name, LONGEST_NAME);
    buffer_printf(out, "%.*s%s", SPAN_ARGS(head), head.size < name.size ? "..." : "");
    buffer_deinit(&shorter);
}

void finding_add_pattern(struct buffer *out, struct span name) {
    struct buffer pattern = {0};
    buffer_add_char(&pattern, '^');
    for (size_t i = 0; i < MIN(name.size, LONGEST_PATTERN); i++) {
        char c = name.data[i];
        if (span_find(SPAN("\\.[]()*+?{}|^$"), c))
            buffer_add_char(&pattern, '\\');
        /* Patterns match bytes, and a dot survives any terminal. */
        buffer_add_char(&pattern, (char)(c >= ' ' && c <= '~' ? c : '.'));
    }
    buffer_add_string(&pattern, name.size > LONGEST_PATTERN ? "" : "$");
    shell_add_word(out, buffer_span(&pattern));
    buffer_deinit(&pattern);
}

static void tabulate(const finding_list *findings, struct table *table) {
    static const struct table_column columns[] = {
        {"kind", NULL, CELL_WORD},     {"function", NULL, CELL_NAME}, {"share", NULL, CELL_PERCENT},
        {"weight", NULL, CELL_NUMBER}, {"text", NULL, CELL_NAME},     {"evidence", NULL, CELL_NAME},
        {"next", NULL, CELL_NAME}};
    table->rows_key = "findings";
    table_add_columns(table, columns, ARRAY_SIZE(columns));
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        table_add_text(table, span_of(finding->kind));
        table_add_text(table, buffer_span(&finding->function));
        table_add_percent(table, finding->share);
        table_add_weight(table, finding->weight);
        table_add_text(table, buffer_span(&finding->text));
        table_add_text(table, buffer_span(&finding->evidence));
        table_add_text(table, buffer_span(&finding->next));
    }
}

static void add_text(struct buffer *out, const struct finding *finding, size_t number) {
    buffer_printf(out, "\n%zu. ", number);
    utf8_add_printable(out, buffer_span(&finding->text));
    buffer_add_string(out, finding->evidence.size ? "\n   " : "");
    utf8_add_printable(out, buffer_span(&finding->evidence));
    buffer_add_string(out, "\n   More: ");
    utf8_add_printable(out, buffer_span(&finding->next));
    buffer_add_char(out, '\n');
}

/* The command is an indented block, which nothing in it can end. */
static void add_markdown(struct buffer *out, const struct finding *finding, size_t number) {
    size_t start = out->size;
    buffer_printf(out, "%zu. ", number);
    int indent = (int)(out->size - start) + 4;
    markdown_add(out, buffer_span(&finding->text), true);
    buffer_add_string(out, finding->evidence.size ? " " : "");
    markdown_add(out, buffer_span(&finding->evidence), true);
    buffer_printf(out, "\n\n%*s", indent, "");
    utf8_add_printable(out, buffer_span(&finding->next));
    buffer_add_string(out, "\n\n");
}

void findings_write(const finding_list *findings, struct table *table, enum table_format format,
                    struct buffer *out, struct messages *messages) {
    bool is_for_people = format == TABLE_TEXT || format == TABLE_MARKDOWN;
    if (!is_for_people)
        tabulate(findings, table);
    table_write(table, format, out, messages);
    for (size_t i = 0; is_for_people && i < findings->count; i++)
        (format == TABLE_TEXT ? add_text : add_markdown)(out, &findings->items[i], i + 1);
}
