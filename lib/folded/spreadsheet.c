#include "lib/folded/spreadsheet.h"

#include <inttypes.h>
#include <strings.h>

enum { GROUP = 3, LONGEST_CELL = 24 };

/* Moves a cell that starts with a quote to OUT. Fails if no quote closes it. */
static bool take_quoted(struct span *rest, struct buffer *out) {
    for (*rest = span_skip(*rest, 1); span_find(*rest, '"'); buffer_add_char(out, '"')) {
        buffer_add(out, span_cut(rest, '"'));
        if (!span_eat(rest, SPAN("\"")))
            return true;
    }
    return false;
}

/* `"main" 5` is left alone, as only a blank follows, and a frame may well have quotes. */
bool spreadsheet_unquote(struct span line, struct buffer *out) {
    for (out->size = 0; line.size; buffer_add_char(out, '\t')) {
        if (line.data[0] != '"')
            buffer_add(out, span_cut(&line, '\t'));
        else if (!take_quoted(&line, out) || (line.size && !span_eat(&line, SPAN("\t"))))
            return false;
    }
    return true;
}

bool spreadsheet_is_total(struct span name) {
    static const char *const labels[] = {"total", "totals", "subtotal", "grand total", "sum"};
    span_eat_end(&name, SPAN(":"));
    for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
        if (name.size == strlen(labels[i]) && strncasecmp(name.data, labels[i], name.size) == 0)
            return true;
    return false;
}

void spreadsheet_see(struct spreadsheet_signs *signs, struct span stack, struct span count,
                     uint64_t line) {
    struct span digits = span_trim_start(count), fraction = digits;
    if (span_find(count, '\t')) {
        signs->has_tabs = true;
    } else if (span_find(span_skip(stack, stack.size - MIN(stack.size, LONGEST_CELL)), '\t')) {
        damage_add(&signs->split, line, NULL);
        signs->has_ungrouped |= digits.size != GROUP;
    }
    if (signs->has_decimals)
        return;
    size_t whole = span_cut(&fraction, '.').size;
    if (whole > GROUP || (whole < digits.size && (fraction.size != GROUP || digits.data[0] <= '0')))
        signs->has_decimals = true;
    else if (fraction.size)
        damage_add(&signs->grouped, line, NULL);
}

void spreadsheet_merge(struct spreadsheet_signs *signs, const struct spreadsheet_signs *part,
                       uint64_t base) {
    damage_merge(&signs->grouped, &part->grouped, base);
    damage_merge(&signs->split, &part->split, base);
    signs->has_decimals |= part->has_decimals;
    signs->has_tabs |= part->has_tabs;
    signs->has_ungrouped |= part->has_ungrouped;
}

void spreadsheet_report(const struct spreadsheet_signs *signs, struct messages *messages,
                        const char *name) {
    if (signs->grouped.count && !signs->has_decimals)
        (signs->has_tabs ? messages_warn : messages_note)(
            messages,
            "%s: line %" PRIu64 ": counts with a point and three digits are read as "
            "decimals; if the points mark thousands, remove them",
            name, signs->grouped.first);
    if (signs->split.count && (signs->has_tabs || !signs->has_ungrouped))
        messages_warn(messages,
                      "%s: line %" PRIu64 ": more than a count follows the tab, in %" PRIu64
                      " line%s; only the last number was counted, so remove any words, and blanks "
                      "between thousands",
                      name, signs->split.first, signs->split.count, plural(signs->split.count));
}
