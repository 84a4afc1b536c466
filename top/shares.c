#include "top/shares.h"

#include "lib/profile/unit.h"

static const char *event_of(const struct profile *profile, size_t column) {
    const char *event = profile_measure(profile, column)->event;
    return event ? event : UNKNOWN_UNIT_WORD;
}

const char *shares_key(struct table *table, const struct profile *profile, size_t column,
                       const char *key) {
    return profile->columns.count > 1 ? table_text(table, "%s:%s", key, event_of(profile, column))
                                      : key;
}

void shares_add_columns(struct table *table, const struct shares_style *style) {
    const struct profile *profile = style->profile;
    bool shown = style->shows_amounts;
    struct buffer event = {0};
    for (size_t i = 0; i < profile->columns.count; i++, event.size = 0) {
        event_format(&event, span_of(event_of(profile, i)));
        const char *self = profile->columns.count > 1
                               ? table_text(table, "%s: Self", buffer_string(&event))
                               : "Self";
        const struct table_column columns[] = {
            {shares_key(table, profile, i, "self_percent"), self, CELL_PERCENT},
            {shares_key(table, profile, i, "children_percent"), "Children", CELL_PERCENT},
            {shares_key(table, profile, i, "self"), shown ? "Own" : NULL, CELL_NUMBER},
            {shares_key(table, profile, i, "children"), shown ? "Inclusive" : NULL, CELL_NUMBER},
        };
        table_add_columns(table, columns, ARRAY_SIZE(columns));
    }
    buffer_deinit(&event);
}

static void add_amount(struct table *table, const struct shares_style *style, size_t column,
                       weight_t weight) {
    if (!style->shows_amounts) {
        table_add_weight(table, weight);
        return;
    }
    struct buffer text = {0};
    measure_format_weight(profile_measure(style->profile, column), weight, &text);
    table_add_text(table, buffer_span(&text));
    buffer_deinit(&text);
}

void shares_add(struct table *table, const struct shares_style *style, const weight_t *self,
                const weight_t *total) {
    for (size_t i = 0; i < style->profile->columns.count; i++) {
        table_add_percent(table, weight_percent(self[i], profile_total(style->profile, i)));
        table_add_percent(table, weight_percent(total[i], profile_total(style->profile, i)));
        add_amount(table, style, i, self[i]);
        add_amount(table, style, i, total[i]);
    }
}
