/*
 * Lines that end in two numbers. Only all inputs together show whether those are a differential's
 * counts, or a count and the end of a name. So the first is read as both, and settled afterwards.
 */
#pragma once

#include "lib/io/damage.h"
#include "lib/profile/profile.h"

enum diff_policy {
    DIFF_REFUSE, /* Differential input is an error. */
    DIFF_DETECT,
    DIFF_ALWAYS,
    DIFF_NEVER, /* A number before the count belongs to the frame's name. */
};

/* Set the policy and zero the rest. */
struct pairs {
    enum diff_policy policy;
    uint64_t lines;
    struct damage unpaired; /* The lines with one number. */
    const char *unpaired_input;
    const char *plain_input; /* The name of an input that is not folded text, or NULL. */
    weight_t first_total;
    bool first_overflowed;
};

static inline bool pairs_are_wanted(const struct pairs *pairs) {
    return pairs->policy == DIFF_DETECT || pairs->policy == DIFF_ALWAYS;
}

/* Whether a line's first number is to be added as a count. */
static inline bool pairs_take_first(struct pairs *pairs, weight_t first) {
    if (!first || !pairs_are_wanted(pairs))
        return false;
    /* The numbers may yet turn out to be parts of names, so this is no error so far. */
    pairs->first_overflowed |= weight_abs(pairs->first_total += first) > WEIGHT_MAX;
    return !pairs->first_overflowed;
}

/* Takes the counts of an input's LINES. Fails if it is a differential that the policy refuses. */
MUST_CHECK struct error *pairs_add_input(struct pairs *pairs, uint64_t lines,
                                         const struct damage *unpaired, const char *input_name);

/* PROFILE is merged, and has the first numbers in its second column. That stays or goes. */
MUST_CHECK struct error *pairs_settle(const struct pairs *pairs, struct profile *profile,
                                      struct messages *messages);
