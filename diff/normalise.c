#include "diff/normalise.h"

static const weight_t THOUSANDTH = WEIGHT_ONE / 1000;

void normalise_totals(struct profile *profile) {
    weight_t from = profile->totals[BEFORE], to = profile->totals[AFTER];
    if (from == to)
        return;
    profile->totals[BEFORE] = 0;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        weight_t *weight = &profile->stacks.items[i].weights[BEFORE];
        if (!*weight)
            continue;
        weight_t thousandths = (weight_scale(*weight, to, from) + THOUSANDTH / 2) / THOUSANDTH;
        *weight = MAX(thousandths, 1) * THOUSANDTH;
        profile->totals[BEFORE] += *weight;
    }
}

static void mask_addresses(struct buffer *out, struct span name) {
    for (const char *mark; (mark = span_search(name, SPAN("0x")));) {
        const char *digits = mark + 2, *end = digits;
        while (end < span_end(name) && is_hex_digit(*end))
            end++;
        buffer_add(out, span_between(name.data, digits));
        if (end > digits)
            buffer_add(out, SPAN("..."));
        name = span_between(end, span_end(name));
    }
    buffer_add(out, name);
}

void normalise_addresses(struct profile *profile) {
    profile_rename(profile, mask_addresses);
}
