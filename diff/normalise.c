#include "diff/normalise.h"

#include <stdlib.h>

#include "lib/profile/tag.h"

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

static void drop_user_tag(struct buffer *out, struct span name) {
    buffer_add(out, tag_of(name) == TAG_USER || tag_of(name) == TAG_JIT ? tag_strip(name) : name);
}

static void drop_tag(struct buffer *out, struct span name) {
    buffer_add(out, tag_strip(name));
}

/* Whether a stack with weight in the column has a frame with the tag. */
static bool uses_tag(const struct profile *profile, enum column column, enum tag tag) {
    bool *tagged = xcalloc(names_count(&profile->names), sizeof *tagged), any = false, used = false;
    for (uint32_t id = 0; id < names_count(&profile->names); id++)
        any |= tagged[id] = tag_of(names_get(&profile->names, id)) == tag;
    for (size_t i = 0; any && !used && i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        for (uint32_t at = 0; stack->weights[column] && at < stack->depth; at++)
            used |= tagged[stack->frames[at]];
    }
    free(tagged);
    return used;
}

void normalise_tags(struct profile *profile) {
    bool before = uses_tag(profile, BEFORE, TAG_USER);
    if (before != uses_tag(profile, AFTER, TAG_USER))
        profile_rename(profile, uses_tag(profile, before ? AFTER : BEFORE, TAG_KERNEL)
                                    ? drop_user_tag
                                    : drop_tag);
}
