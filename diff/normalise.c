#include "diff/normalise.h"

#include <stdlib.h>

#include "lib/profile/differential.h"
#include "lib/profile/edit.h"

static const weight_t THOUSANDTH = WEIGHT_ONE / 1000;

static void scale_side(struct profile *profile, size_t side, weight_t to) {
    struct column *column = &profile->columns.items[side];
    weight_t from = column->sum.weight;
    if (from == to)
        return;
    column->sum.weight = 0;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        weight_t *weight = &column->values.items[i].weight;
        if (!*weight)
            continue;
        weight_t thousandths =
            weight_divide(weight_scale(*weight, to, from) + THOUSANDTH / 2, THOUSANDTH);
        *weight = MAX(thousandths, 1) * THOUSANDTH;
        column->sum.weight += *weight;
    }
}

void normalise_totals(struct profile *profile) {
    scale_side(profile, BEFORE, profile_total(profile, AFTER));
}

void normalise_to_mean(struct profile *profile, size_t side, size_t run_count) {
    struct measure *measure = &profile->columns.items[side].measure;
    bool is_whole = measure->total == profile_total(profile, side);
    scale_side(profile, side, profile_total(profile, side) / (weight_t)run_count);
    measure->samples /= (weight_t)run_count;
    measure->total = is_whole ? profile_total(profile, side) : measure->total / (weight_t)run_count;
}

static bool mask_addresses(struct buffer *out, const struct frame *frame, bool is_root,
                           void *context) {
    (void)is_root, (void)context;
    struct span rest = frame->text;
    for (const char *mark; (mark = span_search(rest, SPAN("0x")));) {
        const char *digits = mark + 2, *end = digits;
        while (end < span_end(rest) && is_hex_digit(*end))
            end++;
        buffer_add(out, span_between(rest.data, digits));
        if (end > digits)
            buffer_add(out, SPAN("..."));
        rest = span_between(end, span_end(rest));
    }
    buffer_add(out, rest);
    return true;
}

void normalise_addresses(struct profile *profile) {
    profile_rename(profile, mask_addresses, NULL);
}

static bool drop_tag(struct buffer *out, const struct frame *frame, bool is_root, void *context) {
    const bool *only_user = context;
    (void)is_root;
    bool is_user = frame->space == SPACE_USER || frame->space == SPACE_JIT;
    buffer_add(out, is_user || !*only_user ? frame->name : frame->text);
    return true;
}

static bool uses_space(const struct profile *profile, enum side side, enum space space) {
    bool *is_in_space = xcalloc(frame_count(&profile->frames), sizeof *is_in_space);
    for (uint32_t id = 0; id < frame_count(&profile->frames); id++)
        is_in_space[id] = profile_frame(profile, id)->space == space;
    bool is_used = profile_weighs_any(profile, side, is_in_space);
    free(is_in_space);
    return is_used;
}

void normalise_tags(struct profile *profile) {
    bool before = uses_space(profile, BEFORE, SPACE_USER);
    if (before != uses_space(profile, AFTER, SPACE_USER))
        profile_rename(profile, drop_tag,
                       &(bool){uses_space(profile, before ? AFTER : BEFORE, SPACE_KERNEL)});
}

static bool drop_kernel_tag(struct buffer *out, const struct frame *frame, bool is_root,
                            void *context) {
    (void)is_root, (void)context;
    buffer_add(out, frame->space == SPACE_KERNEL ? frame->name : frame->text);
    return true;
}

void normalise_kernel_tags(struct profile *profile) {
    for (enum side side = SIDES; side--;)
        if (!profile_measure(profile, side)->is_from_text &&
            uses_space(profile, side, SPACE_KERNEL) && !uses_space(profile, !side, SPACE_KERNEL))
            profile_rename(profile, drop_kernel_tag, NULL);
}
