#include "diff/amounts.h"

#include <math.h>

struct amount_unit amount_unit_of(const struct comparison *comparison) {
    static const struct {
        const char *from;
        struct amount_unit to;
        double least; /* The smallest total that is shown so. */
    } scales[] = {{"ns", {"s", 1e9}, 1e11},
                  {"ns", {"ms", 1e6}, 1e6},
                  {"us", {"s", 1e6}, 1e8},
                  {"us", {"ms", 1e3}, 1e3},
                  {"bytes", {"MiB", 1 << 20}, 1 << 20},
                  {"bytes", {"KiB", 1 << 10}, 1 << 10}};
    const char *unit = comparison->common.unit;
    double total = weight_to_double(
        MAX(comparison_total(comparison, BEFORE), comparison_total(comparison, AFTER)));
    for (size_t i = 0; unit && i < ARRAY_SIZE(scales); i++)
        if (strcmp(unit, scales[i].from) == 0 && total >= scales[i].least)
            return scales[i].to;
    return (struct amount_unit){.name = unit, .size = 1};
}

void amount_format(struct buffer *out, struct amount_unit unit, double amount, bool is_change) {
    /* Dividing comes last, so that a half is exactly one, and rounds up as it does in foldtop. */
    weight_t shown = (weight_t)roundl(fabsl(amount) * 100 / unit.size) * (WEIGHT_ONE / 100);
    if (is_change && shown)
        buffer_add_char(out, amount < 0 ? '-' : '+');
    shown = MIN(shown, WEIGHT_MAX);
    weight_format_grouped(out, shown - shown % WEIGHT_ONE);
    if (unit.size > 1 || shown % WEIGHT_ONE)
        buffer_printf(out, ".%02u", (unsigned)(shown % WEIGHT_ONE * 100 / WEIGHT_ONE));
    if (unit.name)
        buffer_printf(out, " %s", unit.name);
}

void amount_format_interval(struct buffer *out, struct amount_unit unit, double change,
                            double margin) {
    amount_format(out, unit, change, true);
    buffer_add_string(out, " +/-");
    amount_format(out, (struct amount_unit){.size = unit.size}, margin, false);
}
