#include "top/shares.h"

#include "lib/folded/header.h"

void shares_set_columns(struct table_column *columns, const struct shares_style *style) {
    bool shown = style->shows_amounts;
    columns[0] = (struct table_column){"self_percent", "Self", CELL_PERCENT};
    columns[1] = (struct table_column){"children_percent", "Children", CELL_PERCENT};
    columns[2] = (struct table_column){"self", shown ? "Own" : NULL, CELL_NUMBER};
    columns[3] = (struct table_column){"children", shown ? "Inclusive" : NULL, CELL_NUMBER};
}

void shares_format_amount(struct buffer *out, char *unit, weight_t weight) {
    if (unit && weight)
        header_format_amount(&(struct header){.unit = unit}, weight, out);
    else
        weight_format_grouped(out, weight);
}

static void add_amount(struct table *table, const struct shares_style *style, weight_t weight) {
    if (!style->shows_amounts) {
        table_add_weight(table, weight);
        return;
    }
    struct buffer text = {0};
    shares_format_amount(&text, style->unit, weight);
    table_add_text(table, buffer_span(&text));
    buffer_deinit(&text);
}

void shares_add(struct table *table, const struct shares_style *style, weight_t self,
                weight_t total) {
    table_add_percent(table, weight_percent(self, style->whole));
    table_add_percent(table, weight_percent(total, style->whole));
    add_amount(table, style, self);
    add_amount(table, style, total);
}
